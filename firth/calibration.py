"""Build an index, and find how hard it must be searched to agree with exact search."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from firth.arrays import Floats, Ints, row_blocks, unit
from firth.index import Effort, Index
from firth.manifest import Record
from firth.search import ANY, SMALL, Searcher

LARGE = 16_000_000
"""Past this many values a full scan of the codes is too slow, and they go into inverted lists."""
TARGET = 0.996
"""The recall asked of a sample, so that other queries of its kind reach 0.99."""
QUERIES = 240


def calibrated_index(exact: Searcher) -> tuple[Index, dict[str, Record]] | None:
    """An index, with each kind of query's effort and recall@10. None where exact search serves better."""
    vectors, random = exact.vectors, np.random.default_rng(0)
    usable = np.flatnonzero(exact.lengths)
    if len(usable) * vectors.shape[1] <= SMALL or len(usable) < 2000:
        return None
    lists = 1 << int(math.log2(len(usable)) / 2) if vectors.size > LARGE else 0

    def units(rows: slice | Ints) -> Floats:
        return vectors[rows] / np.maximum(exact.lengths[rows], np.float32(1e-38))[:, None]

    def words(rows: range) -> Floats:
        """More from the start of the range, where neighbours are harder to find."""
        chosen = rows.start + len(rows) * random.random(QUERIES) ** 2
        return units(usable[np.minimum(np.searchsorted(usable, chosen), len(usable) - 1)])

    sample = units(random.choice(usable, min(max(64 * lists, 2000), len(usable)), replace=False))
    index = Index.build(sample, map(units, row_blocks(vectors, 1 << 21)), lists)
    a, b, c = (words(range(min(len(vectors) // 10, 10_000))) for _ in range(3))
    kinds = {name: unit(words(rows)) for name, rows in exact.bands.items()} | {ANY: unit(b + c - a)}

    efforts: dict[str, Effort] = {}
    records = {}
    for name, queries in kinds.items():
        # A raw vector may be any word's, so it gets no less effort than a word.
        least = Effort(*np.max([*efforts.values()], axis=0).tolist()) if name == ANY else Effort(72, min(lists, 8))
        recall = _recall(exact, index, queries, own=3 if name == ANY else 1)
        if (effort := _enough(recall, least, Effort(min(len(vectors) // 8, 8192), lists), len(vectors))) is None:
            return None
        efforts[name], records[name] = effort, effort._asdict() | {"recall": round(recall(effort), 4)}
    return replace(index, efforts=efforts), records


def _recall(exact: Searcher, index: Index, queries: Floats, own: int) -> Callable[[Effort], float]:
    """Recall@10 at an effort. The query's `own` words come first and are easy, so they are not counted."""
    bar = exact.search(queries, own + 10, exact=True)[1][:, -1:]

    @cache
    def at(effort: Effort) -> float:
        scores = replace(exact, index=replace(index, efforts={ANY: effort})).search(queries, own + 10)[1]
        return float((scores[:, own:] >= bar).mean())

    return at


def _enough(recall: Callable[[Effort], float], effort: Effort, most: Effort, size: int) -> Effort | None:
    """Raise the candidates or the probes, whichever helps more for its cost, until recall reaches the target."""

    def worth(step: Effort) -> float:
        # Re-ranking a candidate costs about as much as scanning a hundred codes.
        codes = 100 * (step.candidates - effort.candidates) + size * (step.probes - effort.probes) / (most.probes or 1)
        return (recall(step) - recall(effort) + 1e-4) / codes

    while recall(effort) < TARGET:
        steps = [
            effort._replace(**{name: min(math.ceil(value * 1.3), limit)})
            for name, value, limit in zip(Effort._fields, effort, most, strict=True)
            if value < limit
        ]
        if not steps:
            return None
        effort = max(steps, key=worth)
    return effort
