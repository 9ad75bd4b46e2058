"""The rows of a sparse matrix, in memory and in scratch files."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Floats, Ints
from trainer.runtime.scratch import ArrayWriter, Scratch, ScratchArray


class SparseRows(NamedTuple):
    """Row i has the cells from ends[i] to ends[i + 1], in no order."""

    ends: Ints
    columns: Ints
    values: Floats

    @classmethod
    def allocate(cls, rows: int, cells: int) -> Self:
        """Empty rows, with space for a kernel to write up to `cells` cells."""
        return cls(np.zeros(rows + 1, np.int64), np.empty(cells, np.int32), np.empty(cells, np.float32))

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.ends) - 1

    def take(self, start: int, stop: int) -> "SparseRows":
        """The rows from `start` to `stop`."""
        cells = slice(self.ends[start], self.ends[stop])
        return SparseRows(self.ends[start : stop + 1] - cells.start, self.columns[cells], self.values[cells])

    def trimmed(self) -> "SparseRows":
        """The rows without the space that was allocated and not used."""
        return self.take(0, self.row_count)

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """For each cell, its row's entry in `per_row`."""
        return np.repeat(per_row, np.diff(self.ends))

    def row_sums(self, per_cell: Floats) -> Floats:
        """For each row, the sum of its cells' entries in `per_cell`."""
        sums = np.zeros(self.row_count)
        filled = np.diff(self.ends) > 0
        sums[filled] = np.add.reduceat(per_cell, self.ends[:-1][filled], dtype=np.float64)
        return sums

    def write(self, writer: ArrayWriter) -> "StoredRows":
        """Append the rows to an open scratch file."""
        return StoredRows(writer.add(self.ends), writer.add(self.columns), writer.add(self.values))

    def save(self, scratch: Scratch, name: str) -> "StoredRows":
        """Write the rows to a scratch file of their own."""
        with scratch.writer(name) as writer:
            return self.write(writer)


class StoredRows(NamedTuple):
    """`SparseRows` in scratch files."""

    ends: ScratchArray
    columns: ScratchArray
    values: ScratchArray

    @property
    def scratch(self) -> Scratch:
        """The space that holds the files."""
        return self.ends.scratch

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return self.ends.shape[0] - 1

    @property
    def cell_count(self) -> int:
        """The number of cells in all rows."""
        return self.columns.shape[0]

    def load(self) -> SparseRows:
        """Read the rows into memory."""
        return SparseRows(self.ends.load(), self.columns.load(), self.values.load())


def transposed(shards: Sequence[StoredRows], columns: int) -> SparseRows:
    """The columns of the shards' matrix as rows, in memory."""
    loaded = [shard.load() for shard in shards]
    lengths = np.concatenate([np.diff(part.ends) for part in loaded])
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    places = np.concatenate([part.columns for part in loaded])
    values = np.concatenate([part.values for part in loaded])
    order = np.argsort(places, kind="stable")
    ends = np.append(0, np.cumsum(np.bincount(places, minlength=columns)))
    return SparseRows(ends, rows[order], values[order])


def dense_row(columns: int) -> tuple[Floats, Ints]:
    """The `row` and `seen` arrays in which the counting kernels sum one row at a time."""
    return np.zeros(columns), np.empty(columns + 1, np.int32)
