"""The few rows that may be among one query's best, going by rough float32 scores of many."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.arrays import Floats, Ints, Mask, spans

Rows = range | Ints
"""A run of rows, which is read in place; or scattered ones, which are copied."""
Losses = Callable[[Rows], Floats]
"""Rough scores of rows, negated: the lowest is the best. A row with NaN is never chosen."""

TIE = 1e-6
"""Float32 cannot be trusted to order cosines that are closer than this."""
CROWD = 500
"""About the most rows beyond k that are scored again because they tie."""
SCATTERED = 4
"""A filter that keeps fewer than one row in so many has them copied. Otherwise it is quicker to score them all."""


def shortlist(losses: Losses, size: int, k: int, allowed: Mask | None, slack: float = TIE) -> Ints:
    """The k best of `size` rows, and any other within `slack` of those, in the order of the rows."""
    count = size if allowed is None else np.count_nonzero(allowed)
    if not count:
        return np.zeros(0, np.int64)
    if allowed is None or np.count_nonzero(allowed[:count]) == count:
        return contenders(losses(range(count)), k, slack)
    [rows] = allowed.nonzero()
    values = losses(rows) if SCATTERED * count < size else losses(range(rows[-1] + 1))[rows]
    return rows[contenders(values, k, slack)]


def contenders(losses: Floats, k: int, slack: float = TIE) -> Ints:
    """The places of the k lowest losses, and of any other within `slack` of those."""
    bar = math.nan
    if k < len(losses):
        ordered = losses.copy()
        ordered.partition(k - 1)
        bar = ordered.item(k - 1)
    [places] = (losses <= (math.inf if math.isnan(bar) else bar + slack)).nonzero()
    if len(places) > k + CROWD:  # they are mostly copies of one row, of which the first ones win
        return np.union1d(places[: k + CROWD], places[losses[places].argpartition(k)[:k]])
    return places


def picked(array: NDArray[Any], rows: Rows) -> NDArray[Any]:
    """These rows of an array."""
    return array[rows.start : rows.stop] if isinstance(rows, range) else array.take(rows, 0)


def piecewise(scores: Callable[[Rows], Floats], rows: Rows, step: int) -> Floats:
    """The rows' scores, along the last axis. They are found for `step` rows at a time, to bound temporary arrays."""
    if len(rows) <= step:
        return scores(rows)
    return np.concatenate([scores(rows[span]) for span in spans(len(rows), step)], axis=-1)


def in_shares(scores: Callable[[Rows], Floats], rows: Rows, threads: int) -> Floats:
    """As `piecewise`, with one piece for each thread."""
    if threads == 1:
        return scores(rows)
    shares = [rows[span] for span in spans(len(rows), math.ceil(len(rows) / threads))]
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(scores, shares)), axis=-1)
