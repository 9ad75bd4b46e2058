"""The one search primitive: the rows nearest by cosine to a batch of query vectors."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.arrays import DECIMALS, Floats, Ints, Mask, cosines, read_only, spans, unit
from firth.search.faiss_index import Effort, Index, lowest, threads, widened

Hits = tuple[Ints, Floats]
"""Ids and scores, a row per query, best first. A place that no word fills has the id -1."""

# The kinds of query, besides a word of each band, by their names in a manifest.
ANALOGY = "any"
TEXT = "text"
VECTOR = "vector"

SPARE = 6
"""Rows carried beyond k into the float64 ranking, in case float32 rounding misplaced one."""
CROWD = 500
"""As many, where so many rows tie that the spare ones were too few."""
TIE = 1e-6
"""Float32 cannot be trusted to order cosines that are closer than this."""
TAIL = 32
"""How many of the last candidates show how far the index errs."""
CAUTION = 1.7
"""How far the results must lead those candidates. It is set so that few ordinary queries are tried again."""
CANDIDATE_COST = 10
"""Re-ranking a candidate takes about as long as scanning this many rows."""
BLOCK = 1 << 21
IN_CACHE = 1 << 18
SMALL = 1 << 19
"""Up to this many values, scanning them all beats an index."""


@dataclass(frozen=True)
class Searcher:
    """Vectors stay as stored, and usually mapped: no unit-length copy of them is ever held."""

    vectors: Floats
    lengths: Floats
    index: Index | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", read_only(self.vectors))
        object.__setattr__(self, "lengths", read_only(self.lengths))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vectors, self.lengths, self.index)

    @cached_property
    def bands(self) -> dict[str, range]:
        """Words by frequency. A rare word's neighbours lie closer together, and take less effort to find."""
        size = len(self.vectors)
        commonest = min(size // 100, 500)
        return {
            "commonest": range(commonest),
            "frequent": range(commonest, size // 20),
            "middle": range(size // 20, size // 4),
            "rare": range(size // 4, size),
        }

    def kind_of(self, row: int | None) -> str:
        """The kind of query that a word's own vector is. A guessed word, which has no row, is a sum of words."""
        if row is not None and self.index:
            for name, rows in self.bands.items():
                if row < rows.stop and name in self.index.efforts:
                    return name
        return TEXT

    def search(
        self, queries: Floats, k: int, allowed: Mask | None = None, exact: bool = False, kind: str = VECTOR
    ) -> Hits:
        """The best k allowed rows for each unit query, with exact cosines and ties to the earlier row."""
        k = min(k, len(self.vectors))
        effort = None if exact else self.effort(kind, k, filtered=allowed is not None)
        return self._search(queries, k, allowed, effort, SPARE)

    def effort(self, kind: str, k: int, filtered: bool = False) -> Effort | None:
        """How hard to search the index, or None where it was not calibrated for this kind, or is no quicker."""
        if self.index is None or kind not in self.index.efforts:
            return None
        if filtered and kind in self.bands:  # the nearest words may be barred, and the next are harder to find
            kind = ANALOGY
        effort = self.index.efforts[kind].scaled(k)
        return effort if self._pays(effort, None) else None

    def _pays(self, effort: Effort, allowed: Mask | None) -> bool:
        """Whether the index is quicker than a scan of the allowed rows."""
        size = len(self.vectors) if allowed is None else int(np.count_nonzero(allowed))
        return size >= CANDIDATE_COST * effort.candidates and 16 * size > len(self.vectors)

    def _search(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort | None, spare: int) -> Hits:
        most = BLOCK // (k + spare) // self.vectors.shape[1]
        if effort and self._pays(effort, allowed):
            return _in_batches(lambda batch: self._probe(batch, k, allowed, effort, spare), queries, min(32, most))
        return _in_batches(lambda batch: self._scan(batch, k, allowed, spare), queries, min(512, most), shared=False)

    def search_offsets(self, queries: Floats, questions: Ints, k: int, allowed: Mask | None) -> Hits | None:
        """The exact best k for queries that are b - a + c, other than the rows (a, b, c) of each.

        Analogy tests use few words many times, so each word's cosines are computed once and then
        added. Gives None where that would not be quicker than `search`.
        """
        batches = [questions[span] for span in spans(len(questions), min(1024, 32 * BLOCK // len(self.vectors)))]
        allowed = (self.lengths > 0) & (True if allowed is None else allowed)
        if 2 * sum(len(np.unique(batch)) for batch in batches) >= len(questions) or not k <= 8 < allowed.sum() - 3:
            return None
        ids = np.concatenate([self._best_offsets(batch, k, allowed) for batch in batches])
        step = BLOCK // (k * self.vectors.shape[1])
        return _joined(self._rank(queries[span], ids[span], k) for span in spans(len(ids), step))

    def _best_offsets(self, questions: Ints, k: int, allowed: Mask) -> Ints:
        terms = np.unique(questions)
        block_ids, blocks = zip(*self._cosines(unit(self.vectors[terms]), allowed), strict=True)
        ids, table = np.concatenate(block_ids), np.concatenate(blocks, axis=1)
        barred = np.where(allowed[ids], np.float32(0), np.float32(-np.inf))
        table[:, ~allowed[ids]] = 0
        columns = np.minimum(np.searchsorted(ids, questions), len(ids) - 1)
        best, pair, scores = np.empty((len(questions), k), np.int64), None, np.empty_like(barred)
        for at, (a, b, c) in enumerate(np.searchsorted(terms, questions).tolist()):
            if pair != (a, b):
                pair, offset = (a, b), table[b] - table[a] + barred
            np.add(offset, table[c], out=scores)
            scores[columns[at][ids[columns[at]] == questions[at]]] = -np.inf
            for place in range(k):
                best[at, place] = column = scores.argmax()
                scores[column] = -np.inf
        return ids[best]

    def search_product(self, positive: Floats, negative: Floats, k: int, allowed: Mask | None) -> Hits:
        """3CosMul (Levy and Goldberg 2014). The order is by logarithms, so it holds where a score underflows."""
        terms = np.concatenate([positive, negative])
        k = min(k, len(self.vectors))
        blocks = (
            (ids, -_log_product(block, len(positive)).astype(np.float32)[None])
            for ids, block in self._cosines(terms, allowed)
        )
        ids, _ = lowest(blocks, 1, k + 10 * SPARE)
        logs: Floats = np.empty(ids.shape)
        for span in spans(ids.size, BLOCK // max(terms.shape)):
            logs[0, span] = _log_product(terms @ unit(self.vectors[ids[0, span]]).T, len(positive))
        ids, logs = _best_first(ids, logs.round(DECIMALS + 2), k)
        return ids, np.exp(logs)

    @cached_property
    def _divisors(self) -> Floats:
        """Lengths, with NaN for a zero vector: it has no cosine, so no search returns it."""
        return self.lengths if self.lengths.all() else np.where(self.lengths > 0, self.lengths, np.nan)

    def _cosines(self, queries: Floats, allowed: Mask | None) -> Iterator[tuple[Ints, Floats]]:
        """Float32 cosines with the allowed rows, a block of rows at a time."""
        queries = queries.astype(np.float32)
        many = len(queries) > queries.shape[1]
        values = IN_CACHE if self.vectors.dtype == np.float16 else BLOCK
        for span in spans(len(self.vectors), min(BLOCK // max(len(queries), 1), values // queries.shape[1])):
            ids, rows, divisors = np.arange(span.start, span.stop), self.vectors[span], self._divisors[span]
            if allowed is not None:
                if not len(kept := np.flatnonzero(allowed[span])):
                    continue
                if len(kept) < len(ids) / 4 or kept[-1] < len(kept):
                    part = slice(len(kept)) if kept[-1] < len(kept) else kept
                    ids, rows, divisors = ids[part], rows[part], divisors[part]
                else:
                    divisors = np.where(allowed[span], divisors, np.nan)
            rows = widened(rows)
            yield ids, queries @ (rows / divisors[:, None]).T if many else queries @ rows.T / divisors

    def _scan(self, queries: Floats, k: int, allowed: Mask | None, spare: int) -> Hits:
        ids, _ = lowest(self._cosines(-queries, allowed), len(queries), k + spare)
        ids, scores = self._rank(queries, ids, k + spare)
        crowded = [at for at in range(len(queries)) if spare < CROWD and _is_crowded(scores[at], k)]
        ids, scores = ids[:, :k], scores[:, :k]
        if crowded:
            ids[crowded], scores[crowded] = self._search(queries[crowded], k, allowed, None, CROWD)
        return ids, scores

    def _probe(self, queries: Floats, k: int, allowed: Mask | None, effort: Effort, spare: int) -> Hits:
        """Re-rank the index's candidates. A query whose answer is in doubt tries harder, and in the end scans."""
        proposed, rough = self._candidates(queries, effort, allowed)
        kept = min(k + spare, proposed.shape[1])
        ids, scores = self._rank(queries, _pick(proposed, (-rough).argpartition(kept - 1)[:, :kept]), kept)
        crowded = [at for at in range(len(queries)) if _is_crowded(scores[at], k)]
        doubted = [at for at in range(len(queries)) if at in crowded or not _leads(scores[at], k, rough[at])]
        ids, scores = ids[:, :k], scores[:, :k]
        if doubted:
            harder = effort._replace(candidates=4 * effort.candidates)
            spare = CROWD if crowded else spare
            ids[doubted], scores[doubted] = self._search(queries[doubted], k, allowed, harder, spare)
        return ids, scores

    def _candidates(self, queries: Floats, effort: Effort, allowed: Mask | None) -> Hits:
        """Rows in the index's own order with their float32 cosines, or -1 and NaN."""
        assert self.index is not None
        narrow = queries.astype(np.float32)
        proposed = self.index.propose(narrow, effort, allowed)
        rough = np.empty(proposed.shape, np.float32)
        for at in range(len(queries)):  # one at a time, so that the rows are still in cache
            np.dot(widened(self.vectors.take(proposed[at], axis=0)), narrow[at], out=rough[at])
        rough /= self._divisors.take(proposed)
        if self._divisors is not self.lengths or -1 in proposed[:, -1].tolist():
            proposed[np.isnan(rough)] = -1
            rough[proposed < 0] = np.nan
        return proposed, rough

    def _rank(self, queries: Floats, ids: Ints, k: int) -> Hits:
        return _best_first(ids, cosines(self.vectors.take(ids, axis=0), queries[:, None]), k)


def _is_crowded(scores: Floats, k: int) -> bool:
    """Whether every spare row ties with the k-th, so that an earlier row that also ties may have been left out."""
    return scores.item(-1) > scores.item(k - 1) - TIE


def _leads(scores: Floats, k: int, candidates: Floats) -> bool:
    """Whether the results are so far ahead of the last candidates that few rows beyond those could be better.

    The index scores its last candidates about alike, so the spread of their true cosines is its error.
    Even an index that told nothing would leave the k-th of n candidates ahead by chance, by a number of
    standard deviations that grows as √ln(n / k). With hardly any spread, the last candidates are copies
    of one vector, which crowd out other rows.
    """
    gaps = scores.item(k - 1) - candidates[-TAIL:]
    lead = sum(gaps.tolist()) / TAIL
    variance = float(gaps.dot(gaps)) / TAIL - lead * lead
    chance = CAUTION * math.log(len(candidates) / k)
    return lead > TIE and chance * variance < lead * lead < 100**2 * variance


def _log_product(cosine: Floats, positives: int) -> Floats:
    """The log of Π s(positive) / (Π s(negative) + 1e-6), s = (1 + cos) / 2, given a row of cosines for each term."""
    logs = np.log(np.maximum((1 + cosine) / 2, np.finfo(cosine.dtype).tiny))
    toward = logs[:positives].sum(axis=0, dtype=np.float64)
    away = logs[positives:].sum(axis=0, dtype=np.float64)
    with np.errstate(invalid="ignore"):  # a barred row is NaN
        return toward - np.logaddexp(away, math.log(1e-6))


def _best_first(ids: Ints, scores: Floats, k: int) -> Hits:
    np.putmask(scores, ids < 0, -np.inf)
    order = np.lexsort((ids, -scores))[:, :k]
    return _pick(ids, order), _pick(scores, order)


def _pick(table: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """np.take_along_axis, without its overhead."""
    return table.take(columns if len(table) == 1 else columns + np.arange(0, table.size, table.shape[1])[:, None])


def _in_batches(search: Callable[[Floats], Hits], queries: Floats, step: int, shared: bool = True) -> Hits:
    """Search `step` queries at a time, on several threads if `shared`."""
    if len(queries) <= max(step, 1):
        return search(queries)
    batches = [queries[span] for span in spans(len(queries), step)]
    workers = threads() if shared else 1
    with ThreadPoolExecutor(workers) as pool:
        return _joined((pool.map if workers > 1 else map)(search, batches))


def _joined(parts: Iterable[Hits]) -> Hits:
    ids, scores = zip(*parts, strict=True)
    return np.concatenate(ids), np.concatenate(scores)
