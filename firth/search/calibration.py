"""Build an index, and find how hard each kind of query must search it to agree with exact search."""

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from firth.arrays import Floats, Ints, row_blocks, spans
from firth.search.faiss_index import LEAST_PROBES, Effort, Index, threads
from firth.search.matrix import SMALL
from firth.search.table import Keys, Table

LARGE = 16_000_000
"""Past this many numbers a full scan of the codes is too slow, and they go into inverted lists."""
TARGET = 0.996
"""The recall asked of a sample, so that other queries of its kind reach 0.99."""
LISTS_TARGET = 0.997
"""The share of a sample's true neighbours that the probed lists must hold."""
MARGIN = 1.1
LEAST_CANDIDATES = 72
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
    is_typical: bool = False
    """Whether real queries are just like these, so that a gap which suits these can choose their lists."""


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
    samples = list(samples)
    for sample, truth in zip(samples, _true_neighbors(table, samples), strict=True):
        least = Effort.covering([floor, *efforts.values()]) if sample.covers_earlier else floor
        efforts[sample.effort_name], recalls[sample.effort_name] = _enough(table, index, sample, truth, least)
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


def _true_neighbors(table: Table[Keys], samples: list[Sample]) -> list[Ints]:
    """Ten for each query of each sample."""
    k = 10 + max(sample.sources for sample in samples)
    shares = np.array_split(np.concatenate([sample.queries for sample in samples]), threads())
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(len(shares)) as pool:  # so that all of the scan is shared
        found = chain.from_iterable(pool.map(partial(table.search_each, k=k), shares))
    return [np.array([next(found).rows[sample.sources :][:10] for _ in sample.queries]) for sample in samples]


def _enough(table: Table[Keys], index: Index, sample: Sample, truth: Ints, least: Effort) -> tuple[Effort, float]:
    """The least effort that reaches the target, and its recall@10.

    No effort is tried out: how far down the lists and the candidates the true neighbours lie says what
    every effort would find.
    """
    most = min(len(table) // table.candidate_cost, MOST_CANDIDATES)
    scanning = Effort(len(table), index.lists)
    if least.candidates > most:
        return scanning, 1.0
    effort = _enough_lists(table, index, sample, truth, least) if index.lists else least
    places = np.where(truth < sample.head, 0, np.inf)
    for tried in sorted({min(3 * least.candidates * 4**step, most) for step in range(4)}):
        missed = np.isinf(places).any(axis=1)
        found = _places(index, sample.queries[missed], truth[missed], effort._replace(candidates=tried))
        places[missed] = np.minimum(places[missed], found)
        depth = _quantile(places, TARGET) + 1
        if depth <= tried:
            candidates = min(max(math.ceil(depth * MARGIN), least.candidates), most)
            return effort._replace(candidates=candidates), float((places < candidates).mean())
    return scanning, 1.0


def _enough_lists(table: Table[Keys], index: Index, sample: Sample, truth: Ints, least: Effort) -> Effort:
    """The least effort with enough probes, and with a gap if that comes to fewer of them."""
    homes = index.scores_of_lists(table.matrix.directions(truth.ravel())).argmax(axis=1).reshape(truth.shape)
    scores = index.scores_of_lists(sample.queries)
    gaps = scores.max(axis=1, keepdims=True) - scores
    needed = np.take_along_axis(gaps, homes, axis=1) * (truth >= sample.head)
    lists_before = (gaps[:, None] < needed[:, :, None]).sum(axis=2)
    probes = min(max(int(_quantile(lists_before, LISTS_TARGET)) + 1, least.probes), index.lists)
    gap = math.ceil(_quantile(needed * (lists_before >= LEAST_PROBES), LISTS_TARGET) * 1000) / 1000
    is_fewer = np.maximum((gaps <= gap).sum(axis=1), LEAST_PROBES).mean() < probes
    return Effort(least.candidates, probes, gap if sample.is_typical and is_fewer else None)


def _places(index: Index, queries: Floats, truth: Ints, effort: Effort) -> Floats:
    """Where each true neighbour comes among its query's candidates; infinity if it is not there."""

    def of_some(span: slice) -> Floats:
        is_there = truth[span, :, None] == index.propose(queries[span], effort, None)[:, None]
        return np.where(is_there.any(axis=2), is_there.argmax(axis=2), np.inf)

    with ThreadPoolExecutor(threads()) as pool:
        return np.vstack([np.empty((0, truth.shape[1])), *pool.map(of_some, spans(len(queries), 16))])


def _quantile(places: Floats | Ints, share: float) -> float:
    """The least value that this share of them do not pass."""
    return float(np.sort(places, axis=None)[math.ceil(share * places.size) - 1])
