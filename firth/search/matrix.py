"""Vectors with their lengths, and their cosines with queries."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from firth.arrays import Floats, Ints, Mask, cosines, read_only, spans
from firth.search.faiss_index import widened
from firth.search.hits import Hits, best_first

BLOCK = 1 << 21
"""Temporary arrays hold about this many numbers."""
IN_CACHE = 1 << 18
"""Float16 is widened this many numbers at a time, so that they are still in cache when they are multiplied."""
IN_PLACE = 4 * BLOCK
"""A few queries scan this many at a time, since each step must win the GIL back. A filter copies a quarter at most."""
FEW_QUERIES = 3
LONG_ROW = 128
SCATTERED = 8
"""A filter that keeps fewer than one row in so many has them gathered from the whole matrix."""


@dataclass(frozen=True)
class Matrix:
    """Vectors stay as stored, and usually mapped: no unit-length copy of them is ever held."""

    vectors: Floats
    lengths: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", read_only(self.vectors))
        object.__setattr__(self, "lengths", read_only(self.lengths))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vectors, self.lengths)

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def _divisors(self) -> Floats:
        """Lengths, with NaN for a zero vector: it has no cosine, so no search returns it."""
        return self.lengths if self.lengths.all() else np.where(self.lengths > 0, self.lengths, np.nan)

    @cached_property
    def zero_rows(self) -> Ints:
        """The rows that have no direction."""
        return np.flatnonzero(self.lengths == 0)

    def directions(self, rows: slice | Ints) -> Floats:
        """These rows at length 1, in float32."""
        return self.vectors[rows] / np.maximum(self.lengths[rows], np.float32(1e-38))[:, None]

    def ranked(self, queries: Floats, rows: Ints, k: int) -> Hits:
        """The best k of each unit query's own `rows`, by exact cosines."""
        return best_first(rows, cosines(self.vectors.take(rows, axis=0), queries[:, None]), k)

    def rough_cosines(self, queries: Floats, rows: Ints) -> Floats:
        """Float32 cosines of each float32 query with its own `rows`. Rows that are -1 or zero become -1, with NaN."""
        rough = np.empty(rows.shape, np.float32)
        for at in range(len(queries)):  # one at a time, so that the rows are still in cache
            np.dot(widened(self.vectors.take(rows[at], axis=0)), queries[at], out=rough[at])
        rough /= self._divisors.take(rows)
        has_zero_vectors = self._divisors is not self.lengths
        if has_zero_vectors or -1 in rows[:, -1].tolist():
            rows[np.isnan(rough)] = -1
            rough[rows < 0] = np.nan
        return rough

    def cosine_blocks(self, queries: Floats, allowed: Mask | None) -> Iterator[tuple[Ints, Floats]]:
        """Some rows at a time, with their float32 cosines with each query. A barred row is left out or NaN."""
        queries = queries.astype(np.float32)
        count, dimensions = queries.shape
        for rows, vectors, divisors in self._blocks(self._block_rows(count), allowed):
            if not len(rows):
                continue
            if count > dimensions:  # divide whichever is smaller: the vectors, or their products
                yield rows, queries @ (widened(vectors) / divisors[:, None]).T
            else:
                yield rows, _products(queries, widened(vectors)) / divisors

    def _block_rows(self, queries: int) -> int:
        numbers = IN_PLACE if queries <= FEW_QUERIES else BLOCK
        if self.vectors.dtype == np.float16:
            numbers = IN_CACHE
        return min(BLOCK // max(queries, 1), numbers // self.vectors.shape[1])

    def _blocks(self, size: int, allowed: Mask | None) -> Iterator[tuple[Ints, Floats, Floats]]:
        """A few scattered rows are copied together, no more at a time than stay in cache."""
        if allowed is not None:
            count = np.count_nonzero(allowed)
            if SCATTERED * count < len(self) and not allowed[:count].all():
                kept = np.flatnonzero(allowed)
                parts = (kept[span] for span in spans(len(kept), min(size, IN_CACHE // self.vectors.shape[1])))
                return ((rows, self.vectors.take(rows, axis=0), self._divisors.take(rows)) for rows in parts)
        return (self._block(span, allowed) for span in spans(len(self), size))

    def _block(self, span: slice, allowed: Mask | None) -> tuple[Ints, Floats, Floats]:
        rows = np.arange(span.start, span.stop)
        vectors = self.vectors[span]
        divisors = self._divisors[span]
        if allowed is None:
            return rows, vectors, divisors
        kept = np.flatnonzero(allowed[span])
        are_leading = not len(kept) or kept[-1] < len(kept)
        if are_leading or len(kept) < len(rows) / 4:  # otherwise, copying them costs more than it saves
            part = slice(len(kept)) if are_leading else kept
            return rows[part], vectors[part], divisors[part]
        return rows, vectors, np.where(allowed[span], divisors, np.nan)


def _products(queries: Floats, vectors: Floats) -> Floats:
    """`queries @ vectors.T`. For that BLAS first copies the vectors, which does not pay for a few long queries."""
    count, dimensions = queries.shape
    if 1 < count <= FEW_QUERIES and dimensions >= LONG_ROW:
        return np.ascontiguousarray(np.vecdot(vectors[:, None], queries).T)
    return queries @ vectors.T
