"""Give new words vectors from their contexts: "à la carte" embeddings (Khodak et al. 2018)."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from firth.arrays import Floats, Ints, Mask
from trainer.corpus.cooccurrence import count_windows
from trainer.corpus.encoded import EncodedCorpus
from trainer.runtime.scratch import discard
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")

WINDOW = 5
LEAST_COUNT = 5
RIDGE = 1e-3


def place(corpus: EncodedCorpus, importance: Floats, new: Mask, matrices: Sequence[Floats], work: Workspace) -> Mask:
    """Fill the `new` rows of each matrix, and return which of them had no known word near them.

    A linear map from a word's mean context to its own row is fitted on known words of the corpus: the anchors.
    """
    anchors = _choose_anchors(corpus.counts, new, dimensions=matrices[0].shape[1])
    words = np.concatenate([anchors, np.flatnonzero(new)])
    means, total_weights = _mean_contexts(corpus, words, importance * ~new, matrices, work)
    for mean, matrix in zip(means, matrices, strict=True):
        of_anchors, of_new_words = np.split(mean, [len(anchors)])
        if len(anchors):
            matrix[new] = of_new_words @ _linear_map(of_anchors, matrix[anchors], corpus.counts[anchors])
        else:
            matrix[new] = of_new_words
    unplaced = np.zeros_like(new)
    unplaced[new] = total_weights[len(anchors) :] == 0
    return unplaced


def _choose_anchors(counts: Ints, new: Mask, dimensions: int) -> Ints:
    """Known words that the text uses often enough, or none if there are too few to fit a map."""
    anchors = np.flatnonzero(~new & (counts >= LEAST_COUNT))
    if len(anchors) < 3 * dimensions:
        log.warning("There is too little text to fit a map, so new words are placed at their mean context.")
        return anchors[:0]
    most = max(30 * dimensions, 6000)
    if len(anchors) <= most:
        return anchors
    first = len(anchors) // 50  # the commonest are slow to count, and unlike new words
    last = len(anchors) / 2 + most / 2 - 1
    return anchors[np.linspace(first, last, most).astype(int)]


def _mean_contexts(
    corpus: EncodedCorpus, words: Ints, importance: Floats, matrices: Sequence[Floats], work: Workspace
) -> tuple[list[Floats], Floats]:
    """In each matrix, the weighted mean of the rows near each of `words`; and each word's total weight."""
    size = len(importance)
    means = [np.zeros((len(words), matrix.shape[1]), np.float32) for matrix in matrices]
    total_weights = np.zeros(len(words), np.float32)
    flat = np.ones(WINDOW)
    shards = count_windows(corpus, work, before=flat, after=flat, words=words, multiple=work.cores)

    def average(number: int) -> None:
        counts = shards[number].load()
        rows = slice(number, None, len(shards))
        values = counts.values * importance.take(counts.columns)
        weights = sparse.csr_array((values, counts.columns, counts.ends), (counts.row_count, size))
        total_weights[rows] = weights.sum(axis=1)
        for mean, matrix in zip(means, matrices, strict=True):
            mean[rows] = weights @ matrix / np.maximum(total_weights[rows], 1e-30)[:, None]
        discard(shards[number].rows)

    list(work.map("Placing new words", average, range(len(shards)), local=True))
    return means, total_weights


def _linear_map(contexts: Floats, vectors: Floats, counts: Ints) -> Floats:
    """Ridge regression, trusting a mean context by the log of its count."""
    weighted = contexts.T * np.log(counts)
    gram = weighted @ contexts
    ridge = RIDGE * np.median(np.linalg.eigvalsh(gram)) + 1e-9 * np.trace(gram) + 1e-30
    return np.linalg.solve(gram + ridge * np.eye(len(gram)), weighted @ vectors)
