"""`Table`: keys, their vectors, an index and fields, and the one search that every query comes down to."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from firth.arrays import Floats, Ints, Mask, lengths, spans
from firth.errors import InvalidInput
from firth.search import cost
from firth.search.doubt import leads_clearly
from firth.search.faiss_index import Effort, Index, threads
from firth.search.fields import Fields
from firth.search.matrix import Matrix
from firth.search.options import Kind
from firth.search.ranked import Ranked
from firth.search.shortlist import contenders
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

BATCH = 32
"""The queries that a thread takes to the index at a time."""
BROAD = 0.4
"""A filter that keeps this share of the rows is first applied to the results of a search without it."""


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
        return self._size

    @cached_property
    def _size(self) -> int:
        return len(self.matrix.vectors)

    @cached_property
    def candidate_cost(self) -> int:
        """Finding and scoring one of an index's candidates takes about as long as scanning this many rows."""
        return cost.of_a_candidate(self.matrix)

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

    def search(self, query: Floats, k: int, allowed: Mask | None = None, effort_name: str | None = None) -> Ranked:
        """The best k allowed rows for a unit query, with exact cosines. Unless an effort is named, by a scan."""
        if self.index is None or effort_name is None:
            return self.matrix.scan(query, k, allowed)
        return self.search_each(query[None], k, allowed, effort_name)[0]

    def search_each(
        self, queries: Floats, k: int, allowed: Mask | None = None, effort_name: str | None = None
    ) -> list[Ranked]:
        """As `search`, for each query."""
        k = min(k, self._size)
        effort = self._effort(effort_name, k, allowed is not None)
        if effort and allowed is not None and effort_name in self.bands and self._has_lists:
            return self._sift(queries, k, allowed, effort_name, effort)
        return self._search(queries, k, allowed, effort)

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
        [rows] = self.index.propose(query[None], Effort(effort.candidates, probes), allowed)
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
        return effort if self._beats_scanning(effort, self._size) else None

    @property
    def _has_lists(self) -> bool:
        return bool(self.index and self.index.lists)

    def _sift(self, queries: Floats, k: int, allowed: Mask, band: str, effort: Effort) -> list[Ranked]:
        """A filter that keeps many rows mostly leaves k of a few more results, which spares probing every list."""
        share = np.count_nonzero(allowed) / len(self)
        if share < BROAD:
            return self._search(queries, k, allowed, effort)
        unfiltered = self.search_each(queries, math.ceil((k + 2 * math.sqrt(k * (1 - share))) / share), None, band)
        results = []
        for query, (rows, scores) in zip(queries, unfiltered, strict=True):
            kept = allowed[rows].nonzero()[0][:k]
            if len(kept) == k:
                results.append(Ranked(rows[kept], scores[kept]))
            else:
                results += self._search(query[None], k, allowed, effort)
        return results

    def _beats_scanning(self, effort: Effort, rows: int) -> bool:
        """Under a filter that keeps so many rows, the index must still read the codes of them all."""
        reading = self._size * (2 / 3 if self.matrix.is_small else 1 / 16)
        return rows >= self.candidate_cost * effort.candidates and rows > reading

    def _search(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort | None) -> list[Ranked]:
        size = self._size if allowed is None else int(np.count_nonzero(allowed))
        if not (effort and self._beats_scanning(effort, size)):
            return self.matrix.scan_each(queries, k, allowed)
        if len(queries) <= BATCH:
            return self._probe(queries, k, allowed, effort)
        batches = (queries[span] for span in spans(len(queries), BATCH))
        with ThreadPoolExecutor(threads()) as pool:
            found = pool.map(partial(self._probe, k=k, allowed=allowed, effort=effort), batches)
            return list(chain.from_iterable(found))

    def _probe(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort) -> list[Ranked]:
        """Rank the index's candidates. A query whose answer is in doubt tries harder, and in the end scans."""
        assert self.index is not None
        if allowed is not None:  # a filter may empty the very lists that would be probed
            effort = Effort(effort.candidates, self.index.lists)
        narrow = queries.astype(np.float32)
        proposed = self.index.propose(narrow, effort, allowed)
        results = []
        for at in range(len(queries)):
            candidates = proposed[at]
            rough = self.matrix.cosines(narrow[at], candidates)
            found = self.matrix.ranked(queries[at], candidates[contenders(-rough, k)], k)
            if candidates.item(-1) < 0 or not leads_clearly(found.scores, k, rough):
                harder = Effort(4 * effort.candidates, effort.probes)
                [found] = self._search(queries[at, None], k, allowed, harder)
            results.append(found)
        return results
