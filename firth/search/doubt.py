"""Signs that one query's results may be incomplete, for what no calibration could foresee: copies and clumps."""

import math

from firth.arrays import Floats
from firth.search.shortlist import TIE

TAIL = 32
"""How many of the last candidates show how far the index errs."""
CAUTION = 1.7
"""How far the results must lead those candidates. It is set so that few ordinary queries are tried again."""


def leads_clearly(scores: Floats, k: int, candidates: Floats) -> bool:
    """Whether k results are so far ahead of the last candidates that few rows beyond those could be better.

    The index scores its last candidates about alike, so the spread of their true cosines is its error.
    Even an index that told nothing would leave the k-th of n candidates ahead by chance, by a number of
    standard deviations that grows as √ln(n / k). With hardly any spread, the last candidates are copies
    of one vector, which crowd out other rows.
    """
    if len(scores) < k:
        return False
    tail = candidates[-TAIL:].tolist()
    mean = sum(tail) / TAIL
    variance = math.hypot(*tail) ** 2 / TAIL - mean * mean
    lead = scores.item(-1) - mean
    chance = CAUTION * math.log(len(candidates) / k)
    return lead > TIE and chance * variance < lead * lead < 100**2 * variance
