"""Queries of several terms: their sum, and two exact searches that score a row from its cosine with each."""

import math
from functools import partial, reduce
from itertools import chain
from operator import mul, truediv

import numpy as np

from firth.arrays import DECIMALS, Floats, Ints, Mask, cosines, spans, unit
from firth.errors import ZeroVector
from firth.search.matrix import BLOCK, Matrix
from firth.search.ranked import SPARE, Ranked, best_first
from firth.search.shortlist import Rows, piecewise, shortlist

MOST_RESULTS = 8
"""`best_offsets` makes a pass over the scores for each result, so it pays only for a few."""
LOG_ERROR = 1e-4
"""How far float32 may move the logarithm of a product, for each of its terms."""
LOG_SCALE = 10.0 ** (DECIMALS + 2)
"""Logarithms are rounded to its inverse, so that equal directions tie."""
_HALF = {4: 0.5 + 1e-6, 8: 0.5 + 1e-14}
"""By the bytes of a float. The excess keeps a share above zero where rounding takes a cosine below -1."""


def direction_of_sum(terms: Floats, negatives: int = 0) -> Floats:
    """The direction of the sum of unit terms, of which so many at the start are subtracted."""
    total = np.array([-1.0] * negatives + [1.0] * (len(terms) - negatives)).dot(terms)
    length = math.sqrt(total.dot(total))
    if length < 1e-9:
        raise ZeroVector("These words cancel out to a zero vector, which has no cosine.")
    return total / length


def best_offsets(matrix: Matrix, queries: Floats, questions: Ints, k: int, allowed: Mask | None) -> list[Ranked] | None:
    """The best k for queries that are b - a + c, other than the rows (a, b, c) of each.

    Analogy tests use few terms many times, so each term's cosines are computed once and then added.
    Gives None where that would not be quicker than an ordinary search.
    """
    batches = [questions[span] for span in spans(len(questions), min(1024, 32 * BLOCK // len(matrix)))]
    terms = sum(len(np.unique(batch)) for batch in batches)
    usable = matrix.lengths > 0
    if allowed is not None:
        usable &= allowed
    if 2 * terms >= len(questions) or k > MOST_RESULTS or usable.sum() <= MOST_RESULTS + 3:
        return None
    rows = np.concatenate([_best_rows(matrix, batch, k, usable) for batch in batches])
    rows.sort()
    size = BLOCK // (k * matrix.vectors.shape[1])
    scores = (cosines(matrix.vectors[rows[span]], queries[span, None]) for span in spans(len(rows), size))
    return list(map(partial(best_first, k=k), rows, chain.from_iterable(scores)))


def _best_rows(matrix: Matrix, questions: Ints, k: int, usable: Mask) -> Ints:
    terms = np.unique(questions)
    row_blocks, cosine_blocks = zip(*matrix.cosine_blocks(unit(matrix.vectors[terms]), usable), strict=True)
    rows = np.concatenate(row_blocks)
    cosines = np.concatenate(cosine_blocks, axis=1)  # a line for each term, a column for each of `rows`
    own_columns = np.minimum(np.searchsorted(rows, questions), len(rows) - 1)
    has_column = rows[own_columns] == questions

    best = np.empty((len(questions), k), np.int64)
    scores = np.empty_like(cosines[0])
    pair = None
    for at, (a, b, c) in enumerate(np.searchsorted(terms, questions).tolist()):
        if pair != (a, b):  # a test's questions come in runs with the same first two words
            pair = a, b
            offset = cosines[b] - cosines[a]
        np.add(offset, cosines[c], out=scores)
        scores[own_columns[at][has_column[at]]] = -np.inf
        for place in range(k):
            best[at, place] = scores.argmax()
            scores[best[at, place]] = -np.inf
    return rows[best]


def best_products(matrix: Matrix, terms: Floats, negatives: int, k: int, allowed: Mask | None) -> Ranked:
    """3CosMul (Levy and Goldberg 2014) of unit terms, the negative ones first.

    The order is by logarithms, so it holds where a score underflows.
    """
    halves = terms * 0.5
    narrow = halves.astype(np.float32)
    step = BLOCK // max(terms.shape)

    def rough(rows: Rows) -> Floats:
        return _log_ratio(matrix.cosines(narrow, rows), negatives)

    def exact(rows: Rows) -> Floats:
        return _log_ratio(halves.dot(matrix.units(rows).T), negatives)

    rows = shortlist(partial(piecewise, rough, step=step), len(matrix), k + SPARE, allowed, LOG_ERROR * len(terms))
    rows, logs = best_first(rows, np.rint(piecewise(exact, rows, step) * -LOG_SCALE), k)
    return Ranked(rows, np.exp(logs / LOG_SCALE))


def _log_ratio(half_cosines: Floats, negatives: int) -> Floats:
    """The log of (Π s(negative) + 1e-6) / Π s(positive), s = (1 + cos) / 2, given a line for each term.

    The positive terms are multiplied only four at a time, so that they cannot underflow.
    """
    shares = list(half_cosines + _HALF[half_cosines.itemsize])
    ratio = reduce(mul, shares[:negatives] or [1]) + 1e-6  # a product that underflows is nothing beside that
    logs = np.log(reduce(truediv, shares[negatives : negatives + 4], ratio))
    for at in range(negatives + 4, len(shares), 4):
        logs -= np.log(reduce(mul, shares[at : at + 4]))
    return logs
