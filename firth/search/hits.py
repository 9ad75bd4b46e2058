"""The rows that a search found, and how they are ordered."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.arrays import Floats, Ints, spans

Hits = tuple[Ints, Floats]
"""Rows and their scores, a line for each query, best first. A place that nothing fills has the row -1."""

SPARE = 6
"""Rows carried beyond k into the float64 ranking, in case float32 rounding misplaced one."""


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
