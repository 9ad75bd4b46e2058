"""GloVe. The counts are cut into tiles, and threads take tiles that share no row and no column.

A tile holds the cells where one shard of words meets one block of contexts.
"""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints
from firth.errors import Diverged
from trainer.corpus.cooccurrence import Shard, count_windows, window_weights
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.subsampling import subsampled
from trainer.kernels.glove import BIAS, fit_cells
from trainer.kernels.lanes import padded
from trainer.methods.defaults import choose_epochs, choose_sample
from trainer.methods.fit import Fit, output_vectors
from trainer.runtime.progress import Progress, Report
from trainer.runtime.scratch import ScratchArray, discard
from trainer.runtime.workspace import Workspace
from trainer.settings import GloVe

RUN = 8
"""Cells are shuffled in runs of this many, which mostly share a word, so that its row stays in cache."""
WORDS_PER_THREAD = 500
"""A smaller vocabulary trains on fewer threads."""
DIVERGED_LOSS = 1e4


class _Tile(NamedTuple):
    pairs: ScratchArray
    """Each cell's row in its shard of words, and in its block of contexts."""
    goals: ScratchArray
    """Each cell's log count and weight."""

    @property
    def cell_count(self) -> int:
        return self.pairs.shape[0]


def fit(corpus: EncodedCorpus, settings: GloVe, work: Workspace) -> Fit:
    """Count the words near each other, and fit vectors to the logarithms of those counts."""
    sample = choose_sample(settings.sample, corpus.counts)
    epochs = choose_epochs(settings.epochs, corpus.counts, least=8)
    size = len(corpus.words)
    threads = max(min(work.threads, size // WORDS_PER_THREAD), 1)
    blocks = max(threads, min(8, size // 1000))

    weights = window_weights(settings.window, settings.distance)
    thinned = subsampled(corpus, work, sample, settings.seed)
    shards = count_windows(thinned, work, before=weights, after=weights, multiple=threads)
    tiles = list(work.map("Shuffling", partial(_cut_into_tiles, blocks, settings), shards, local=True))

    descent = _Descent(tiles, size, settings, epochs, threads)
    loss = descent.run(work.report)
    vectors = output_vectors(descent.words.in_order(), descent.contexts.in_order(), settings.vectors)
    return Fit(vectors, replace(settings, epochs=epochs, sample=sample), loss)


class _BlockedVectors:
    """The word or context vectors in `count` blocks, with word w in row w // count of block w % count."""

    def __init__(self, size: int, count: int, dimensions: int, random: np.random.Generator) -> None:
        self._size = size
        self._dimensions = dimensions
        rows = math.ceil(size / count)
        self.vectors = padded(count, rows, dimensions)
        for block in self.vectors:
            block[:, :dimensions] = (random.random((rows, dimensions), np.float32) - 0.5) / dimensions
        self.state = np.ones((count, rows, 4), np.float32)
        self.state[..., BIAS] = 0

    def in_order(self) -> Floats:
        """One matrix, with word w in row w."""
        interleaved = self.vectors[..., : self._dimensions].swapaxes(0, 1)
        return interleaved.reshape(-1, self._dimensions)[: self._size]


class _Descent:
    """AdaGrad over tiles[shard][block]."""

    def __init__(self, tiles: list[list[_Tile]], size: int, settings: GloVe, epochs: int, threads: int) -> None:
        self._tiles = tiles
        self._settings = settings
        self._epochs = epochs
        self._threads = threads
        self._shards = len(tiles)
        self._blocks = len(tiles[0])
        self._random = np.random.default_rng(settings.seed)
        self.words = _BlockedVectors(size, self._shards, settings.own_dimensions, self._random)
        self.contexts = _BlockedVectors(size, self._blocks, settings.own_dimensions, self._random)

    def run(self, report: Report) -> list[float]:
        """Train, and return each epoch's mean loss."""
        cells = sum(tile.cell_count for row in self._tiles for tile in row)
        progress = Progress("Training", 0, self._epochs * cells, "cells")
        losses = []
        with ThreadPoolExecutor(self._threads) as pool:
            for epoch in range(1, self._epochs + 1):
                total = 0.0
                for shards, blocks in self._turns():
                    for loss, cells_done in pool.map(partial(self._fit_tile, epoch), shards, blocks):
                        total += loss
                        progress = replace(progress, done=progress.done + cells_done)
                    if not total / cells < DIVERGED_LOSS:  # NaN counts too
                        raise Diverged.during(epoch, self._settings.learning_rate)
                    report(progress)
                losses.append(total / cells)
                report(replace(progress, epoch=epoch, loss=losses[-1]))
        return losses

    def _turns(self) -> Iterator[tuple[Ints, Ints]]:
        """An epoch in random order. In each turn, every thread has a shard and a block to itself."""
        threads = np.arange(self._threads)
        for turn in self._random.permutation(self._shards // self._threads * self._blocks):
            group, shift = divmod(turn, self._blocks)
            yield group * self._threads + threads, (shift + threads) % self._blocks

    def _fit_tile(self, epoch: int, shard: int, block: int) -> tuple[float, int]:
        """Take a step on each cell. Returns the loss and the number of cells."""
        tile = self._tiles[shard][block]
        rate = np.float32(min(self._settings.learning_rate, 1e18))  # so that its square is finite
        # Biases start slowly. Otherwise they alone explain words that fall into separate groups, as products do.
        early = epoch <= math.ceil(self._epochs / 8)
        loss = fit_cells(
            tile.pairs.load(),
            tile.goals.load(),
            self.words.vectors[shard],
            self.words.state[shard],
            self.contexts.vectors[block],
            self.contexts.state[block],
            rate=rate,
            per_dimension=rate * rate / np.float32(self._settings.own_dimensions),
            bias_rate=np.float32(0.1 if early else 1),
        )
        return loss, tile.cell_count


def _cut_into_tiles(blocks: int, settings: GloVe, shard: Shard) -> list[_Tile]:
    """A shard's cells as a shuffled tile for each block of contexts."""
    cells = shard.load()
    word_rows = cells.spread(np.arange(len(shard.words), dtype=np.int32))
    context_rows = cells.columns // blocks
    block_of = (cells.columns - context_rows * blocks).astype(np.uint16)
    block_ends = np.cumsum(np.bincount(block_of, minlength=blocks))
    cells_by_block = np.split(np.argsort(block_of, kind="stable"), block_ends[:-1])

    random = np.random.default_rng(settings.seed)
    tiles = []
    with shard.rows.scratch.writer(f"{shard.rows.ends.name}-tiles") as writer:
        for chosen in cells_by_block:
            _shuffle_in_runs(chosen, random)
            pairs = np.column_stack([word_rows.take(chosen), context_rows.take(chosen)]).view(np.uint32)
            goals = _goals(cells.values.take(chosen), settings.x_max)
            tiles.append(_Tile(writer.add(pairs), writer.add(goals)))
    discard(shard.rows)
    return tiles


def _shuffle_in_runs(cells: Ints, random: np.random.Generator) -> None:
    runs = cells[: len(cells) // RUN * RUN].reshape(-1, RUN)
    runs[:] = runs[random.permutation(len(runs))]


def _goals(counts: Floats, x_max: float) -> Floats:
    """For each count x: log x, and the weight min(1, x / x_max)^0.75."""
    root = np.sqrt(np.minimum(counts / np.float32(x_max), 1))
    return np.column_stack([np.log(counts), root * np.sqrt(root)])
