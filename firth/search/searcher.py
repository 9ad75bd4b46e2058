"""From query vectors to lists of keys, under one set of options."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import compress, count, repeat
from typing import Any, NamedTuple, Self

import numpy as np

from firth.arrays import Floats, Ints, Mask, nonzero
from firth.search.analogies import best_offsets, best_products
from firth.search.fields import Value
from firth.search.options import FEW_EXCLUDED, SearchOptions
from firth.search.ranked import Ranked
from firth.search.table import ANALOGY, Keys, Table

Sources = Collection[int | None]
"""The rows that a query was made from. They are never among its results."""


class Neighbor(NamedTuple):
    """One result of a search."""

    word: str
    score: float

    @property
    def fields(self) -> dict[str, Value]:
        """The word's fields. They are no part of the tuple, which is always `(word, score)`."""
        return {}


class Described(Neighbor):
    """A result from a table that has fields."""

    _values: dict[str, Value]

    @classmethod
    def of(cls, neighbor: Neighbor, fields: dict[str, Value]) -> Neighbor:
        """The result with these fields."""
        described = cls(*neighbor)
        described._values = fields
        return described

    @property
    def fields(self) -> dict[str, Value]:
        return self._values

    def _replace(self, **changes: Any) -> Any:
        return self.of(Neighbor(*self)._replace(**changes), self.fields)

    def __repr__(self) -> str:
        return f"Neighbor(word={self.word!r}, score={self.score!r}, fields={self.fields!r})"


def described(table: Table[Keys], found: Iterable[Neighbor], rows: Iterable[int | None]) -> list[Neighbor]:
    """The results with their rows' fields, if the table has any."""
    fields = table.fields
    if fields is None:
        return list(found)
    pairs = zip(found, rows, strict=False)
    return [Described.of(each, {} if row is None else fields.row(row)) for each, row in pairs]


class Searcher:
    """One set of options on one table. `find` gives the row of a key that the options name."""

    def __init__(self, table: Table[Keys], options: SearchOptions, find: Callable[[str], int | None]) -> None:
        self._table = table
        self._options = options
        self._dropped = _rows_of(options.exclude, find) if options.exclude else []
        self._allowed: Mask | None = None
        cuts_rows = options.top is not None and options.top < len(table)
        if options.only is not None or cuts_rows or len(self._dropped) > FEW_EXCLUDED:
            self._allowed = np.zeros(len(table), bool)
            self._allowed[slice(None) if options.only is None else _rows_of(options.only, find)] = True
            if self._dropped:
                self._allowed[self._dropped] = False
            if cuts_rows:
                self._allowed[options.top :] = False
            self._dropped = []
        if options.where:
            kept = table.mask(options.where)
            self._allowed = kept if self._allowed is None else self._allowed & kept

    @classmethod
    def of(cls, table: Table[Keys], find: Callable[[str], int | None], k: int, /, **options: Any) -> Self:
        """The searcher for a query's own arguments."""
        return cls(table, SearchOptions.of(k, options), find)

    def one(self, query: Floats, sources: Sources, effort_name: str) -> list[Neighbor]:
        """The neighbours of a unit vector."""
        effort = None if self._options.exact else effort_name
        return self._neighbors(self._table.search(query, self._wanted(len(sources)), self._allowed, effort), sources)

    def each(
        self, queries: Floats, sources: Sequence[Sources], effort_name: str | None = None
    ) -> list[list[Neighbor] | None]:
        """The neighbours of each unit vector, or None for a zero one. With no effort named, each is a row's own."""
        alike: dict[tuple[int, str], list[int]] = defaultdict(list)
        for at, is_usable in enumerate(nonzero(queries).tolist()):
            if is_usable:
                alike[len(sources[at]).bit_length(), effort_name or self._table.band_of(*sources[at])].append(at)
        results: list[list[Neighbor] | None] = [None] * len(queries)
        for (_, shared_effort), group in alike.items():
            wanted = self._wanted(max(len(sources[at]) for at in group))
            effort = None if self._options.exact else shared_effort
            for at, found in zip(
                group, self._table.search_each(queries[group], wanted, self._allowed, effort), strict=True
            ):
                results[at] = self._neighbors(found, sources[at])
        return results

    def offsets(self, queries: Floats, questions: Ints) -> list[list[Neighbor] | None]:
        """As `each`, for queries that are b - a + c, given the rows (a, b, c) of each."""
        usable = np.flatnonzero(nonzero(queries))
        found = None
        if self._options.exact:
            found = best_offsets(self._table.matrix, queries[usable], questions[usable], self._wanted(0), self._allowed)
        if found is None:
            return self.each(queries, questions.tolist(), ANALOGY)
        results = {at: self._neighbors(ranked, ()) for at, ranked in zip(usable.tolist(), found, strict=True)}
        return [results.get(at) for at in range(len(queries))]

    def product(self, terms: Floats, negatives: int, sources: Sources) -> list[Neighbor]:
        """The best keys by 3CosMul, given the unit vectors of its terms, the negative ones first."""
        found = best_products(self._table.matrix, terms, negatives, self._wanted(len(sources)), self._allowed)
        return self._neighbors(found, sources)

    def ranked_by(self, search: Callable[[int, Mask | None, bool], Ranked], sources: Sources) -> list[Neighbor]:
        """The best keys by another score. `search` takes how many rows to find, those allowed, and `exact`."""
        return self._neighbors(search(self._wanted(len(sources)), self._allowed, self._options.exact), sources)

    def _wanted(self, sources: int) -> int:
        """How many rows to fetch, so that k remain once the others are dropped."""
        return self._options.k + len(self._dropped) + sources

    def _neighbors(self, ranked: Ranked, sources: Sources) -> list[Neighbor]:
        rows = ranked.rows.tolist()
        scores = ranked.scores.tolist()
        is_unwanted = {*sources, *self._dropped}.__contains__
        for at in reversed(list(compress(count(), map(is_unwanted, rows)))):
            del rows[at], scores[at]
        del rows[self._options.k :]
        pairs = zip(self._table.keys.take(rows), scores, strict=False)
        found = list(map(tuple.__new__, repeat(Neighbor), pairs))  # three times as fast as the constructor
        if self._table.fields is not None:
            found = described(self._table, found, rows)
        floor = self._options.min_score
        return found if floor is None else [each for each in found if each.score >= floor]


def _rows_of(keys: list[str], find: Callable[[str], int | None]) -> list[int]:
    return [row for row in map(find, keys) if row is not None]
