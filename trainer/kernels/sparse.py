"""The sparse products that LSA and the subword blend need.

Matrices come from `lanes.padded`, so that their rows are whole registers.
"""

from numba import uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, load, prefetch, splat, store


@inline
def _add_row(target: Floats, to: int, source: Floats, row: int, value: float, far: Floats, ahead: int) -> None:
    """target[to] += value · source[row], while far[ahead] is fetched."""
    for d in range(0, source.shape[1], LANES):
        prefetch(far, ahead, d)
        store(target, to, d, load(target, to, d) + splat(value) * load(source, row, d))


@kernel
def add_product(ends: Ints, columns: Ints, values: Floats, x: Floats, out: Floats) -> None:
    """out += M x for the sparse rows M."""
    last = len(columns) - 1
    for row in range(len(ends) - 1):
        for cell in range(ends[row], ends[row + 1]):
            ahead = columns[uint64(min(cell + 6, last))]
            _add_row(out, row, x, columns[uint64(cell)], values[uint64(cell)], x, ahead)


@kernel
def add_gram(ends: Ints, columns: Ints, values: Floats, x: Floats, out: Floats, image: Floats) -> None:
    """out += Mᵀ (M x) for the sparse rows M, one row at a time, so that M x is never held.

    `image` is a scratch row as wide as x.
    """
    last = len(columns) - 1
    for row in range(len(ends) - 1):
        for d in range(0, x.shape[1], LANES):
            store(image, 0, d, splat(0))
        for cell in range(ends[row], ends[row + 1]):
            ahead = columns[uint64(min(cell + 6, last))]
            _add_row(image, 0, x, columns[uint64(cell)], values[uint64(cell)], x, ahead)
        for cell in range(ends[row], ends[row + 1]):
            ahead = columns[uint64(min(cell + 6, last))]
            _add_row(out, columns[uint64(cell)], image, 0, values[uint64(cell)], out, ahead)
