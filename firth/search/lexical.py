"""BM25, and `Postings`: the passages that hold each term, with what the term adds to their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from firth.arrays import Floats, Ints, spans

K1 = 1.2
PEAK = 2048
"""The impact that the weightiest term approaches. Impacts are whole numbers, so their sums are exact and quick."""
LANES = 64
IN_CACHE = 1 << 16
"""The postings that are compared at a time."""


def saturation(repeats: Ints, relative_sizes: Floats, b: float) -> Floats:
    """BM25's share of a term's weight, for so many repeats in texts of so many times the mean size."""
    return repeats / (repeats + K1 * (1 - b + b * relative_sizes))


def impact_unit(weights: Floats) -> float:
    """The score that an impact of 1 stands for."""
    return float(weights.max()) / PEAK


@dataclass(frozen=True)
class Postings:
    """Terms are numbered from the commonest. The first few have a whole line of impacts, which is quicker to add."""

    weights: Floats
    """The most that each term can add to a score."""
    common: Ints
    """The impact of each of the first terms on every passage."""
    starts: Ints
    """Any other term t is in rows[starts[t] : starts[t + 1]], with those `impacts`."""
    rows: Ints
    impacts: Ints

    @cached_property
    def unit(self) -> float:
        """The score that an impact of 1 stands for."""
        return impact_unit(self.weights)

    def totals(self, terms: Sequence[int]) -> Ints:
        """The sum of these terms' impacts, for every passage."""
        most = sum(map(self.weights.item, terms)) / self.unit + 2 * len(terms)
        totals: Ints = np.zeros(self.common.shape[1], np.uint16 if most < 1 << 16 else np.uint32)
        for term in terms:
            if term < len(self.common):
                totals += self.common[term]
            else:
                span = slice(self.starts.item(term), self.starts.item(term + 1))
                np.add.at(totals, self.rows[span], self.impacts[span].astype(totals.dtype, copy=False))
        return totals

    def keywords(self, passages: range, count: int) -> list[int]:
        """The terms with the most impact on these passages. This reads every posting."""
        places = np.concatenate([self._places_in(span, passages) for span in spans(len(self.rows) + 1, IN_CACHE)])
        sums = np.bincount(self.starts.searchsorted(places, "right") - 1, self.impacts[places], len(self.weights))
        sums[: len(self.common)] = self.common[:, passages.start : passages.stop].sum(axis=1)
        return leaders(sums.astype(np.int64), count).tolist()

    def _places_in(self, span: slice, passages: range) -> Ints:
        offsets = (self.rows[span] - passages.start).view(np.uint32)  # an earlier row wraps around
        return (offsets < len(passages)).nonzero()[0] + span.start


def leaders(totals: Ints, count: int) -> Ints:
    """The places of the highest totals above 0, best first. A tie goes to the earlier one."""
    width = len(totals) // LANES
    least = 1
    if count < width:  # the best of each of many groups give a floor, with no need to sort them all
        bests = totals[: LANES * width].reshape(LANES, width).max(axis=0)
        least = max(np.partition(bests.astype(np.int64), -count).item(-count), 1)
    places = np.flatnonzero(totals >= least)
    return places[np.argsort(~totals[places], kind="stable")[:count]]
