"""Give new words vectors from their contexts: "à la carte" embeddings (Khodak et al. 2018)."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from firth.arrays import Floats, Mask
from trainer.corpus.cooccurrence import count_windows
from trainer.corpus.stream import Encoded
from trainer.runtime.scratch import discard
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")

WINDOW, LEAST_COUNT, RIDGE = 5, 5, 1e-3


def place(corpus: Encoded, importance: Floats, new: Mask, matrices: Sequence[Floats], work: Workspace) -> Mask:
    """Fill the `new` rows of each matrix, and return which of them had no known word near them.

    A linear map from a word's mean context to its own row is fitted on known words of the corpus.
    """
    size = matrices[0].shape[1]
    anchors = np.flatnonzero(~new & (corpus.counts >= LEAST_COUNT))
    if len(anchors) < 3 * size:
        log.warning("There is too little text to fit a map, so new words are placed at their mean context.")
        anchors = anchors[:0]
    elif len(anchors) > (most := max(30 * size, 6000)):  # the commonest are slow to count, and unlike new words
        anchors = anchors[np.linspace(len(anchors) // 50, len(anchors) / 2 + most / 2 - 1, most).astype(int)]
    words = np.concatenate([anchors, np.flatnonzero(new)])
    importance = importance * ~new

    means, mass = np.zeros((len(matrices), len(words), size), np.float32), np.zeros(len(words), np.float32)
    shards = count_windows(corpus, work, np.ones(WINDOW), np.ones(WINDOW), words, work.cores)

    def average(at: int) -> None:
        (ends, columns, counts), rows = shards[at].load(), slice(at, None, len(shards))
        weights = sparse.csr_array((counts * importance.take(columns), columns, ends), (len(ends) - 1, len(new)))
        mass[rows] = weights.sum(axis=1)
        for mean, matrix in zip(means, matrices, strict=True):
            mean[rows] = weights @ matrix / np.maximum(mass[rows], 1e-30)[:, None]
        discard(shards[at].saved)

    list(work.map("Placing new words", average, range(len(shards)), local=True))
    for mean, matrix in zip(means, matrices, strict=True):
        known, wanted = mean[: len(anchors)], mean[len(anchors) :]
        matrix[new] = wanted @ _linear_map(known, matrix[anchors], corpus.counts[anchors]) if len(anchors) else wanted
    stranded = np.zeros_like(new)
    stranded[new] = mass[len(anchors) :] == 0
    return stranded


def _linear_map(contexts: Floats, vectors: Floats, counts: np.ndarray) -> Floats:
    """Ridge regression, trusting a mean context by the log of its count."""
    weighted = contexts.T * np.log(counts)
    gram = weighted @ contexts
    ridge = RIDGE * np.median(np.linalg.eigvalsh(gram)) + 1e-9 * np.trace(gram) + 1e-30
    return np.linalg.solve(gram + ridge * np.eye(len(gram)), weighted @ vectors)
