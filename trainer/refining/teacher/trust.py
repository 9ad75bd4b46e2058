"""Does the teacher know this corpus's language at all?

Each frequent word has a nearest word by the teacher. If the teacher knows the language, the corpus
finds the two related as well. Words that are spelt alike do not count, since any teacher can see
that much. How high a score to expect depends on the corpus, so its two halves take the same test.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy import sparse

from firth.arrays import Floats, Ints, Mask
from trainer.refining.teacher.algebra import directions

TESTED_WORDS = 2000
LEAST_COUNT = 5
LEAST_KNOWN = 300
LEAST_TRUST = 0.4
"""With less, a teacher adds more noise than knowledge."""
LEAST_SCORE = 0.2
"""A corpus that predicts itself less well than this is measured against this."""
USELESS = 0.2
SOUND = 0.55
"""Scores, as shares of the corpus's own. An English teacher gets 0.6 to 2 on English, and under 0.35 on Spanish."""


class Verdict(NamedTuple):
    """The teacher's weight, from 0 to 1; and whether it has earned that, or only has the benefit of the doubt."""

    trust: float
    is_confirmed: bool


def judge(
    words: list[str], counts: Ints, known: Mask, teacher: Floats, own: Floats, passages: sparse.csr_array
) -> Verdict:
    """Where the evidence is thin, a teacher is trusted on words, and not on ids."""
    are_ids = 2 * sum(map(_has_digit, words[:TESTED_WORDS])) > len(words[:TESTED_WORDS])
    usable = np.flatnonzero(known & (counts >= LEAST_COUNT))[: 2 * TESTED_WORDS].tolist()
    rows = [row for row in usable if are_ids or not _has_digit(words[row])]  # numbers are alike in every language
    rows = rows[:TESTED_WORDS]
    if len(rows) < 3:
        return Verdict(0 if are_ids else 1, is_confirmed=False)

    allowed = ~_spelt_alike([words[row] for row in rows])
    teacher_score = _agreement(_cosines(teacher[rows]), _cosines(own[rows]), allowed)
    corpus_score = _agreement(*_halves(passages[:, rows]), allowed)
    two_standard_errors = 2 / np.sqrt(3 * len(rows))
    is_confirmed = teacher_score - two_standard_errors > USELESS * max(corpus_score, LEAST_SCORE)
    if not is_confirmed and (are_ids or _is_a_few_pages(counts)):
        return Verdict(0 if are_ids else 1, is_confirmed=False)

    shortfall = (corpus_score - teacher_score - two_standard_errors) / max(corpus_score, LEAST_SCORE)
    trust = float((1 - shortfall - USELESS) / (SOUND - USELESS))
    return Verdict(min(trust, 1) if trust >= LEAST_TRUST else 0, is_confirmed)


def knows_enough(known: Mask) -> bool:
    """Whether the words that a teacher knows are enough to show where the others belong among them."""
    return bool(known.sum() >= min(len(known) * 0.8, LEAST_KNOWN))


def _is_a_few_pages(counts: Ints) -> bool:
    """So little prose cannot overrule anyone. As many tokens of a few words may know a lot."""
    return bool(counts.sum() < 20_000 and np.median(counts) < LEAST_COUNT)


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _spelt_alike(words: list[str]) -> Mask:
    """Which pairs share three letters in a row, other than a part that most words have, such as `SKU-`."""
    trigrams = [{f" {word} "[at : at + 3] for at in range(len(word))} for word in words]
    having = Counter(trigram for each in trigrams for trigram in each)
    numbers = {trigram: at for at, trigram in enumerate(having)}
    cells = [
        (row, numbers[part]) for row, each in enumerate(trigrams) for part in each if having[part] < len(words) / 3
    ]
    places = np.array(cells, int).reshape(-1, 2).T
    matrix = sparse.csr_array((np.ones(len(cells), np.float32), places), (len(words), len(numbers)))
    return (matrix @ matrix.T).toarray().astype(bool) | np.eye(len(words), dtype=bool)


def _cosines(rows: Floats) -> Floats:
    units = directions(rows - rows.mean(axis=0))
    return units @ units.T


def _halves(passages: sparse.csr_array) -> tuple[Floats, Floats]:
    """How much more often than by chance each two words share a passage, in alternate eighths of the corpus."""
    count = passages.shape[0]
    is_odd = np.arange(count) * 8 // count % 2 == 1
    return _surprise(passages[is_odd].sign()), _surprise(passages[~is_odd].sign())


def _surprise(presence: sparse.csr_array) -> Floats:
    together = (presence.T @ presence).toarray()
    np.fill_diagonal(together, 0)
    totals = together.sum(axis=0)
    expected = np.outer(totals, totals / max(totals.sum(), 1))
    return (together - expected) / np.sqrt(expected + 1)


def _agreement(proposer: Floats, judge: Floats, allowed: Mask) -> float:
    """1 if the judge too ranks first each word's nearest by the proposer; 0 if it ranks them as any others."""
    nearest = np.where(allowed, proposer, -np.inf).argmax(axis=1, keepdims=True)
    wins = np.sign(np.take_along_axis(judge, nearest, axis=1) - judge) * allowed
    return float(np.mean(wins.sum(axis=1) / np.maximum(allowed.sum(axis=1), 1)))
