"""Rank a table's rows for one query: by cosine, by BM25, or by both."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from firth.arrays import DECIMALS, Floats, Ints, Mask, cosines, unit
from firth.search.faiss_index import lowest
from firth.search.hits import SPARE
from firth.search.lexical import Postings, leaders
from firth.search.options import DocumentOptions
from firth.search.table import TEXT, Keys, Table

LEXICAL_WEIGHT = 0.6
"""What the best BM25 score of a query counts for, beside a cosine of 1."""
FEEDBACK_POOL = 30
FEEDBACK = 1.5 * (1 / np.arange(1, 6)) / (1 / np.arange(1, 6)).sum()
"""What the vectors of the best few rows add to the query's own, which has length 1."""


class Query(NamedTuple):
    """What there is to go on. Either part may be missing."""

    vector: Floats | None
    terms: list[int]
    trust: float = 1
    """What the vector counts for. It is less if it leaves out some of the query's words."""


class Ranked(NamedTuple):
    """Rows and their scores, best first."""

    rows: Ints
    scores: Floats


@dataclass
class Ranker:
    """One query. A row's score never depends on `allowed`: a filter only takes rows out of the ranking."""

    table: Table[Keys]
    postings: Postings
    query: Query
    allowed: Mask | None
    exact: bool

    def by_vector(self, count: int) -> Ranked:
        """The best rows by cosine."""
        if self.query.vector is None:
            return Ranked(np.zeros(0, int), np.zeros(0))
        [rows], [scores] = self.table.search(self.query.vector[None], count, self.allowed, None if self.exact else TEXT)
        return Ranked(rows[rows >= 0], scores[rows >= 0])

    def by_terms(self, count: int) -> Ranked:
        """The best rows by BM25, of those that hold a term."""
        rows = leaders(self._allowed_totals, count)
        return Ranked(rows, (self._totals[rows] * self.postings.unit).round(DECIMALS))

    def by_both(self, count: int) -> Ranked:
        """The best rows by a weighted mean of the cosine, and of BM25 as a share of the query's best."""
        if not self.query.terms:
            return self.by_vector(count)
        if self.query.vector is None:
            rows = leaders(self._allowed_totals, count)
            return Ranked(rows, (self._totals[rows] / self._best_total).round(DECIMALS))
        rows = self._candidates(count)
        scores = self._fused(rows, cosines(self.table.matrix.vectors[rows], self._refined)).round(DECIMALS)
        order = np.lexsort((rows, -scores))[:count]
        return Ranked(rows[order], scores[order])

    @cached_property
    def _totals(self) -> Ints:
        return self.postings.totals(self.query.terms)

    @cached_property
    def _allowed_totals(self) -> Ints:
        return self._totals if self.allowed is None else self._totals * self.allowed

    @cached_property
    def _pool(self) -> Ints:
        return leaders(self._totals, FEEDBACK_POOL)

    @cached_property
    def _best_total(self) -> int:
        return self._totals.item(self._pool[0])

    @cached_property
    def _refined(self) -> Floats:
        """The query's vector, moved towards the best of the rows that hold its terms (Rocchio 1971)."""
        assert self.query.vector is not None
        directions = unit(self.table.matrix.vectors[self._pool])
        scores = self._fused(self._pool, directions @ self.query.vector)
        best = np.argsort(-scores, kind="stable")[: len(FEEDBACK)]
        return unit(self.query.vector + FEEDBACK[: len(best)] @ directions[best])

    def _fused(self, rows: Ints, row_cosines: Floats) -> Floats:
        share = LEXICAL_WEIGHT / (LEXICAL_WEIGHT + self.query.trust)
        return (1 - share) * row_cosines + share / self._best_total * self._totals.take(rows)

    def _candidates(self, count: int) -> Ints:
        wanted = min(count + SPARE, len(self.table))
        [rows], _ = lowest(self._scanned(), 1, wanted)
        return np.union1d(rows[rows >= 0], leaders(self._allowed_totals, wanted))

    def _scanned(self) -> Iterator[tuple[Ints, Floats]]:
        for rows, [block] in self.table.matrix.cosine_blocks(self._refined[None], self.allowed):
            yield rows, -self._fused(rows, block).astype(np.float32)


def seconds(table: Table[Keys], postings: Postings, words: int, options: DocumentOptions) -> float:
    """Roughly how long one core takes to rank for a query of so many words."""
    lexical = 0 if options.mode == "vector" else len(table) * (0.3e-9 + 0.1e-9 * min(words, 200))
    vector = 0 if options.mode == "lexical" else table.seconds("text", 1, options.k, options.exact, bool(options.where))
    return lexical + vector
