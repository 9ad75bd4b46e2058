"""From the rows of a text's words to one vector."""

from collections.abc import Iterable

import numpy as np

from firth.arrays import Floats, Ints, unit
from firth.search.faiss_index import widened
from firth.search.matrix import Matrix
from firth.text.vocabulary import Vocabulary

SMOOTHING = 1e-3
LONG_TEXT = 2048
"""From this many words on, a text's repeats are counted first, so that each vector is read once."""
_REPEATS = np.arange(LONG_TEXT, dtype=np.float32).clip(1)
_DAMPING = np.log1p(_REPEATS) / _REPEATS
"""What each occurrence adds, of a word that a text has so many times."""


def importance(counts: Ints | None, size: int) -> Floats:
    """a / (a + p(word)), from Arora et al. (2017). Without counts, p follows the word's rank."""
    shares = 1 / np.arange(1, size + 1) if counts is None or not counts.any() else counts
    return (SMOOTHING / (SMOOTHING + shares / shares.sum(dtype=np.float64))).astype(np.float32)


def inverse_frequency(having: Floats | Ints, documents: int) -> Floats:
    """BM25's idf: log(1 + (N − n + ½) / (n + ½)), for a word in n of N documents."""
    return np.log1p((documents - having + 0.5) / (having + 0.5)).astype(np.float32)


def carried_over(values: Floats, old_words: Vocabulary, words: Iterable[str]) -> Floats:
    """Values for other words. An old word keeps its own, and a new one gets that of its neighbours in rank."""
    found = map(old_words.find, words)
    rows = np.array([-1 if row is None else row for row in found])
    carried = values[rows]
    old = np.flatnonzero(rows >= 0)
    new = np.flatnonzero(rows < 0)
    if len(old) and len(new):
        near = np.clip(np.searchsorted(old, new)[:, None] + np.arange(-10, 10), 0, len(old) - 1)
        carried[new] = np.median(carried[old[near]], axis=1)
    return carried


class Pooler:
    """A weighted sum of a text's words, in one of two ways.

    idf    Σ log(1 + count) · idf · vector, for a model that has `idf`
    sif    Σ count · importance · unit vector. Arora's last step, removing a common direction, would tie
           a text to its batch.
    """

    def __init__(self, matrix: Matrix, counts: Ints | None, idf: Floats | None) -> None:
        self.name = "sif" if idf is None else "idf"
        self._vectors = matrix.vectors
        self._plain = np.divide(1, matrix.lengths, out=np.zeros_like(matrix.lengths), where=matrix.lengths > 1e-38)
        self._weighted = self._plain * importance(counts, len(matrix)) if idf is None else idf

    def pool(self, texts: Iterable[Ints], weighted: bool) -> Floats:
        """A float32 unit vector for each text's rows. Unless `weighted`, it is the mean of their unit vectors."""
        sums = [self._sum(rows, weighted) for rows in texts]
        return unit(np.array(sums).reshape(-1, self._vectors.shape[1])).astype(np.float32)

    def shares(self, rows: Ints, repeats: Ints, weighted: bool = True) -> Floats:
        """What to multiply these words' vectors by, in a text that has each so many times."""
        if not weighted:
            return self._plain.take(rows) * repeats.astype(np.float32)
        return self._weighted.take(rows) * (np.log1p(repeats) if self.name == "idf" else repeats).astype(np.float32)

    def _sum(self, rows: Ints, weighted: bool) -> Floats:
        weights = self._weighted if weighted else self._plain
        damped = weighted and self.name == "idf"
        if len(rows) >= LONG_TEXT:
            rows, repeats = np.unique(rows, return_counts=True)
            shares = self.shares(rows, repeats, weighted)
        elif damped and len(set(rows.tolist())) < len(rows):  # with no repeats, damping would only scale the sum
            rows = np.sort(rows)
            shares = weights.take(rows) * _DAMPING.take(rows.searchsorted(rows, "right") - rows.searchsorted(rows))
        else:
            shares = weights.take(rows)
        return shares @ widened(self._vectors.take(rows, axis=0))
