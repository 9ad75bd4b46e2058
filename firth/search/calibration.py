"""Build an index, and find how hard each kind of query must search it to agree with exact search."""

import math
from dataclasses import replace

import numpy as np

from firth.arrays import Floats, Ints, row_blocks, spans, unit
from firth.manifest import Record
from firth.search.faiss_index import Effort, Index
from firth.search.table import ANALOGY, CANDIDATE_COST, SMALL, TEXT, VECTOR, Searcher

LARGE = 16_000_000
"""Past this many values a full scan of the codes is too slow, and they go into inverted lists."""
HUGE = 200_000_000
"""Past this many values, half as many queries are tried."""
QUERIES = 320
TARGET = 0.996
"""The recall asked of a sample, so that other queries of its kind reach 0.99."""
LISTS_TARGET = 0.997
"""The share of a sample's true neighbours that the probed lists must hold."""
MARGIN = 1.1
LEAST_CANDIDATES = 72
LEAST_PROBES = 8
MOST_CANDIDATES = 8192


def calibrated_index(exact: Searcher) -> tuple[Index, dict[str, Record]] | None:
    """An index, with each kind of query's effort and recall@10. None where exact search serves better.

    A kind that the index cannot serve takes every row as a candidate, which is an exact scan.
    """
    sampler = _Sampler(exact)
    usable = len(sampler.usable)
    if usable * exact.vectors.shape[1] <= SMALL or usable < 2000:
        return None
    lists = 1 << int(math.log2(usable) / 2) if exact.vectors.size > LARGE else 0
    blocks = map(sampler.units, row_blocks(exact.vectors, 1 << 21))
    index = Index.build(sampler.for_training(max(64 * lists, 2000)), blocks, lists)

    least = Effort(LEAST_CANDIDATES, min(lists, LEAST_PROBES))
    found = {band: _enough(exact, index, sampler.words(rows), 1, least) for band, rows in exact.bands.items()}
    if all(effort.candidates == len(exact.vectors) for effort, _ in found.values()):
        return None
    # A sum of words may lie close to any one word, and a raw vector may be any of these.
    least = Effort.covering(effort for effort, _ in found.values())
    found[ANALOGY] = _enough(exact, index, sampler.analogies(), 3, least)
    found[TEXT] = _enough(exact, index, sampler.texts(), 3, least)
    for queries in (sampler.directions(), -sampler.any_words()):
        least = Effort.covering(effort for effort, _ in found.values())
        found[VECTOR] = _enough(exact, index, queries, 3, least)

    efforts = {kind: effort for kind, (effort, _) in found.items()}
    records = {kind: effort._asdict() | {"recall": round(recall, 4)} for kind, (effort, recall) in found.items()}
    return replace(index, efforts=efforts), records


class _Sampler:
    """Unit queries of each kind."""

    def __init__(self, searcher: Searcher) -> None:
        self.usable = np.flatnonzero(searcher.lengths)
        self._vectors = searcher.vectors
        self._lengths = np.maximum(searcher.lengths, np.float32(1e-38))
        self._count = QUERIES if searcher.vectors.size <= HUGE else QUERIES // 2
        self._random = np.random.default_rng(0)

    def units(self, rows: slice | Ints) -> Floats:
        return self._vectors[rows] / self._lengths[rows][:, None]

    def for_training(self, count: int) -> Floats:
        return self.units(self._random.choice(self.usable, min(count, len(self.usable)), replace=False))

    def words(self, rows: range) -> Floats:
        """More from the start of the range, where neighbours are harder to find."""
        shares = np.linspace(0, 1, self._count, endpoint=False) ** 1.5
        return self._at(rows.start + len(rows) * shares)

    def any_words(self) -> Floats:
        """Half from the most frequent eighth of the words, and the rest from all the others."""
        return self._at(len(self._vectors) * self._random.random(self._count) ** 3)

    def analogies(self) -> Floats:
        return unit(self.any_words() + self.any_words() - self.any_words())

    def texts(self) -> Floats:
        """Sums of 2 to 32 words."""
        sizes = 2 ** self._random.uniform(1, 5, (self._count, 1))
        return unit(np.sum([self.any_words() * (place < sizes) for place in range(32)], axis=0))

    def directions(self) -> Floats:
        return unit(self._random.normal(size=(self._count, self._vectors.shape[1])))

    def _at(self, places: Floats) -> Floats:
        nearest = np.minimum(np.searchsorted(self.usable, places.astype(int)), len(self.usable) - 1)
        return unit(self.units(self.usable[nearest]))


def _enough(exact: Searcher, index: Index, queries: Floats, own: int, least: Effort) -> tuple[Effort, float]:
    """The least effort that reaches the target, and its recall@10.

    The query's `own` words come first and are easy, so they are not counted. No effort is tried out:
    how far down the lists and the candidates the true neighbours lie says what every effort would find.
    """
    size = len(exact.vectors)
    most = min(size // CANDIDATE_COST, MOST_CANDIDATES)
    scan = Effort(size, index.lists), 1.0
    if least.candidates > most:
        return scan
    truth = exact.search(queries, own + 10, exact=True)[0][:, own:]
    probes = 0
    if index.lists:
        homes = index.places_of_lists(queries, unit(exact.vectors[truth]))
        probes = min(max(math.ceil(_depth(homes, LISTS_TARGET)), least.probes), index.lists)
    for tried in sorted({min(3 * least.candidates * 4**step, most) for step in range(4)}):
        places = _places(index, queries, truth, Effort(tried, probes))
        if (depth := _depth(places, TARGET)) <= tried:
            candidates = min(max(math.ceil(depth * MARGIN), least.candidates), tried)
            return Effort(candidates, probes), float((places < candidates).mean())
    return scan


def _places(index: Index, queries: Floats, truth: Ints, effort: Effort) -> Floats:
    """Where each true neighbour comes among its query's candidates; infinity if it is not there."""
    places = np.full(truth.shape, np.inf)
    for span in spans(len(queries), 32):
        proposed = index.propose(queries[span], effort, None)
        query, neighbor, place = np.nonzero(truth[span, :, None] == proposed[:, None])
        places[span][query, neighbor] = place
    return places


def _depth(places: Floats | Ints, share: float) -> float:
    """How many places it takes to hold this share of them."""
    return float(np.sort(places, axis=None)[math.ceil(share * places.size) - 1]) + 1
