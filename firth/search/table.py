"""`Table`: keys, their vectors, an index and fields, and the one search that every query comes down to."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from firth.arrays import Floats, Ints, Mask, lengths
from firth.errors import InvalidInput
from firth.search import cost
from firth.search.doubt import is_crowded, leads_clearly
from firth.search.faiss_index import Effort, Index, lowest, threads
from firth.search.fields import Fields
from firth.search.hits import SPARE, Hits, best_first, in_batches, take_columns
from firth.search.matrix import BLOCK, Matrix
from firth.search.options import Kind
from firth.search.where import Where

# An index has an effort for each band of rows, and for these other queries. The names are a manifest's.
ANALOGY = "any"
TEXT = "text"
VECTOR = "vector"
PASSAGE = "passage"
EFFORT_NAMES: dict[Kind, str] = {
    "word": "frequent",
    "analogy": ANALOGY,
    "text": TEXT,
    "vector": VECTOR,
    "passage": PASSAGE,
}

CROWD = 500
"""Spare rows for a query on which so many rows tie that `SPARE` was too few."""
BROAD = 0.4
"""A filter that keeps this share of the rows is first applied to the results of a search without it."""
CANDIDATE_COST = 10
"""Scoring a candidate takes about as long as scanning this many rows."""


class Keys(Protocol):
    """What names a table's rows."""

    def __len__(self) -> int: ...

    def take(self, rows: Iterable[int]) -> list[str]:
        """The keys of these rows."""


KeysT = TypeVar("KeysT", bound=Keys, covariant=True)


