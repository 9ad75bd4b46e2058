"""The one search primitive: the rows nearest by cosine to a batch of query vectors."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.arrays import Floats, Ints, Mask, cosines, spans, unit
from firth.index import Effort, Index, lowest, threads

Hits = tuple[Ints, Floats]
"""Ids and scores, a row per query, best first. A place that no word fills has the id -1."""

ANY = "any"
"""The kind of query that is not one word's vector: an analogy, a text or a raw vector."""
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

    @cached_property
    def bands(self) -> dict[str, range]:
        """Words by frequency. A rare word's neighbours lie closer together, and take less effort to find."""
        size = len(self.vectors)
        return {"frequent": range(size // 20), "middle": range(size // 20, size // 4), "rare": range(size // 4, size)}

    def kind_of(self, row: int | None) -> str:
        """The kind of query that a word's own vector is."""
        if row is not None and self.index:
            for name, rows in self.bands.items():
                if row < rows.stop:
                    return name
        return ANY

    def search(
        self, queries: Floats, k: int, allowed: Mask | None = None, exact: bool = False, kind: str = ANY
    ) -> Hits:
        """The best k allowed rows for each unit query, with exact cosines and ties to the earlier row."""
        k = min(k, len(self.vectors))
        most = BLOCK // (k + SPARE) // self.vectors.shape[1]
        if not exact and (effort := self._effort(k, allowed, kind)):
            return _in_batches(lambda batch: self._probe(batch, k, effort, allowed), queries, min(32, most), threads())
        return _in_batches(lambda batch: self._scan(batch, k, allowed), queries, min(512, most), 1)

    def is_quick(self, k: int) -> bool:
        """Whether an unfiltered search takes no more than a few milliseconds."""
        return k <= 100 and (self.vectors.size <= 2 * SMALL or bool(self._effort(k, None, ANY)))

    def _effort(self, k: int, allowed: Mask | None, kind: str) -> Effort | None:
        """How to search the index, or None where so few rows are left that scanning them is quicker."""
        if self.index is None:
            return None
        effort = self.index.efforts[kind if allowed is None else ANY].scaled(k)
        size = len(self.vectors) if allowed is None else int(np.count_nonzero(allowed))
        return effort if size > max(4 * effort.candidates, len(self.vectors) / 16) else None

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

    def _probe(self, queries: Floats, k: int, effort: Effort, allowed: Mask | None) -> Hits:
        assert self.index is not None
        narrow = queries.astype(np.float32)
        proposed = self.index.propose(narrow, effort, allowed)
        rough = np.empty(proposed.shape, np.float32)
        for at in range(len(queries)):  # one at a time, so that the rows are still in cache
            np.dot(self.vectors.take(proposed[at], axis=0).astype(np.float32, copy=False), narrow[at], out=rough[at])
        rough /= -self._divisors.take(proposed)
        proposed[np.isnan(rough)] = -1
        rough[proposed < 0] = np.inf
        ids = _pick(proposed, rough.argpartition(k + SPARE - 1)[:, : k + SPARE])
        ids, scores = self._rank(queries, ids, k)
        if (short := ids[:, -1] < 0).any():
            ids[short], scores[short] = self._scan(queries[short], k, allowed)
        return ids, scores

    def _rank(self, queries: Floats, ids: Ints, k: int) -> Hits:
        return _best_first(ids, cosines(self.vectors.take(ids, axis=0), queries[:, None]), k)


def _best_first(ids: Ints, scores: Floats, k: int) -> Hits:
    scores[ids < 0] = -np.inf
    order = np.lexsort((ids, -scores))[:, :k]
    return _pick(ids, order), _pick(scores, order)


def _pick(table: NDArray[Any], columns: Ints) -> NDArray[Any]:
    """np.take_along_axis, without its overhead."""
    return table.take(columns if len(table) == 1 else columns + np.arange(0, table.size, table.shape[1])[:, None])


def _in_batches(search: Callable[[Floats], Hits], queries: Floats, step: int, workers: int) -> Hits:
    if len(queries) <= max(step, 1):
        return search(queries)
    batches = [queries[span] for span in spans(len(queries), step)]
    with ThreadPoolExecutor(workers) as pool:
        return _joined((pool.map if workers > 1 else map)(search, batches))


def _joined(parts: Iterable[Hits]) -> Hits:
    ids, scores = zip(*parts, strict=True)
    return np.concatenate(ids), np.concatenate(scores)
