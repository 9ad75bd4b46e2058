"""The corpus's second opinion on each word: jargon, codes and names that the teacher misreads get their meaning here.

A linear map takes the corpus's vector for a word to a place in the teacher's space. For a word that
the teacher knows, its own vector lies near that place. One word's evidence is weak if the word is
rare, but misread words look alike to the teacher, so their evidence is pooled.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints, Mask
from trainer.refining.teacher.algebra import centred, directions

RELIABLE_COUNT = 100
"""From here on, a word's vector from the corpus is as reliable as it gets."""
POOLED_EVIDENCE = 15
"""The weight of what is known about like words, against a word's own expected closeness, squared."""
EVEN_ODDS = 0.26
"""A word with this share of the expected closeness is taken half from the teacher, and half from the corpus."""
SOFTNESS = 0.05
RIDGE = 10
UPPER_QUARTILE = 0.67
"""How far a standard normal's upper quartile lies above its mean."""


class Opinion(NamedTuple):
    """For each word, where the corpus would put it in the teacher's space, and how far to prefer that: 0 to 1."""

    places: Floats
    doubt: Floats


def second_opinion(teacher: Floats, own: Floats, counts: Ints, known: Mask) -> Opinion:
    """Both matrices have unit rows, with the most frequent word first."""
    weights = (np.minimum(counts, RELIABLE_COUNT) * known).astype(np.float32)
    weights /= weights.mean()
    teacher = centred(teacher, weights)
    own = centred(own, weights)

    weighted = own * weights[:, None]
    inverse = np.linalg.inv(weighted.T @ own + np.eye(own.shape[1], dtype=np.float32))
    mapping = inverse @ (weighted.T @ teacher)
    predicted = own @ mapping
    predicted -= np.vecdot(own @ inverse, weighted)[:, None] * teacher  # the direction of a fit without the word

    doubt = np.ones(len(counts), np.float32)
    rows = slice(None) if known.all() else known  # a mask would copy both matrices
    doubt[rows] = _doubt(teacher[rows], predicted[rows])
    return Opinion(directions(own @ _nearly_a_rotation(mapping)), doubt)


def _doubt(teacher: Floats, predicted: Floats) -> Floats:
    covariance = teacher.T @ teacher / len(teacher)
    by_chance = np.sqrt(np.maximum(np.vecdot(predicted @ covariance, predicted), 1e-30))
    closeness = np.vecdot(predicted, teacher) / by_chance
    expected = _expected(closeness)

    pooled = _share_among_like_words(teacher, closeness, expected)
    share = (expected * closeness + POOLED_EVIDENCE * pooled) / (expected**2 + POOLED_EVIDENCE)
    return (1 + np.tanh((EVEN_ODDS - share) / (2 * SOFTNESS))) / 2


def _expected(closeness: Floats) -> Floats:
    """The closeness of a known word of each rank. It is read off the upper quartile, which misread words miss."""
    size = len(closeness)
    edges = np.unique([0, *np.geomspace(min(50, size), size, 12).round().astype(int)])
    typical = [np.percentile(closeness[start:stop], 75) - UPPER_QUARTILE for start, stop in pairwise(edges)]
    middles = (edges[1:] + edges[:-1]) / 2
    return np.maximum(np.interp(np.arange(size), middles, typical), 0.1).astype(np.float32)


def _share_among_like_words(teacher: Floats, closeness: Floats, expected: Floats) -> Floats:
    """closeness / expected, as a ridge regression predicts it from the teacher's vector. Without evidence it is 1."""
    features = np.pad(teacher, ((0, 0), (0, 1)), constant_values=1)
    features *= expected[:, None]
    gram = features.T @ features + RIDGE * np.eye(features.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(gram, features.T @ (closeness - expected))
    return 1 + features @ slopes / expected


def _nearly_a_rotation(mapping: Floats) -> Floats:
    """A regression mutes what it cannot predict. This keeps most of the corpus's own cosines between misread words."""
    left, values, right = np.linalg.svd(mapping, full_matrices=False)
    return left * values**0.3 @ right
