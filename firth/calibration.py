"""Build an index, and find how hard it must be searched to agree with exact search."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from firth.arrays import Floats, row_blocks, unit
from firth.index import CALIBRATED_FOR, Index
from firth.search import SMALL, Searcher

LARGE = 150_000_000
"""Past this many values a full scan of the codes is too slow, and they go into inverted lists."""
TARGET = 0.996
"""The recall asked of the sample, so that other queries of each kind reach 0.99."""
KINDS = ("frequent", "rare", "analogy")
QUERIES = 240


def calibrated_index(exact: Searcher) -> tuple[Index, dict[str, float]] | None:
    """An index and its recall@10 for each kind of query, or None where exact search serves better."""
    vectors, random = exact.vectors, np.random.default_rng(0)
    usable = np.flatnonzero(exact.lengths)
    if len(usable) * vectors.shape[1] <= SMALL or len(usable) < 2000:
        return None
    lists = 2 ** round(math.log2(len(vectors)) / 2) if vectors.size > LARGE else 0

    def units(rows: slice | np.ndarray) -> Floats:
        return vectors[rows] / np.maximum(exact.lengths[rows], np.float32(1e-38))[:, None]

    sample = units(random.choice(usable, min(max(40 * lists, 2000), len(usable)), replace=False))
    index = Index.build(sample, map(units, row_blocks(vectors, 1 << 22)), lists)

    frequent = usable[: min(len(usable) // 10, 3000)]
    a, b, c = (units(random.choice(frequent, QUERIES)) for _ in range(3))
    rare = units(random.choice(usable[len(frequent) :], QUERIES))
    queries = unit(np.concatenate([a, rare, b + c - a]))
    # The words of a query come first and are easy to find, so recall is taken over the ten after them.
    places = np.repeat([range(1, 11), range(1, 11), range(3, 13)], QUERIES, axis=0)
    ideal = exact.search(queries, CALIBRATED_FOR, exact=True)[1]
    bar = np.take_along_axis(ideal, places[:, -1:], axis=1)

    def recall(index: Index, kind: int) -> float:
        rows = slice(kind * QUERIES, (kind + 1) * QUERIES)
        found = replace(exact, index=index).search(queries[rows], CALIBRATED_FOR)[1]
        return float((np.take_along_axis(found, places[rows], axis=1) >= bar[rows]).mean())

    def least(setting: Callable[[int], Index], value: int, most: int) -> Index | None:
        for kind in reversed(range(len(KINDS))):
            while value <= most and recall(setting(value), kind) < TARGET:
                value = math.ceil(value * 1.3)
        return setting(value) if value <= most else None

    most = min(len(vectors) // 8, 8192)
    probed = least(lambda n: replace(index, probes=n, candidates=most), 8, lists) if lists else index
    # A little slack in the probes leaves some of the allowed misses to the candidates.
    index = replace(index, probes=math.ceil(probed.probes * 1.3) if probed else lists)
    tuned = least(lambda n: replace(index, candidates=n), 48, most)
    return (tuned, {name: round(recall(tuned, kind), 4) for kind, name in enumerate(KINDS)}) if tuned else None
