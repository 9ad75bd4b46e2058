"""Count words near each other, into a sparse matrix that stays on disk."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.sparse_rows import SparseRows, StoredRows, dense_row
from trainer.corpus.stream import Stream
from trainer.kernels import counting as kernels
from trainer.runtime.scratch import discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import Distance

SHARD_CELLS = 6_000_000
"""A bound on the cells of one shard, and so on a task's memory. Most shards reach a third of it."""


@dataclass(frozen=True)
class Shard:
    """Some rows of the co-occurrence matrix."""

    words: Ints
    """The word of each row."""
    rows: StoredRows
    row_sums: Floats

    def load(self) -> SparseRows:
        """Read the rows into memory."""
        return self.rows.load()


class _UnsummedShard(NamedTuple):
    number: int
    words: Ints
    parts: list[StoredRows]
    """The rows as counted in each chunk of the corpus."""


def window_weights(window: int, distance: Distance) -> Floats:
    """The weight of a word 1, 2, … `window` places away."""
    return 1 / np.arange(1, window + 1) if distance == "inverse" else np.ones(window)


def count_windows(
    corpus: EncodedCorpus,
    work: Workspace,
    before: Floats,
    after: Floats,
    words: Ints | None = None,
    multiple: int = 1,
) -> list[Shard]:
    """For each of `words` (default: all), the summed weights of the words before and after it.

    Each chunk of the corpus is counted by itself, and then each shard of rows is summed over the
    chunks. Of n shards, a multiple of `multiple`, shard s has words[s::n], so they are equally full.
    """
    size = len(corpus.words)
    if words is None:
        words = np.arange(size)
    most_cells = np.minimum(corpus.counts[words] * (len(before) + len(after)), size).sum()
    shard_count = multiple * max(math.ceil(most_cells / SHARD_CELLS / multiple), 1)
    shard_words = [words[number::shard_count].copy() for number in range(shard_count)]

    name = fresh_name("counts")
    task = partial(_count_chunk, corpus.stream, name, size, shard_words, before, after)
    chunks = list(work.map("Counting", task, corpus.stream.chunks()))

    unsummed = [
        _UnsummedShard(number, shard_words[number], parts=[chunk[number] for chunk in chunks])
        for number in range(shard_count)
    ]
    shards = list(work.map("Summing", partial(_sum_chunks, name, size), unsummed))
    discard(part.ends for chunk in chunks for part in chunk)
    return shards


def _count_chunk(
    stream: Stream, name: str, size: int, shard_words: list[Ints], before: Floats, after: Floats, span: slice
) -> list[StoredRows]:
    """Each shard's rows, counted in one span of the corpus."""
    ids = stream.read(span.start - len(before), span.stop + len(after))
    starts = np.zeros(size + 2, np.int64)
    positions = np.empty(len(ids), np.int32)
    kernels.sort_positions(ids, len(before), len(ids) - len(after), starts, positions)

    most_cells = np.minimum(np.diff(starts) * (len(before) + len(after)), size)
    buffer = SparseRows.allocate(rows=0, cells=max(most_cells[words].sum() for words in shard_words))
    row, seen = dense_row(size)
    parts = []
    with stream.scratch.writer(f"{name}-chunk-{span.start}") as writer:
        for words in shard_words:
            counts = buffer._replace(ends=np.zeros(len(words) + 1, np.int64))
            kernels.count_windows(ids, starts, positions, words, before, after, row, seen, *counts)
            parts.append(counts.trimmed().write(writer))
    return parts


def _sum_chunks(name: str, size: int, shard: _UnsummedShard) -> Shard:
    """Add up a shard's parts, loading only about SHARD_CELLS cells at a time."""
    first, *others = shard.parts
    total = first.load()
    loaded = []
    for part in others:
        loaded.append(part.load())
        if part is others[-1] or sum(len(rows.columns) for rows in loaded) > SHARD_CELLS:
            total = _added([total, *loaded], size)
            loaded = []
    stored = total.save(first.scratch, f"{name}-{shard.number}")
    return Shard(shard.words, stored, total.row_sums(total.values))


def _added(parts: list[SparseRows], size: int) -> SparseRows:
    offsets = np.cumsum([0, *(len(part.columns) for part in parts)])
    ends = np.array([part.ends for part in parts]) + offsets[:-1, None]
    columns = np.concatenate([part.columns for part in parts])
    values = np.concatenate([part.values for part in parts])
    total = SparseRows.allocate(parts[0].row_count, cells=len(columns))
    row, seen = dense_row(size)
    kernels.add_matrices(ends, columns, values, row, seen, *total)
    return total.trimmed()
