"""From query vectors to lists of words: the search options, and what is left out."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import repeat
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np

from firth import checks
from firth.arrays import Floats, Ints, Mask, nonzero
from firth.search.table import ANALOGY, Hits

if TYPE_CHECKING:
    from firth.model import Model

Own = Collection[int | None]
"""The rows of a query's own words."""
FEW_EXCLUDED = 256


class Neighbor(NamedTuple):
    word: str
    score: float


class SearchOptions(TypedDict, total=False):
    min_score: float | None
    exact: bool
    top: int | None
    """Search only this many of the most frequent words."""
    exclude: Collection[str] | None
    only: Collection[str] | None


class Search:
    """One set of options, on one model. A few rows to leave out are fetched and dropped; many are masked."""

    def __init__(
        self,
        model: "Model",
        k: int,
        min_score: float | None = None,
        exact: bool = False,
        top: int | None = None,
        exclude: Collection[str] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self._model, self._searcher = model, model.searcher
        self.k = checks.positive("k", k)
        self.top = None if top is None else min(checks.positive("top", top), len(model))
        self._exact = checks.switch("exact", exact)
        self._floor = -math.inf if min_score is None else _score(min_score)
        self._excluded = [] if exclude is None else self._rows("exclude", exclude)
        self._allowed: Mask | None = None
        if only is not None or (self.top and self.top < len(model)) or len(self._excluded) > FEW_EXCLUDED:
            self._allowed = np.full(len(model), only is None)
            if only is not None:
                self._allowed[self._rows("only", only)] = True
            self._allowed[self._excluded] = self._allowed[self.top or len(model) :] = False
            self._excluded = []

    def one(self, query: Floats, own: Own, kind: str) -> list[Neighbor]:
        """The neighbours of a unit vector."""
        hits = self._searcher.search(query[None], self._fetch(len(own)), self._allowed, self._exact, kind)
        return self._lists(hits, [own])[0]

    def each(self, queries: Floats, own: Sequence[Own], kind: str | None = None) -> list[list[Neighbor] | None]:
        """The neighbours of each unit vector, or None for a zero one. With no `kind`, each is its own word's."""
        groups: dict[tuple[int, str], list[int]] = defaultdict(list)
        for at, usable in enumerate(nonzero(queries).tolist()):
            if usable:
                groups[len(own[at]).bit_length(), kind or self._searcher.kind_of(*own[at])].append(at)
        results: dict[int, list[Neighbor]] = {}
        for (_, shared_kind), group in groups.items():
            fetched = self._fetch(max(len(own[at]) for at in group))
            chosen = queries if len(group) == len(queries) else queries[group]
            hits = self._searcher.search(chosen, fetched, self._allowed, self._exact, shared_kind)
            results.update(zip(group, self._lists(hits, [own[at] for at in group]), strict=True))
        return list(map(results.get, range(len(queries))))

    def offsets(self, queries: Floats, questions: Ints) -> list[list[Neighbor] | None]:
        """As `each`, for queries that are b - a + c, given the rows (a, b, c) of each."""
        usable = np.flatnonzero(nonzero(queries))
        k = self._fetch(0)
        hits = (
            self._searcher.search_offsets(queries[usable], questions[usable], k, self._allowed) if self._exact else None
        )
        if hits is None:
            return self.each(queries, questions.tolist(), ANALOGY)
        results = dict(zip(usable.tolist(), self._lists(hits, [()] * len(usable)), strict=True))
        return list(map(results.get, range(len(queries))))

    def product(self, positive: Floats, negative: Floats, own: Own) -> list[Neighbor]:
        """The best words by 3CosMul, given the unit vectors of its terms."""
        hits = self._searcher.search_product(positive, negative, self._fetch(len(own)), self._allowed)
        return self._lists(hits, [own])[0]

    def _fetch(self, own: int) -> int:
        return self.k + len(self._excluded) + own

    def _rows(self, name: str, words: Collection[str]) -> list[int]:
        return [at for at in map(self._model.find, checks.strings(name, words)) if at is not None]

    def _lists(self, hits: Hits, own: Sequence[Own]) -> list[list[Neighbor]]:
        lists = []
        for ids, scores, rows in zip(hits[0].tolist(), hits[1].tolist(), own, strict=True):
            kept = dict(zip(ids, scores, strict=True))
            for row in (-1, *rows, *self._excluded):
                kept.pop(row, None)
            words = self._model.words.take(list(kept)[: self.k])
            found = list(map(_NEW_TUPLE, repeat(Neighbor), zip(words, kept.values(), strict=False)))
            while found and found[-1].score < self._floor:
                found.pop()
            lists.append(found)
        return lists


def _score(value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not -math.inf <= value <= math.inf:
        raise checks.refusal("min_score", "a number", value)
    return value


_NEW_TUPLE: Callable[..., Neighbor] = tuple.__new__  # several times as fast as calling the class
