"""Array types, and the few operations on vectors that every part shares."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.checks import refusal

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

DECIMALS = 7
"""Cosines are rounded to this, so that equal directions tie exactly and none leaves [-1, 1]."""
# NumPy would convert a plain number anew in each operation, which shows in the time of a small search.
_SCALE = np.array(10.0**DECIMALS)
_TINY = np.array(1e-300)


def spans(total: int, step: int) -> Iterator[slice]:
    """Cut 0..total into slices of at most `step`."""
    step = max(step, 1)
    return (slice(start, min(start + step, total)) for start in range(0, total, step))


def row_blocks(matrix: Floats, values: int = 1 << 20) -> Iterator[slice]:
    """Slices of rows that hold about `values` numbers each, to bound temporary arrays."""
    return spans(len(matrix), values // matrix.shape[1])


def real_numbers(name: str, values: object) -> NDArray[Any]:
    """An array of real numbers, which may share memory with `values`."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "OV":
            array = array.astype(np.float64)
        if array.dtype.kind in "biuf":
            return array
    except (ValueError, TypeError, OverflowError):
        pass
    raise refusal(name, "real numbers, in rows of one length", values)


def unit(rows: Floats) -> Floats:
    """Rows scaled to length 1, in float64 so that no float32 overflows. Zero rows stay zero."""
    rows = rows.astype(np.float64)
    rows /= np.sqrt(np.vecdot(rows, rows) + _TINY)[..., None]
    return rows


def nonzero(rows: Floats) -> Mask:
    """Which rows have a direction."""
    return np.logical_or.reduce(rows, axis=1)


def lengths(matrix: Floats) -> Floats:
    """Each row's length in float32; not finite where the row is not."""
    result = np.empty(len(matrix), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for block in row_blocks(matrix, 1 << 17):
            rows = matrix[block].astype(np.float32, copy=False)
            squares = np.vecdot(rows, rows)
            if not 1e-30 < squares.min() <= squares.max() < 1e30:
                squares = np.vecdot(rows, rows, dtype=np.float64)
            result[block] = np.sqrt(squares)
    return result


def cosines(rows: Floats, units: Floats) -> Floats:
    """Each row's cosine with its unit vector, in float64 and rounded to `DECIMALS`."""
    rows = rows.astype(np.float64)
    products = rows.dot(units) if units.ndim == 1 else np.vecdot(rows, units)
    return rounded(products / np.sqrt(np.vecdot(rows, rows) + _TINY))


def cosine(pair: Floats) -> float:
    """As `cosines`, of two rows that are not zero, with each other."""
    pair = pair.astype(np.float64)
    (first, product), (_, second) = pair.dot(pair.T).tolist()
    return round(product / math.sqrt(first * second) * 10**DECIMALS) / 10**DECIMALS


def rounded(scores: Floats) -> Floats:
    """To `DECIMALS`, in half the time that a few scores take with `np.round`."""
    return np.rint(scores * _SCALE) / _SCALE


def plane(rows: Floats, steps: Floats) -> Floats:
    """Each row's place on a plane. The same rows give the same picture.

    x is the mean direction of the `steps`, and y the principal component of what is left. If they have
    no direction, both are principal components.
    """
    rows = rows - rows.mean(axis=0)
    total = unit(steps).sum(axis=0)
    if np.abs(total).max() < 1e-9:
        return _principal_components(rows, 2).round(DECIMALS)
    along = unit(total)
    x = rows @ along
    return np.column_stack([x, _principal_components(rows - np.outer(x, along), 1)]).round(DECIMALS)


def _principal_components(centred: Floats, count: int) -> Floats:
    left, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    points = np.pad(left[:, :count] * sizes[:count], ((0, 0), (0, count - len(sizes[:count]))))
    return points * np.where(points[0] > 0, -1, 1)


def distinct(ids: Ints) -> set[int]:
    """The ids as a set. Very many are thinned by NumPy first, which lets other threads run."""
    return set((ids if len(ids) < 1 << 16 else np.flatnonzero(np.bincount(ids))).tolist())


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock the array, and give a view of it, whose own flag cannot be set again."""
    array.flags.writeable = False
    return array.view()
