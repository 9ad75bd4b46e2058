"""`Contexts`: rows that are searched by inner product, as predictions are, and not by cosine."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from firth.arrays import Floats, Ints, Mask
from firth.search import cost
from firth.search.calibration import Calibration, Lists, Sample, calibrate
from firth.search.faiss_index import Effort, Index
from firth.search.matrix import BLOCK, Matrix
from firth.search.options import Kind
from firth.search.ranked import Ranked, best_distinct, best_first
from firth.search.shortlist import Losses, Rows, contenders, picked, piecewise, shortlist
from firth.search.table import Keys, Table

EFFORT_NAME = "prediction"
HEAD = 1024
"""The first rows are always scored. Their biases put them among the results wherever they lie, which no index sees."""
LISTS = Lists(past=8_000_000, fineness=4, least_probes=32)
"""A basket makes many queries, so lists pay sooner than for neighbours. Products need finer ones than cosines."""
ONE_THREAD = 1 << 19
"""BLAS does this many multiplications without waking its threads, which would take longer than the work."""
CANDIDATE_COST = 10
"""Scoring a candidate takes about as long as scanning this many rows."""
SLACK = 1e-4
"""Float32 cannot be trusted to order scores that are closer than this."""
MOST_OVERLAP = 3
"""The n queries of a basket are half alike. So each searches with 1 / √n of the effort, down to a third."""
FILTERED_GROWTH = 4
"""The best rows may be barred, and the next are harder to find. So a filtered search tries as if for more."""


@dataclass(frozen=True)
class Contexts:
    """A row's score is its bias, plus its greatest product with any of a search's queries."""

    vectors: Floats
    biases: Floats
    index: Index | None = None

    def __len__(self) -> int:
        return len(self.vectors)

    def search(self, queries: Floats, k: int, allowed: Mask | None, exact: bool) -> Ranked:
        """The best k allowed rows for these float32 queries together."""
        k = min(k, len(self))
        size = len(self) if allowed is None else int(np.count_nonzero(allowed))
        effort = None if exact else self._effort(len(queries), k, size)
        losses = partial(self._losses, queries)
        if effort and self.index:
            proposed = self.index.propose(_with_ones(queries), effort, allowed)
            rows = _best_with_head(partial(piecewise, losses, step=ONE_THREAD // queries.size), proposed, k, allowed)
        else:
            rows = shortlist(partial(piecewise, losses, step=BLOCK // max(queries.shape)), len(self), k, allowed, SLACK)
        scores = -piecewise(partial(self._losses, queries.astype(np.float64)), rows, BLOCK // max(queries.shape))
        return best_first(rows, scores, k)

    def calibrated(self, keys: Keys, queries: Floats) -> Calibration | None:
        """An index for queries like these, or None where a scan is quicker."""
        rows = np.column_stack([self.vectors, self.biases])
        rows -= rows.mean(axis=0)  # which changes no order, and spreads the rows over the inverted lists
        table = Table(keys, _Products(rows, np.ones(len(rows), np.float32)))
        return calibrate(table, [Sample(EFFORT_NAME, _with_ones(queries), sources=1, head=HEAD)], LISTS)

    def seconds(self, kind: Kind, queries: int, k: int, exact: bool, filtered: bool) -> float:
        """Roughly how long one core takes over a search."""
        ranking = cost.of_ranking(self, 1, k + queries)
        effort = None if exact or filtered else self._effort(queries, k + queries, len(self))
        if not (effort and self.index):
            return ranking + cost.of_scanning(self, queries)
        share = min(effort.probes / self.index.lists, 1) if effort.probes else 1
        return ranking + queries * cost.of_probing(self, effort, share)

    def _effort(self, queries: int, k: int, size: int) -> Effort | None:
        """How hard each query is to search the index, or None where a scan of `size` rows is no slower."""
        if self.index is None:
            return None
        effort = self.index.efforts[EFFORT_NAME].scaled(k if size == len(self) else FILTERED_GROWTH * k)
        overlap = min(queries**0.5, MOST_OVERLAP)
        effort = Effort(max(math.ceil(effort.candidates / overlap), k), math.ceil(effort.probes / overlap))
        is_quicker = size >= HEAD + CANDIDATE_COST * queries * effort.candidates and 16 * size > len(self)
        return effort if is_quicker else None

    def _losses(self, queries: Floats, rows: Rows) -> Floats:
        """The rows' scores, negated."""
        return -((queries @ picked(self.vectors, rows).T).max(axis=0) + picked(self.biases, rows))


class _Products(Matrix):
    """With every length given as 1, a table ranks these rows by inner product."""

    def ranked(self, query: Floats, rows: Ints, k: int) -> Ranked:
        return best_distinct(rows, self.vectors[rows] @ query, k)


def _best_with_head(losses: Losses, proposed: Ints, k: int, allowed: Mask | None) -> Ints:
    """Those of the first rows and the index's candidates that may be among the best k."""
    head = losses(range(HEAD))
    if allowed is not None:
        head[~allowed[:HEAD]] = np.nan
    others = np.array(sorted(set(proposed[proposed >= HEAD].tolist())), np.int64)
    rows = np.concatenate([np.arange(HEAD), others])
    return rows[contenders(np.concatenate([head, losses(others)]), k, SLACK)]


def _with_ones(queries: Floats) -> Floats:
    """The index holds each row's bias as its last number."""
    longer = np.ones((len(queries), queries.shape[1] + 1), np.float32)
    longer[:, :-1] = queries
    return longer
