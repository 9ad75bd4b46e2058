"""Signs that one query's results may be incomplete, for what no calibration could foresee: copies and clumps."""

import math

from firth.arrays import Floats

TIE = 1e-6
"""Float32 cannot be trusted to order cosines that are closer than this."""
TAIL = 32
"""How many of the last candidates show how far the index errs."""
CAUTION = 1.7
"""How far the results must lead those candidates. It is set so that few ordinary queries are tried again."""


def is_crowded(scores: Floats, k: int) -> bool:
    """Whether every spare row ties with the k-th, so that an earlier row that also ties may have been left out."""
    return scores.item(-1) > scores.item(k - 1) - TIE


def leads_clearly(scores: Floats, k: int, candidates: Floats) -> bool:
    """Whether the results are so far ahead of the last candidates that few rows beyond those could be better.

    The index scores its last candidates about alike, so the spread of their true cosines is its error.
    Even an index that told nothing would leave the k-th of n candidates ahead by chance, by a number of
    standard deviations that grows as √ln(n / k). With hardly any spread, the last candidates are copies
    of one vector, which crowd out other rows.
    """
    gaps = scores.item(k - 1) - candidates[-TAIL:]
    lead = sum(gaps.tolist()) / TAIL
    variance = float(gaps.dot(gaps)) / TAIL - lead * lead
    chance = CAUTION * math.log(len(candidates) / k)
    return lead > TIE and chance * variance < lead * lead < 100**2 * variance
