"""What can be asked of every search. Python's keywords, the HTTP fields and the flags all come from here."""

import math
from dataclasses import dataclass
from functools import lru_cache
from types import NoneType
from typing import Any, Literal, Protocol, Self

from firth.options import Options, option
from firth.search.where import Where

Kind = Literal["word", "analogy", "text", "vector", "passage", "product"]
"""What a query vector is made of. A "product" is a 3CosMul analogy."""

FEW_EXCLUDED = 256
"""Up to this many rows to leave out are fetched and dropped. More are masked."""
SECONDS_PER_FILTER_KEY = 2e-6
SECONDS_PER_OPERAND = 30e-6
SECONDS_PER_MASKED_ROW = 0.4e-9
_PLAIN = {int, float, bool, NoneType}


def analogy_kind(positives: int, negatives: int) -> Kind:
    """The kind of query that the `add` method makes of so many positive and negative terms."""
    if not negatives:
        return "text"
    return "analogy" if (positives, negatives) == (2, 1) else "vector"


def are_plain(k: object, options: dict[str, Any]) -> bool:
    """Whether a query's options are only numbers and switches, so that what is made of them can be remembered."""
    return type(k) is int and (not options or _PLAIN.issuperset(map(type, options.values())))


class Timed(Protocol):
    """What knows how long its own searches take."""

    def __len__(self) -> int: ...

    def seconds(self, kind: Kind, queries: int, k: int, exact: bool, filtered: bool) -> float:
        """Roughly how long one core takes."""


@dataclass(frozen=True, kw_only=True)
class RankingOptions(Options):
    """What words and documents share. Filters apply before the cut to `k`."""

    k: int = option(10, "How many results.", 1, math.inf)
    min_score: float | None = option(None, "Leave out results that score less.", -math.inf, math.inf)
    exact: bool = option(False, "Scan every vector instead of using the index.")
    where: Where | None = option(None, "Keep results with FIELD=VALUE, or >=, <=, > or <. Repeatable.")

    @classmethod
    def of(cls, k: int, options: dict[str, Any]) -> Self:
        """The options of a query that took `k` by itself, and the rest as keywords."""
        return cls._remembered(k, **options) if are_plain(k, options) else cls(k=k, **options)

    @classmethod
    @lru_cache(64, typed=True)
    def _remembered(cls, k: int, /, **options: Any) -> Self:
        """Checking them again would take a fifth of a small model's search."""
        return cls(k=k, **options)

    @staticmethod
    def name_in_errors(name: str) -> str:
        """As Python and HTTP have it."""
        return name

    def keywords(self) -> dict[str, Any]:
        """These options, as a query takes them."""
        return vars(self).copy()

    def seconds_to_mask(self, rows: int) -> float:
        """Roughly how long `where` takes."""
        if not self.where:
            return 0
        return (
            len(self.where.operands) * SECONDS_PER_OPERAND + len(self.where.conditions) * rows * SECONDS_PER_MASKED_ROW
        )


@dataclass(frozen=True, kw_only=True)
class DocumentOptions(RankingOptions):
    """The options of a search among documents."""

    mode: Literal["hybrid", "vector", "lexical"] = option("hybrid", "Rank by meaning and words, or by only one.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(RankingOptions):
    """The options of a search among words."""

    top: int | None = option(None, "Search only this many of the most frequent words.", 1, math.inf)
    exclude: list[str] | None = option(None, "Words to leave out. Unknown ones are ignored.")
    only: list[str] | None = option(None, "The only words to consider. Unknown ones are ignored.")

    def seconds(self, table: Timed, kind: Kind, queries: int = 1) -> float:
        """Roughly how long one core takes over such a search. For a "product", `queries` counts its terms."""
        keys = len(self.exclude or ()) + len(self.only or ())
        filtered = self.top is not None or self.only is not None or keys > FEW_EXCLUDED or bool(self.where)
        masking = keys * SECONDS_PER_FILTER_KEY + self.seconds_to_mask(len(table))
        return masking + table.seconds(kind, queries, self.k, self.exact, filtered)
