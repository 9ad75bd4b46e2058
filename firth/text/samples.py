"""Made-up queries of every kind that a table is asked, for calibrating its index."""

from collections.abc import Iterator

import numpy as np

from firth.arrays import Floats, unit
from firth.search.calibration import Sample
from firth.search.matrix import Matrix
from firth.search.table import ANALOGY, PASSAGE, TEXT, VECTOR, Keys, Table

QUERIES = 320
HUGE = 200_000_000
"""Past this many numbers, half as many queries are made."""


def word_samples(table: Table[Keys]) -> Iterator[Sample]:
    """Words of each band; then sums of words, which may lie close to any one; then any direction at all."""
    draw = _Draws(table.matrix)
    for name, rows in table.bands.items():
        yield Sample(name, draw.spread_over(rows), sources=1, is_typical=True)
    yield Sample(ANALOGY, unit(draw.words() + draw.words() - draw.words()), sources=3, covers_earlier=True)
    yield Sample(TEXT, draw.texts(), sources=3, covers_earlier=True)
    yield Sample(VECTOR, draw.directions(), sources=3, covers_earlier=True)
    yield Sample(VECTOR, -draw.words(), sources=3, covers_earlier=True)


def passage_samples(passages: Table[Keys], words: Table[Keys]) -> Iterator[Sample]:
    """Passages, which a query is like once feedback has moved it; then queries of one word or of several."""
    yield Sample(PASSAGE, _Draws(passages.matrix).anywhere(), sources=1)
    draw = _Draws(words.matrix)
    yield Sample(TEXT, np.concatenate([draw.words()[::2], draw.texts()[::2]]), sources=0, covers_earlier=True)


class _Draws:
    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._usable = np.flatnonzero(matrix.lengths)
        self._count = QUERIES if matrix.vectors.size <= HUGE else QUERIES // 2
        self._random = np.random.default_rng(1)

    def spread_over(self, rows: range) -> Floats:
        """More from the start of the range, where neighbours are harder to find."""
        shares = np.linspace(0, 1, self._count, endpoint=False) ** 1.5
        return self._near(rows.start + len(rows) * shares)

    def anywhere(self) -> Floats:
        return self._near(len(self._matrix) * self._random.random(self._count))

    def words(self) -> Floats:
        """Half from the most frequent eighth of the words, and the rest from all the others."""
        return self._near(len(self._matrix) * self._random.random(self._count) ** 3)

    def texts(self) -> Floats:
        """Sums of 2 to 32 words."""
        sizes = 2 ** self._random.uniform(1, 5, (self._count, 1))
        return unit(np.sum([self.words() * (place < sizes) for place in range(32)], axis=0))

    def directions(self) -> Floats:
        return unit(self._random.normal(size=(self._count, self._matrix.vectors.shape[1])))

    def _near(self, places: Floats) -> Floats:
        nearest = np.minimum(np.searchsorted(self._usable, places.astype(int)), len(self._usable) - 1)
        return unit(self._matrix.vectors[self._usable[nearest]])
