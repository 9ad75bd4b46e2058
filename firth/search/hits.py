"""The rows that a search found, and how they are ordered."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.arrays import Floats, Ints, spans

Hits = tuple[Ints, Floats]
"""Rows and their scores, a line for each query, best first. A place that nothing fills has the row -1."""

SPARE = 6
"""Rows carried beyond k into the float64 ranking, in case float32 rounding misplaced one."""


class Ranked(NamedTuple):
    """One query's rows and their scores, best first."""

    rows: Ints
    scores: Floats


def best_distinct(rows: Ints, scores: Floats, k: int) -> Ranked:
    """The k best of some rows, of which each may be there twice. A tie goes to the earlier row."""
    if len(rows) > 2 * k:
        is_kept = scores >= np.partition(scores, -2 * k).item(-2 * k)
        rows = rows[is_kept]
        scores = scores[is_kept]
    rows, firsts = np.unique(rows, return_index=True)
    order = np.argsort(-scores[firsts], kind="stable")[:k]
    return Ranked(rows[order], scores[firsts[order]])


def best_first(rows: Ints, scores: Floats, k: int) -> Hits:
    """The k best of each line, with ties to the earlier row."""
    np.putmask(scores, rows < 0, -np.inf)
    order = np.lexsort((rows, -scores))[:, :k]
    return take_columns(rows, order), take_columns(scores, order)


def take_columns(table: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """`np.take_along_axis`, whose overhead would add over a tenth to a single query."""
    if len(table) > 1:
        columns = columns + np.arange(0, table.size, table.shape[1])[:, None]
    return table.take(columns)


def joined(parts: Iterable[Hits]) -> Hits:
    """The hits of several batches of queries, in order."""
    rows, scores = zip(*parts, strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def in_batches(search: Callable[[Floats], Hits], queries: Floats, size: int, threads: int = 1) -> Hits:
    """Search `size` queries at a time."""
    batches = [queries[span] for span in spans(len(queries), size)]
    if threads == 1:
        return joined(map(search, batches))
    with ThreadPoolExecutor(threads) as pool:
        return joined(pool.map(search, batches))
