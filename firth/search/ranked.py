"""The rows that a search found, and how they are ordered."""

from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints

SPARE = 6
"""Rows carried beyond k into the float64 ranking, in case float32 rounding misplaced one."""


class Ranked(NamedTuple):
    """One query's rows and their scores, best first."""

    rows: Ints
    scores: Floats


def best_first(rows: Ints, scores: Floats, k: int) -> Ranked:
    """The k best of some rows, which are in order, so that a tie goes to the earlier one."""
    order = (-scores).argsort(kind="stable")[:k]
    return Ranked(rows[order], scores[order])


def best_distinct(rows: Ints, scores: Floats, k: int) -> Ranked:
    """As `best_first`, for rows in any order, of which each may be there twice."""
    if len(rows) > 2 * k:
        is_kept = scores >= np.partition(scores, -2 * k).item(-2 * k)
        rows = rows[is_kept]
        scores = scores[is_kept]
    rows, firsts = np.unique(rows, return_index=True)
    return best_first(rows, scores[firsts], k)
