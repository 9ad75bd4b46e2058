"""`Fusion`: the best rows by cosine and BM25 together, without scoring them all."""

import numpy as np

from firth.arrays import DECIMALS, Floats, Ints, Mask, cosines, unit
from firth.search.faiss_index import widened
from firth.search.lexical import leaders
from firth.search.ranked import SPARE, Ranked, best_distinct
from firth.search.shortlist import Rows, picked, shortlist
from firth.search.table import PASSAGE, Keys, Table

LEXICAL_WEIGHT = 0.8
"""What the best BM25 score of a query counts for, beside a cosine of 1."""
LEADERS = 128
"""So many of the best rows by BM25 are always scored in full."""
FEW_ALLOWED = 6000
"""So are all the rows that a filter keeps, up to this many."""
FEEDBACK_POOL = 30
FEEDBACK = 0.65 / np.arange(1, 6)
"""What the vectors of the best few rows add to the query's own, which has length 1."""


class Fusion:
    """One query. A score is a weighted mean of the cosine, and of BM25 as a share of the query's best.

    `totals` are each row's BM25, and `trust` is what the cosine counts for. The table's vectors have length 1 or 0.
    """

    def __init__(self, table: Table[Keys], vector: Floats, totals: Ints, trust: float) -> None:
        self._table = table
        self._vectors = table.matrix.vectors
        self._totals = totals
        self._leaders = leaders(totals, LEADERS)
        self._per_cosine = trust / (trust + LEXICAL_WEIGHT)
        self._per_total = (1 - self._per_cosine) / totals.item(self._leaders[0])
        self._vector = self._with_feedback(vector)

    def best(self, count: int, allowed: Mask | None, exact: bool) -> Ranked:
        """The best allowed rows. Their scores are exact, whether or not the index found them."""
        rows = self._shortlist(min(count + SPARE, len(self._table)), allowed, exact)
        scores = self._fused(rows, cosines(self._vectors.take(rows, axis=0), self._vector))
        return best_distinct(rows, scores.round(DECIMALS), count)

    def _with_feedback(self, vector: Floats) -> Floats:
        """The query's vector, moved towards the best of the rows that hold its terms (Rocchio 1971)."""
        pool = self._leaders[:FEEDBACK_POOL]
        directions = self._vectors.take(pool, axis=0).astype(np.float64)
        best = np.argsort(-self._fused(pool, directions @ vector), kind="stable")[: len(FEEDBACK)]
        return unit(vector + FEEDBACK[: len(best)] @ directions[best])

    def _fused(self, rows: Rows, row_cosines: Floats) -> Floats:
        return self._per_cosine * row_cosines + self._per_total * picked(self._totals, rows)

    def _shortlist(self, count: int, allowed: Mask | None, exact: bool) -> Ints:
        if allowed is not None and np.count_nonzero(allowed) <= FEW_ALLOWED:
            return self._best_among(self._comparable(np.flatnonzero(allowed)), count)
        near = None if exact else self._table.nearest(self._vector, count, allowed, PASSAGE)
        if near is not None and len(near := self._comparable(near)) >= count:
            return self._best_around(near, count, allowed)
        return self._best_of_all(count, allowed)

    def _best_around(self, near: Ints, count: int, allowed: Mask | None) -> Ints:
        """Fagin's threshold algorithm.

        A row that is not `near` has a lower cosine than most that are. So it can only win by its
        terms, and each row that has enough of them for that is scored too.
        """
        known = np.concatenate([near, _kept(self._leaders, allowed)])
        known_cosines = self._rough_cosines(known)
        rows, scores = best_distinct(known, self._fused(known, known_cosines), count)
        middle = len(near) // 2
        ceiling = np.partition(known_cosines[: len(near)], middle).item(middle)
        needed = max(int((scores.item(-1) - self._per_cosine * ceiling) / self._per_total), 1)
        if len(self._leaders) < LEADERS or needed > self._totals.item(self._leaders[-1]):
            return rows
        others = _kept(np.flatnonzero(self._totals >= needed), allowed)
        if len(others) > len(self._table) // self._table.candidate_cost:
            return self._best_of_all(count, allowed)
        return self._best_among(np.concatenate([rows, others]), count)

    def _best_among(self, rows: Ints, count: int) -> Ints:
        return best_distinct(rows, self._fused(rows, self._rough_cosines(rows)), count).rows

    def _best_of_all(self, count: int, allowed: Mask | None) -> Ints:
        """A scan leaves out the rows with no vector, which may still lead by their terms."""
        matrix = self._table.matrix
        query = self._vector.astype(np.float32)

        def losses(rows: Rows) -> Floats:
            return -self._fused(rows, matrix.cosines(query, rows))

        scanned = shortlist(losses, len(matrix), count, allowed)
        unscanned = _kept(matrix.zero_rows, allowed)
        return np.concatenate([scanned, unscanned[leaders(self._totals[unscanned], count)]])

    def _comparable(self, rows: Ints) -> Ints:
        """Those that have a vector, or a term of the query."""
        return rows[(self._table.matrix.lengths.take(rows) > 0) | (self._totals.take(rows) > 0)]

    def _rough_cosines(self, rows: Ints) -> Floats:
        return widened(self._vectors.take(rows, axis=0)) @ self._vector.astype(np.float32)


def _kept(rows: Ints, allowed: Mask | None) -> Ints:
    return rows if allowed is None else rows[allowed[rows]]