@dataclass(frozen=True)
class Table(Generic[KeysT]):
    """Rows are in order of importance, so a tie goes to the earlier one."""

    keys: KeysT
    matrix: Matrix
    index: Index | None = None
    fields: Fields | None = None

    def __post_init__(self) -> None:
        if self.fields is not None and len(self.fields) != len(self):
            raise InvalidInput(f"{len(self):,} vectors need as many rows of fields, not {len(self.fields):,}.")

    @classmethod
    def of(cls, keys: KeysT, vectors: Floats) -> Self:  # type: ignore[misc]
        """A table of this very array of float32 or float16, which the caller gives up."""
        if vectors.ndim != 2 or len(vectors) != len(keys) or not vectors.size:
            raise InvalidInput(f"{len(keys):,} words need as many vectors, not an array of shape {vectors.shape}.")
        sizes = lengths(vectors)
        if not np.isfinite(sizes).all():
            [key] = keys.take([int(np.isfinite(sizes).argmin())])
            raise InvalidInput(f"The vector of {key!r} is not finite in {vectors.dtype}.")
        return cls(keys, Matrix(np.ascontiguousarray(vectors), sizes))

    def __len__(self) -> int:
        return len(self.matrix.vectors)

    @cached_property
    def bands(self) -> dict[str, range]:
        """Ranges of rows that are calibrated apart. The neighbours of later rows take less effort to find."""
        size = len(self)
        commonest = min(size // 100, 500)
        return {
            "commonest": range(commonest),
            "frequent": range(commonest, size // 20),
            "middle": range(size // 20, size // 4),
            "rare": range(size // 4, size),
        }

    def band_of(self, row: int | None) -> str:
        """The name of the effort for a row's own vector. With no row, the query is a sum of rows."""
        if row is not None and self.index:
            for name, rows in self.bands.items():
                if row < rows.stop and name in self.index.efforts:
                    return name
        return TEXT

    def mask(self, where: Where) -> Mask:
        """Which rows' fields meet the conditions. The array is read-only."""
        if self.fields is None:
            remedy = "Add them with firth annotate, or for documents with firth index --keep"
            raise InvalidInput(f"There is no field {where.conditions[0].field[:60]!r}, nor any other. {remedy}.")
        return self.fields.mask(where)

    def search(self, queries: Floats, k: int, allowed: Mask | None = None, effort_name: str | None = None) -> Hits:
        """The best k allowed rows for each unit query, with exact cosines. Unless an effort is named, by a scan."""
        k = min(k, len(self))
        effort = self._effort(effort_name, k, allowed is not None)
        if effort and allowed is not None and effort_name in self.bands and self._has_lists:
            return self._sift(queries, k, allowed, effort_name, effort)
        return self._search(queries, k, allowed, effort, SPARE)

    def nearest(self, query: Floats, k: int, allowed: Mask | None, effort_name: str) -> Ints | None:
        """Many allowed rows, in no order, that hold nearly all of the best k. None where only a scan will do.

        The fewer of the nearest rows a filter keeps, the further off the best are, and the more lists are probed.
        """
        effort = self._effort(effort_name, k, filtered=False)
        if not (effort and self.index):
            return None
        [rows] = self.index.propose(query[None], effort, None)
        rows = rows[rows >= 0]
        if allowed is None:
            return rows
        rows = rows[allowed[rows]]
        if 3 * len(rows) >= effort.candidates:
            return rows
        probes = math.ceil(effort.probes * (effort.candidates / (len(rows) + 0.2)) ** (1 / 3))
        [rows] = self.index.propose(query[None], effort._replace(probes=probes), allowed)
        return rows if rows.item(-1) >= 0 else None

    def seconds(self, kind: Kind, queries: int, k: int, exact: bool, filtered: bool) -> float:
        """Roughly how long one core takes over a search. For a "product", `queries` counts its terms."""
        if kind == "product":
            return cost.of_ranking(self.matrix, 1, k) + cost.of_multiplying(self.matrix, queries)
        ranking = cost.of_ranking(self.matrix, queries, k)
        effort = None if exact else self._effort(EFFORT_NAMES[kind], min(k, len(self)), filtered)
        if not (effort and self.index):
            return ranking + cost.of_scanning(self.matrix, queries)
        share = min(effort.probes / self.index.lists, 1) if effort.probes and not filtered else 1
        return ranking + queries * cost.of_probing(self.matrix, effort, share)

    def _effort(self, name: str | None, k: int, filtered: bool) -> Effort | None:
        """How hard to search the index, or None where it was not calibrated for this, or is no quicker."""
        if self.index is None or name is None or name not in self.index.efforts:
            return None
        if filtered and name in self.bands:  # the nearest rows may be barred, and the next are harder to find
            name = ANALOGY
        effort = self.index.efforts[name].scaled(k)
        return effort if self._beats_scanning(effort, len(self)) else None

    @property
    def _has_lists(self) -> bool:
        return bool(self.index and self.index.lists)

    def _sift(self, queries: Floats, k: int, allowed: Mask, band: str, effort: Effort) -> Hits:
        """A filter that keeps many rows mostly leaves k of a few more results, which spares probing every list."""
        share = np.count_nonzero(allowed) / len(self)
        if share < BROAD:
            return self._search(queries, k, allowed, effort, SPARE)
        rows, scores = self.search(queries, math.ceil((k + 2 * math.sqrt(k * (1 - share))) / share), None, band)
        rows[~allowed[rows]] = -1
        rows, scores = best_first(rows, scores, k)
        short = np.flatnonzero(rows[:, -1] < 0)
        if len(short):
            rows[short], scores[short] = self._search(queries[short], k, allowed, effort, SPARE)
        return rows, scores

    def _beats_scanning(self, effort: Effort, rows: int) -> bool:
        return rows >= CANDIDATE_COST * effort.candidates and 16 * rows > len(self)

    def _search(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort | None, spare: int) -> Hits:
        size = len(self) if allowed is None else int(np.count_nonzero(allowed))
        if effort and not self._beats_scanning(effort, size):
            effort = None
        batch = max(min(32 if effort else 512, BLOCK // (k + spare) // queries.shape[1]), 1)
        if len(queries) > batch:  # a scan leaves its threads to BLAS
            search = partial(self._search, k=k, allowed=allowed, effort=effort, spare=spare)
            return in_batches(search, queries, batch, threads() if effort else 1)
        return self._probe(queries, k, allowed, effort, spare) if effort else self._scan(queries, k, allowed, spare)

    def _scan(self, queries: Floats, k: int, allowed: Mask | None, spare: int) -> Hits:
        rows, _ = lowest(self.matrix.cosine_blocks(-queries, allowed), len(queries), k + spare)
        rows, scores = self.matrix.ranked(queries, rows, k + spare)
        crowded = [at for at in range(len(queries)) if spare < CROWD and is_crowded(scores[at], k)]
        if crowded:
            rows[crowded, :k], scores[crowded, :k] = self._search(queries[crowded], k, allowed, None, CROWD)
        return rows[:, :k], scores[:, :k]

    def _probe(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort, spare: int) -> Hits:
        """Rank the index's candidates. A query whose answer is in doubt tries harder, and in the end scans."""
        assert self.index is not None
        if allowed is not None:  # a filter may empty the very lists that would be probed
            effort = effort._replace(probes=self.index.lists)
        narrow = queries.astype(np.float32)
        candidates = self.index.propose(narrow, effort, allowed)
        rough = self.matrix.rough_cosines(narrow, candidates)
        kept = min(k + spare, effort.candidates)
        best = take_columns(candidates, (-rough).argpartition(kept - 1)[:, :kept])
        rows, scores = self.matrix.ranked(queries, best, kept)

        crowded = [at for at in range(len(queries)) if is_crowded(scores[at], k)]
        doubted = [at for at in range(len(queries)) if at in crowded or not leads_clearly(scores[at], k, rough[at])]
        if doubted:
            harder = effort._replace(candidates=4 * effort.candidates)
            again = self._search(queries[doubted], k, allowed, harder, CROWD if crowded else spare)
            rows[doubted, :k], scores[doubted, :k] = again
        return rows[:, :k], scores[:, :k]
