"""The one sparse product that LSA and the subword blend need."""

from numba import uint64

from firth.arrays import Floats, Ints
from trainer.kernels import kernel
from trainer.kernels.lanes import LANES, load, prefetch, splat, store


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
            column, value, ahead = (
                columns[uint64(cell)],
                splat(values[uint64(cell)]),
                columns[uint64(min(cell + 6, last))],
            )
            for d in range(0, x.shape[1], LANES):
                prefetch(x, ahead, d)
                store(image, 0, d, load(image, 0, d) + value * load(x, column, d))
        for cell in range(ends[row], ends[row + 1]):
            column, value, ahead = (
                columns[uint64(cell)],
                splat(values[uint64(cell)]),
                columns[uint64(min(cell + 6, last))],
            )
            for d in range(0, x.shape[1], LANES):
                prefetch(out, ahead, d)
                store(out, column, d, load(out, column, d) + value * load(image, 0, d))
