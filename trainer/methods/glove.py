"""GloVe. The counts are cut into tiles, and threads take tiles that share no row and no column."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

from firth.arrays import Floats
from firth.errors import Diverged
from trainer.corpus.cooccurrence import Shard, count_windows, window_weights
from trainer.corpus.stream import Encoded, default_epochs, default_sample
from trainer.kernels.glove import BIAS, fit_cells
from trainer.kernels.lanes import padded
from trainer.methods.fit import Fit, output
from trainer.runtime.scratch import Saved, discard
from trainer.runtime.workspace import Progress, Workspace
from trainer.settings import GloVe

RUN = 8
"""Cells are shuffled in runs of this many, which mostly share a word, so that its row stays in cache."""


class _Side:
    """The word or context vectors in `count` blocks, with word w in row w // count of block w % count."""

    def __init__(self, size: int, count: int, dimensions: int, random: np.random.Generator) -> None:
        self._size, self._dimensions, rows = size, dimensions, math.ceil(size / count)
        self.vectors, self.state = padded(count, rows, dimensions), np.ones((count, rows, 4), np.float32)
        self.state[..., BIAS] = 0
        for block in self.vectors:
            block[:, :dimensions] = (random.random((rows, dimensions), np.float32) - 0.5) / dimensions

    def in_order(self) -> Floats:
        return self.vectors[..., : self._dimensions].swapaxes(0, 1).reshape(-1, self._dimensions)[: self._size]


def fit(corpus: Encoded, settings: GloVe, work: Workspace) -> Fit:
    sample = default_sample(corpus.counts) if settings.sample is None else settings.sample
    epochs = settings.epochs or default_epochs(corpus.counts, 8)
    weights, size = window_weights(settings.window, settings.distance), len(corpus.words)
    threads = max(min(work.threads, size // 500), 1)
    blocks = max(threads, min(8, size // 1000))
    shards = count_windows(corpus.thinned(work, sample, settings.seed), work, weights, weights, multiple=threads)
    tiles = list(work.map("Shuffling", partial(_tiles, blocks, settings), shards, local=True))
    cells = sum(pairs.shape[0] for row in tiles for pairs, _ in row)

    random = np.random.default_rng(settings.seed)
    words, contexts = (_Side(size, count, settings.dimensions, random) for count in (len(shards), blocks))
    rate = np.float32(min(settings.learning_rate, 1e18))

    def fit_tile(epoch: int, shard: int, block: int) -> tuple[float, int]:
        pairs, goals = (saved.load() for saved in tiles[shard][block])
        sides = words.vectors[shard], words.state[shard], contexts.vectors[block], contexts.state[block]
        # Biases start slowly. Otherwise they alone explain words that fall into separate groups, as products do.
        bias_rate = np.float32(0.1 if epoch <= math.ceil(epochs / 8) else 1)
        return fit_cells(pairs, goals, *sides, rate, rate * rate / np.float32(settings.dimensions), bias_rate), len(
            pairs
        )

    loss, progress = [], Progress("Training", 0, epochs * cells, "cells")
    with ThreadPoolExecutor(threads) as pool:
        for epoch in range(1, epochs + 1):
            total = 0.0
            for turn in random.permutation(len(shards) // threads * blocks):
                group, shift = divmod(turn, blocks)
                rows, columns = group * threads + np.arange(threads), (shift + np.arange(threads)) % blocks
                for tile_loss, done in pool.map(partial(fit_tile, epoch), rows, columns):
                    total, progress = total + tile_loss, replace(progress, done=progress.done + done)
                if not total / cells < 1e4:
                    raise Diverged.during(epoch, settings.learning_rate)
                work.report(progress)
            loss.append(total / cells)
            work.report(replace(progress, epoch=epoch, loss=loss[-1]))
    vectors = output(words.in_order(), contexts.in_order(), settings.vectors)
    return Fit(vectors, replace(settings, epochs=epochs, sample=sample), loss)


def _tiles(blocks: int, settings: GloVe, shard: Shard) -> list[list[Saved]]:
    """For each block of columns: the shard's shuffled (row, column) pairs, and their (log count, weight)."""
    cells = shard.load()
    rows, random = (
        cells.spread(np.arange(len(shard.words), dtype=np.int32)),
        np.random.default_rng(settings.seed),
    )
    columns = cells.columns // blocks
    block_of = (cells.columns - columns * blocks).astype(np.uint16)
    by_block = np.split(np.argsort(block_of, kind="stable"), np.cumsum(np.bincount(block_of, minlength=blocks))[:-1])
    tiles = []
    with shard.saved[0].scratch.writer(f"{shard.saved[0].name}-tiles") as writer:
        for chosen in by_block:
            runs = chosen[: len(chosen) // RUN * RUN].reshape(-1, RUN)
            runs[:] = runs[random.permutation(len(runs))]
            counts = cells.values.take(chosen)
            root = np.sqrt(np.minimum(counts / np.float32(settings.x_max), 1))
            pairs = np.column_stack([rows.take(chosen), columns.take(chosen)]).view(np.uint32)
            tiles.append([writer.add(pairs), writer.add(np.column_stack([np.log(counts), root * np.sqrt(root)]))])
    discard(shard.saved)
    return tiles
