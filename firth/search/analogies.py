"""Two exact searches that score a row from its cosines with several terms."""

import numpy as np

from firth.arrays import DECIMALS, Floats, Ints, Mask, spans, unit
from firth.search.faiss_index import lowest
from firth.search.hits import SPARE, Hits, best_first, joined
from firth.search.matrix import BLOCK, Matrix

MOST_RESULTS = 8
"""`best_offsets` makes a pass over the scores for each result, so it pays only for a few."""


def best_offsets(matrix: Matrix, queries: Floats, questions: Ints, k: int, allowed: Mask | None) -> Hits | None:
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
    size = BLOCK // (k * matrix.vectors.shape[1])
    return joined(matrix.ranked(queries[span], rows[span], k) for span in spans(len(rows), size))


def _best_rows(matrix: Matrix, questions: Ints, k: int, usable: Mask) -> Ints:
    terms = np.unique(questions)
    row_blocks, cosine_blocks = zip(*matrix.cosine_blocks(unit(matrix.vectors[terms]), usable), strict=True)
    rows = np.concatenate(row_blocks)
    cosines = np.concatenate(cosine_blocks, axis=1)  # a line for each term, a column for each of `rows`
    cosines[:, ~usable[rows]] = 0
    penalties = np.where(usable[rows], np.float32(0), np.float32(-np.inf))
    own_columns = np.minimum(np.searchsorted(rows, questions), len(rows) - 1)
    has_column = rows[own_columns] == questions

    best = np.empty((len(questions), k), np.int64)
    scores = np.empty_like(penalties)
    pair = None
    for at, (a, b, c) in enumerate(np.searchsorted(terms, questions).tolist()):
        if pair != (a, b):  # a test's questions come in runs with the same first two words
            pair = a, b
            offset = cosines[b] - cosines[a] + penalties
        np.add(offset, cosines[c], out=scores)
        scores[own_columns[at][has_column[at]]] = -np.inf
        for place in range(k):
            best[at, place] = scores.argmax()
            scores[best[at, place]] = -np.inf
    return rows[best]


def best_products(matrix: Matrix, positive: Floats, negative: Floats, k: int, allowed: Mask | None) -> Hits:
    """3CosMul (Levy and Goldberg 2014). The order is by logarithms, so it holds where a score underflows."""
    terms = np.concatenate([positive, negative])
    k = min(k, len(matrix))
    blocks = (
        (rows, -_log_product(cosines, len(positive)).astype(np.float32)[None])
        for rows, cosines in matrix.cosine_blocks(terms, allowed)
    )
    rows, _ = lowest(blocks, 1, k + 10 * SPARE)
    logs: Floats = np.empty(rows.shape)
    for span in spans(rows.size, BLOCK // max(terms.shape)):
        logs[0, span] = _log_product(terms @ unit(matrix.vectors[rows[0, span]]).T, len(positive))
    rows, logs = best_first(rows, logs.round(DECIMALS + 2), k)
    return rows, np.exp(logs)


def _log_product(cosines: Floats, positives: int) -> Floats:
    """The log of Π s(positive) / (Π s(negative) + 1e-6), s = (1 + cos) / 2, given a line of cosines for each term."""
    logs = np.log(np.maximum((1 + cosines) / 2, np.finfo(cosines.dtype).tiny))
    toward = logs[:positives].sum(axis=0, dtype=np.float64)
    away = logs[positives:].sum(axis=0, dtype=np.float64)
    return toward - np.log(np.exp(away) + 1e-6)  # a product that underflows is nothing beside 1e-6
