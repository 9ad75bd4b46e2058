"""Sparse counts without hash tables: each row is summed in a dense scratch row, then emitted and cleared.

`row` is that scratch, and `seen` lists its cells that are not zero. The rows are written to the
CSR arrays `ends`, `columns` and `values`, which the caller has made large enough.
"""

from numba import uint32, uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import prefetch

CELLS, WORDS = range(2)
"""The places in `unfinished`: the cells and the words of a passage that has not ended yet."""


@inline
def _add(row: Floats, seen: Ints, found: int, column: int, value: float) -> int:
    """Add to one cell of the row. Returns the new number of cells in `seen`."""
    seen[uint64(found)] = column
    found += row[uint32(column)] == 0
    row[uint32(column)] += value
    return found


@inline
def _emit(row: Floats, seen: Ints, found: int, columns: Ints, values: Floats, cells: int) -> int:
    """Move the row to the output, after its first `cells` cells. Returns the new number of those."""
    for i in range(found):
        column = uint32(seen[i])
        columns[uint64(cells + i)] = column
        values[uint64(cells + i)] = row[column]
        row[column] = 0
    return cells + found


@kernel
def sort_positions(ids: Ints, first: int, last: int, starts: Ints, positions: Ints) -> None:
    """List the positions from `first` to `last` by word: w's are positions[starts[w] : starts[w + 1]]."""
    for at in range(first, last):
        if ids[at] >= 0:
            starts[ids[at] + 2] += 1
    for word in range(2, len(starts)):
        starts[word] += starts[word - 1]
    for at in range(first, last):
        if ids[at] >= 0:
            positions[starts[ids[at] + 1]] = at
            starts[ids[at] + 1] += 1


@kernel
def count_windows(
    ids: Ints,
    starts: Ints,
    positions: Ints,
    words: Ints,
    before: Floats,
    after: Floats,
    row: Floats,
    seen: Ints,
    ends: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    """For each of `words`, add before[d - 1] for a word d places before it in its document, and so on."""
    cells = 0
    ids_as_matrix = ids[None]
    for i in range(len(words)):
        found = 0
        stop = starts[words[i] + 1]
        for index in range(starts[words[i]], stop):
            at = positions[uint64(index)]
            prefetch(ids_as_matrix, 0, positions[uint64(min(index + 8, stop - 1))])
            for distance in range(len(before)):
                other = ids[uint64(at - distance - 1)]
                if other < 0:
                    break
                found = _add(row, seen, found, other, before[distance])
            for distance in range(len(after)):
                other = ids[uint64(at + distance + 1)]
                if other < 0:
                    break
                found = _add(row, seen, found, other, after[distance])
        cells = _emit(row, seen, found, columns, values, cells)
        ends[i + 1] = cells


@kernel
def add_matrices(
    part_ends: Ints,
    part_columns: Ints,
    part_values: Floats,
    row: Floats,
    seen: Ints,
    ends: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    """The sum of several matrices, where part p's row i has the cells part_ends[p, i] to part_ends[p, i + 1]."""
    cells = 0
    for i in range(len(ends) - 1):
        found = 0
        for part in range(len(part_ends)):
            for cell in range(part_ends[part, i], part_ends[part, i + 1]):
                found = _add(row, seen, found, part_columns[uint64(cell)], part_values[uint64(cell)])
        cells = _emit(row, seen, found, columns, values, cells)
        ends[i + 1] = cells


@kernel
def count_passages(
    ids: Ints,
    passage: int,
    unfinished: Ints,
    row: Floats,
    seen: Ints,
    ends: Ints,
    columns: Ints,
    values: Floats,
) -> int:
    """A row of word counts for each document, or each `passage` words of one. Returns the number of rows.

    A last row that is not ended stays in `row`, with its cells and words counted in `unfinished`.
    """
    rows = cells = 0
    found = unfinished[CELLS]
    length = unfinished[WORDS]
    for word in ids:
        if word >= 0:
            found = _add(row, seen, found, word, 1.0)
            length += 1
        if found and (word < 0 or length == passage):
            rows += 1
            cells = _emit(row, seen, found, columns, values, cells)
            ends[rows] = cells
            found = length = 0
    unfinished[CELLS] = found
    unfinished[WORDS] = length
    return rows
