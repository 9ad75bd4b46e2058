"""The one search primitive: the rows nearest by cosine to a batch of query vectors."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firth.arrays import Floats, Ints, Mask, cosines, spans
from firth.index import Index, lowest, threads

Hits = tuple[Ints, Floats]
"""Ids and scores, a row per query, best first. A place that no word fills has the id -1."""

SPARE = 6
"""Rows carried beyond k into the float64 ranking, in case float32 rounding misplaced one."""
BLOCK = 1 << 21
SMALL = 1 << 19
"""Up to this many values, scanning them all beats an index."""


@dataclass(frozen=True)
class Searcher:
    """Vectors stay as stored, and usually mapped: no unit-length copy of them is ever held."""

    vectors: Floats
    lengths: Floats
    index: Index | None = None

    def search(self, queries: Floats, k: int, allowed: Mask | None = None, exact: bool = False) -> Hits:
        """The best k allowed rows for each unit query, with exact cosines and ties to the earlier row."""
        k, width = min(k, len(self.vectors)), self.vectors.shape[1]
        if exact or not self._uses_index(k, allowed):
            step = min(512, BLOCK // ((k + SPARE) * width))
            return _in_batches(lambda batch: self._scan(batch, k, allowed), queries, step, 1)
        return _in_batches(lambda batch: self._probe(batch, k, allowed), queries, 24, threads())

    def is_quick(self, k: int) -> bool:
        """Whether an unfiltered search takes about a millisecond, or less."""
        return k <= 100 and (self.vectors.size <= 2 * SMALL or self._uses_index(k, None))

    def _uses_index(self, k: int, allowed: Mask | None) -> bool:
        if self.index is None:
            return False
        size = len(self.vectors) if allowed is None else int(np.count_nonzero(allowed))
        # A filter may empty the very lists that would be probed, and few rows are quicker to scan.
        if allowed is not None and (self.index.probes or size < len(self.vectors) / 16):
            return False
        return self.index.needed(k) < size / 4

    def search_product(self, positive: Floats, negative: Floats, k: int, allowed: Mask | None) -> Hits:
        """3CosMul (Levy and Goldberg 2014): Π s(positive) / (Π s(negative) + 1e-6), s = (1 + cos) / 2."""

        def negated(cosine: Floats) -> Floats:
            near = (1 + cosine) / 2
            return -(near[: len(positive)].prod(0) / (near[len(positive) :].prod(0) + 1e-6))[None]

        blocks = self._cosines(np.concatenate([positive, negative]), allowed)
        ids, values = lowest(((ids, negated(block)) for ids, block in blocks), 1, min(k, len(self.vectors)))
        return _best_first(ids, -values.astype(np.float64), k)

    @cached_property
    def _divisors(self) -> Floats:
        """Lengths, with NaN for a zero vector: it has no cosine, so no search returns it."""
        return self.lengths if self.lengths.all() else np.where(self.lengths > 0, self.lengths, np.nan)

    def _cosines(self, queries: Floats, allowed: Mask | None) -> Iterator[tuple[Ints, Floats]]:
        """Float32 cosines with the allowed rows, a block of rows at a time."""
        queries = queries.astype(np.float32)
        many = len(queries) > queries.shape[1]
        for span in spans(len(self.vectors), BLOCK // max(len(queries), queries.shape[1])):
            ids, rows, divisors = np.arange(span.start, span.stop), self.vectors[span], self._divisors[span]
            if allowed is not None:
                if not len(kept := np.flatnonzero(allowed[span])):
                    continue
                if len(kept) < len(ids) / 4 or kept[-1] < len(kept):
                    part = slice(len(kept)) if kept[-1] < len(kept) else kept
                    ids, rows, divisors = ids[part], rows[part], divisors[part]
                else:
                    divisors = np.where(allowed[span], divisors, np.nan)
            rows = rows.astype(np.float32, copy=False)
            yield ids, queries @ (rows / divisors[:, None]).T if many else queries @ rows.T / divisors

    def _scan(self, queries: Floats, k: int, allowed: Mask | None) -> Hits:
        ids, _ = lowest(self._cosines(-queries, allowed), len(queries), k + SPARE)
        return self._rank(queries, ids, k)

    def _probe(self, queries: Floats, k: int, allowed: Mask | None) -> Hits:
        assert self.index is not None
        proposed = self.index.propose(queries, k, allowed)
        ids: Ints = np.empty((len(queries), min(k + SPARE, proposed.shape[1])), np.int64)
        for query, candidates, best in zip(queries.astype(np.float32), proposed, ids, strict=True):
            rows = self.vectors.take(candidates, axis=0).astype(np.float32, copy=False)
            rough = rows @ query / self._divisors.take(candidates)
            rough[candidates < 0] = np.nan
            top = (-rough).argpartition(len(best) - 1)[: len(best)]
            best[:] = np.where(np.isnan(rough[top]), -1, candidates[top])
        ids, scores = self._rank(queries, ids, k)
        if (short := ids[:, -1] < 0).any():
            ids[short], scores[short] = self._scan(queries[short], k, allowed)
        return ids, scores

    def _rank(self, queries: Floats, ids: Ints, k: int) -> Hits:
        return _best_first(ids, cosines(self.vectors.take(ids, axis=0), queries[:, None]), k)


def _best_first(ids: Ints, scores: Floats, k: int) -> Hits:
    scores[ids < 0] = -np.inf
    order = np.lexsort((ids, -scores))[:, :k]
    if len(ids) > 1:
        order = order + np.arange(0, ids.size, ids.shape[1])[:, None]
    return ids.take(order), scores.take(order)


def _in_batches(search: Callable[[Floats], Hits], queries: Floats, step: int, workers: int) -> Hits:
    if len(queries) <= max(step, 1):
        return search(queries)
    batches = [queries[span] for span in spans(len(queries), step)]
    with ThreadPoolExecutor(workers) as pool:
        ids, scores = zip(*(pool.map if workers > 1 else map)(search, batches), strict=True)
    return np.concatenate(ids), np.concatenate(scores)
