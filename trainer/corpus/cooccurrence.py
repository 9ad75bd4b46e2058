"""Count words near each other, or within passages, into sparse matrices that stay on disk."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints
from trainer.corpus.stream import END, Encoded, Stream
from trainer.kernels import counting as kernels
from trainer.runtime.scratch import Saved, discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import Distance

SHARD_CELLS = 6_000_000
"""A bound on the cells of one shard, and so on a task's memory. Most shards reach a third of it."""


class Cells(NamedTuple):
    """Sparse rows: row i has the cells from ends[i] to ends[i + 1], in no order."""

    ends: Ints
    columns: Ints
    values: Floats

    @classmethod
    def room(cls, rows: int, cells: int) -> "Cells":
        return cls(np.zeros(rows + 1, np.int64), np.empty(cells, np.int32), np.empty(cells, np.float32))

    @classmethod
    def load(cls, saved: Sequence[Saved]) -> "Cells":
        return cls(*(array.load() for array in saved))

    def trimmed(self) -> "Cells":
        return Cells(self.ends, self.columns[: self.ends[-1]], self.values[: self.ends[-1]])

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """Each cell's row's entry."""
        return np.repeat(per_row, np.diff(self.ends))

    def row_sums(self, per_cell: Floats) -> Floats:
        sums, filled = np.zeros(len(self.ends) - 1), np.diff(self.ends) > 0
        sums[filled] = np.add.reduceat(per_cell, self.ends[:-1][filled], dtype=np.float64)
        return sums


@dataclass(frozen=True)
class Shard:
    words: Ints
    """The word of each row."""
    saved: list[Saved]
    sums: Floats

    def load(self) -> Cells:
        return Cells.load(self.saved)


def window_weights(window: int, distance: Distance) -> Floats:
    return 1 / np.arange(1, window + 1) if distance == "inverse" else np.ones(window)


def count_windows(
    corpus: Encoded,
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
    size, name = len(corpus.words), fresh_name("counts")
    words = np.arange(size) if words is None else words
    bound = np.minimum(corpus.counts[words] * (len(before) + len(after)), size).sum()
    count = multiple * max(math.ceil(bound / SHARD_CELLS / multiple), 1)
    rows = [words[shard::count].copy() for shard in range(count)]
    task = partial(_count_chunk, corpus.stream, name, size, rows, before, after)
    chunks = list(work.map("Counting", task, corpus.stream.chunks()))
    shards = list(enumerate(zip(rows, zip(*chunks, strict=True), strict=True)))
    summed = list(work.map("Summing", partial(_sum_chunks, name, size), shards))
    discard(chunk[0][0] for chunk in chunks)
    return summed


def _scratch_row(size: int) -> tuple[Floats, Ints]:
    return np.zeros(size), np.empty(size + 1, np.int32)


def _count_chunk(
    stream: Stream, name: str, size: int, rows: list[Ints], before: Floats, after: Floats, span: slice
) -> list[list[Saved]]:
    ids = stream.read(span.start - len(before), span.stop + len(after))
    starts, positions = np.zeros(size + 2, np.int64), np.empty(len(ids), np.int32)
    kernels.sort_positions(ids, len(before), len(ids) - len(after), starts, positions)
    bounds = np.minimum(np.diff(starts) * (len(before) + len(after)), size)
    _, columns, values = Cells.room(0, max(bounds[words].sum() for words in rows))
    saved, scratch_row = [], _scratch_row(size)
    with stream.parts[0].scratch.writer(f"{name}-chunk-{span.start}") as writer:
        for words in rows:
            cells = Cells(np.zeros(len(words) + 1, np.int64), columns, values)
            kernels.count_windows(
                ids, starts, positions, words, before, after, *scratch_row, cells.ends, columns, values
            )
            saved.append([writer.add(array) for array in cells.trimmed()])
    return saved


def _sum_chunks(name: str, size: int, shard: tuple[int, tuple[Ints, Sequence[list[Saved]]]]) -> Shard:
    number, (words, parts) = shard
    group = [Cells.load(parts[0])]
    for at, saved in enumerate(parts[1:], 2):
        group.append(Cells.load(saved))
        if at == len(parts) or sum(len(cells.columns) for cells in group[1:]) > SHARD_CELLS:
            group = [_added(group, size)]
    [cells] = group
    return Shard(words, parts[0][0].scratch.save(f"{name}-{number}", *cells), cells.row_sums(cells.values))


def _added(parts: list[Cells], size: int) -> Cells:
    ends, columns, values = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, columns)])
    cells = Cells.room(len(ends[0]) - 1, offsets[-1])
    joined = np.array(ends) + offsets[:-1, None], np.concatenate(columns), np.concatenate(values)
    kernels.add_matrices(*joined, *_scratch_row(size), cells.ends, cells.columns, cells.values)
    return cells.trimmed()


def count_passages(corpus: Encoded, work: Workspace, passage: int) -> list[list[Saved]]:
    """A row of word counts for each passage, or for each whole document if `passage` is 0, in shards."""
    task = partial(_count_passages, corpus.stream, fresh_name("passages"), len(corpus.words), passage)
    return [shard for shards in work.map("Counting", task, corpus.stream.chunks()) for shard in shards]


def _count_passages(stream: Stream, name: str, size: int, passage: int, span: slice) -> list[list[Saved]]:
    """A whole document belongs to the span in which it starts. A passage just ends with its span."""
    if not passage:
        start = _document_start(stream, slice(span.start, span.stop))
        span = slice(start, start if start == span.stop else _document_start(stream, slice(span.stop, len(stream))))
    shards, unfinished, scratch_row = [], np.zeros(2, np.int64), _scratch_row(size)
    with stream.parts[0].scratch.writer(f"{name}-{span.start}-{span.stop}") as writer:
        for position, ids in stream.blocks(span):
            ids = np.append(ids, np.int32(END)) if position + len(ids) == span.stop else ids
            ends, columns, values = Cells.room(len(ids), len(ids) + unfinished[0])
            if rows := kernels.count_passages(ids, passage, unfinished, *scratch_row, ends, columns, values):
                shards.append([writer.add(array) for array in Cells(ends[: rows + 1], columns, values).trimmed()])
    return shards


def _document_start(stream: Stream, span: slice) -> int:
    """The first position in the span at which a document starts, or else the span's end."""
    for position, ids in stream.blocks(slice(span.start - 1, span.stop - 1)):
        if len(ends := np.flatnonzero(ids == END)):
            return position + int(ends[0]) + 1
    return span.stop
