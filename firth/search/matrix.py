"""Vectors with their lengths, and their cosines with queries."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from firth.arrays import Floats, Ints, Mask, cosines, read_only, rounded, row_blocks, spans, unit
from firth.search.faiss_index import lowest, threads, widened, widened_blocks
from firth.search.ranked import SPARE, Ranked
from firth.search.shortlist import CROWD, TIE, Rows, in_shares, picked, piecewise, shortlist

BLOCK = 1 << 21
"""Temporary arrays hold about this many numbers."""
IN_CACHE = 400_000
"""Rows are copied or widened this many numbers at a time, so that they are still in cache when they are multiplied.

BLAS would wake its threads for a few more.
"""
SMALL = 1 << 19
"""Up to this many numbers, scanning them all beats an index, and copies of them cost little."""
SMALL_FLOAT16 = 1 << 23
"""Float16 of up to this many is widened only once. More come from memory, where half the bytes make up for that."""
FEW_QUERIES = 4
"""For more, it pays BLAS to rearrange the vectors before it multiplies them."""
MANY_QUERIES = 1280
"""The most that share a pass."""
_NUDGE = np.array(2.0**-52)
"""Times a row's number, this breaks a tie between rounded cosines, and changes no other order."""


@dataclass(frozen=True)
class Matrix:
    """Vectors stay as stored, and usually mapped: only a small matrix keeps unit-length copies."""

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
    def _units(self) -> Floats | None:
        return unit(self.vectors) if self.vectors.size <= SMALL else None

    @cached_property
    def is_small(self) -> bool:
        """Whether it is scanned from a copy, at the speed of the processor's cache."""
        return self.vectors.size <= (SMALL_FLOAT16 if self.vectors.itemsize == 2 else SMALL)

    @cached_property
    def _columns(self) -> Floats:
        """The unit vectors in float32, a column each, which is the quickest form to scan."""
        columns = np.empty(self.vectors.shape[::-1], np.float32)
        for block in row_blocks(self.vectors, IN_CACHE):
            columns[:, block] = widened(self.vectors[block]).T / self._divisors[block]
        return columns

    @cached_property
    def zero_rows(self) -> Ints:
        """The rows that have no direction."""
        return np.flatnonzero(self.lengths == 0)

    def directions(self, rows: slice | Ints) -> Floats:
        """These rows at length 1, in float32."""
        return self.vectors[rows] / np.maximum(self.lengths[rows], np.float32(1e-38))[:, None]

    def units(self, rows: Rows | list[int]) -> Floats:
        """These rows at length 1, in float64."""
        return unit(widened(self.vectors.take(rows, 0))) if self._units is None else self._units.take(rows, 0)

    def scan(self, query: Floats, k: int, allowed: Mask | None) -> Ranked:
        """The best k allowed rows for a unit query."""
        losses = partial(self.cosines, np.negative(query, dtype=np.float32))
        return self.ranked(query, shortlist(losses, len(self.vectors), k, allowed), k)

    def scan_each(self, queries: Floats, k: int, allowed: Mask | None, spare: int = SPARE) -> list[Ranked]:
        """As `scan`, in one pass for many queries. Those on which every `spare` row ties go again with more."""
        if len(queries) == 1:
            return [self.scan(queries[0], k, allowed)]
        carried = min(k, len(self)) + spare
        results: list[Ranked] = []
        crowded = []
        for span in spans(len(queries), min(MANY_QUERIES, BLOCK // carried)):
            best, _ = lowest(self.cosine_blocks(-queries[span], allowed), span.stop - span.start, carried)
            for at, carried_rows in enumerate(best, span.start):
                rows, scores = self.ranked(queries[at], carried_rows[carried_rows >= 0], carried)
                if spare < CROWD and len(rows) == carried and scores.item(-1) > scores.item(k - 1) - TIE:
                    crowded.append(at)
                results.append(Ranked(rows[:k], scores[:k]))
        if crowded:
            for at, found in zip(crowded, self.scan_each(queries[crowded], k, allowed, CROWD), strict=True):
                results[at] = found
        return results

    def ranked(self, query: Floats, rows: Ints, k: int) -> Ranked:
        """The best k of some rows by their exact cosines with a unit query. A tie goes to the earlier row."""
        scores = self._exact_cosines(query, rows)
        order = (rows * _NUDGE - scores).argsort()[:k]
        return Ranked(rows[order], scores[order])

    def cosines(self, queries: Floats, rows: Rows) -> Floats:
        """Float32 cosines of the rows with a float32 query, or a line of them for each of several."""
        if not isinstance(rows, range):
            step = IN_CACHE // queries.shape[-1] + 1
            if len(rows) > step:
                return piecewise(partial(self.cosines, queries), rows, step)
            return _products(queries, widened(self.vectors.take(rows, 0))) / self._divisors.take(rows)
        run = slice(rows.start, rows.stop)
        if self.is_small:
            return _products(queries, self._columns[:, run].T)
        if queries.size > queries.shape[-1] ** 2:  # divide whichever is smaller: the vectors, or their products
            return _products(queries, widened(self.vectors[run]) / self._divisors[run, None])
        if self.vectors.itemsize == 4:  # in one step, since a thread must win the GIL back after each
            return _products(queries, self.vectors[run]) / self._divisors[run]
        workers = threads() if len(rows) * queries.shape[-1] > SMALL_FLOAT16 else 1
        return in_shares(partial(self._float16_products, queries), rows, workers) / self._divisors[run]

    def cosine_blocks(self, queries: Floats, allowed: Mask | None) -> Iterator[tuple[Ints, Floats]]:
        """Some of the allowed rows at a time, with a line of their float32 cosines for each query."""
        queries = queries.astype(np.float32)
        kept = np.arange(len(self)) if allowed is None else np.flatnonzero(allowed)
        for span in spans(len(kept), IN_CACHE // max(queries.shape)):
            rows = kept[span]
            run = range(rows[0], rows[-1] + 1)
            yield rows, self.cosines(queries, run if len(run) == len(rows) else rows)

    def _float16_products(self, queries: Floats, rows: Rows) -> Floats:
        blocks = widened_blocks(picked(self.vectors, rows), IN_CACHE // queries.shape[-1] + 1)
        return np.concatenate([_products(queries, block) for block in blocks], axis=-1)

    def _exact_cosines(self, query: Floats, rows: Rows) -> Floats:
        if self._units is not None:
            is_most = 3 * len(rows) > len(self._units)
            return rounded(self._units.dot(query)[rows] if is_most else self._units.take(rows, 0).dot(query))
        step = IN_CACHE // (4 * len(query)) + 1
        if len(rows) > step:
            return piecewise(partial(self._exact_cosines, query), rows, step)
        return cosines(widened(self.vectors.take(rows, 0)), query)


def _products(queries: Floats, vectors: Floats) -> Floats:
    is_few = queries.ndim == 2 and len(queries) <= FEW_QUERIES
    return np.matvec(vectors, queries) if is_few else queries @ vectors.T
