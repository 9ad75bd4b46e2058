"""Build an index, and find how hard each kind of query must search it to agree with exact search."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints, row_blocks, spans, unit
from firth.search.faiss_index import Effort, Index
from firth.search.table import CANDIDATE_COST, Keys, Table

SMALL = 1 << 19
"""Up to this many numbers, scanning them all beats an index."""
LARGE = 16_000_000
"""Past this many numbers a full scan of the codes is too slow, and they go into inverted lists."""
TARGET = 0.996
"""The recall asked of a sample, so that other queries of its kind reach 0.99."""
LISTS_TARGET = 0.997
"""The share of a sample's true neighbours that the probed lists must hold."""
MARGIN = 1.1
LEAST_CANDIDATES = 72
LEAST_PROBES = 8
MOST_CANDIDATES = 8192


class Sample(NamedTuple):
    """Unit queries of one kind. A later sample with the same name adds to what is asked of its effort."""

    effort_name: str
    queries: Floats
    sources: int
    """How many rows each query is made from. They come first and are easy, so they are not counted."""
    covers_earlier: bool = False
    """Whether such a query may also be like one of an earlier sample, and so gets no less effort."""
    head: int = 0
    """How many of the first rows such a search scores by itself, so that the index need not find them."""


class Lists(NamedTuple):
    """When an index has inverted lists, and how many."""

    past: int
    """The numbers in a table past which it has them."""
    fineness: int
    """There are up to this many times √rows."""
    least_probes: int


class Calibration(NamedTuple):
    """An index, and the recall@10 that each of its efforts had on its sample."""

    calibrated: Index
    recalls: dict[str, float]


def calibrate(table: Table[Keys], samples: Iterable[Sample], lists: Lists | None = None) -> Calibration | None:
    """An index for queries like these, or None where exact search serves them all better.

    A kind that the index cannot serve takes every row as a candidate, which is an exact scan.
    """
    lists = lists or Lists(LARGE, fineness=1, least_probes=LEAST_PROBES)
    index = _build(table, lists)
    if index is None:
        return None
    floor = Effort(LEAST_CANDIDATES, min(index.lists, lists.least_probes))
    efforts: dict[str, Effort] = {}
    recalls: dict[str, float] = {}
    for sample in samples:
        least = Effort.covering([floor, *efforts.values()]) if sample.covers_earlier else floor
        efforts[sample.effort_name], recalls[sample.effort_name] = _enough(table, index, sample, least)
    if all(effort.candidates == len(table) for effort in efforts.values()):
        return None
    return Calibration(replace(index, efforts=efforts), recalls)


def _build(table: Table[Keys], plan: Lists) -> Index | None:
    vectors = table.matrix.vectors
    usable = np.flatnonzero(table.matrix.lengths)
    if len(usable) * vectors.shape[1] <= SMALL or len(usable) < 2000:
        return None
    lists = plan.fineness << int(math.log2(len(usable)) / 2) if vectors.size > plan.past else 0
    training_rows = np.random.default_rng(0).choice(usable, min(max(64 * lists, 2000), len(usable)), replace=False)
    blocks = map(table.matrix.directions, row_blocks(vectors, 1 << 21))
    return Index.build(table.matrix.directions(training_rows), blocks, lists)


def _enough(table: Table[Keys], index: Index, sample: Sample, least: Effort) -> tuple[Effort, float]:
    """The least effort that reaches the target, and its recall@10.

    No effort is tried out: how far down the lists and the candidates the true neighbours lie says what
    every effort would find.
    """
    most = min(len(table) // CANDIDATE_COST, MOST_CANDIDATES)
    scanning = Effort(len(table), index.lists)
    if least.candidates > most:
        return scanning, 1.0
    nearest, _ = table.search(sample.queries, sample.sources + 10)
    truth = nearest[:, sample.sources :]
    probes = 0
    if index.lists:
        lists_before = index.places_of_lists(sample.queries, unit(table.matrix.vectors[truth]))
        lists_before[truth < sample.head] = 0
        probes = min(max(math.ceil(_depth(lists_before, LISTS_TARGET)), least.probes), index.lists)
    for tried in sorted({min(3 * least.candidates * 4**step, most) for step in range(4)}):
        places = _places(index, sample.queries, truth, Effort(tried, probes))
        places[truth < sample.head] = 0
        depth = _depth(places, TARGET)
        if depth <= tried:
            candidates = min(max(math.ceil(depth * MARGIN), least.candidates), tried)
            return Effort(candidates, probes), float((places < candidates).mean())
    return scanning, 1.0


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
