"""Roughly how long the steps of a search take on one core: in seconds, unless a function says otherwise."""

from typing import Protocol

from firth.arrays import Floats
from firth.search.faiss_index import Effort

PER_CALL = 60e-6
PER_QUERY = 15e-6
PER_RESULT = 1e-6
PER_RANKED_NUMBER = 3e-9
PER_CODED_NUMBER = 0.02e-9
PER_CANDIDATE = 0.1e-6
PER_CANDIDATE_NUMBER = 1.5e-9
PER_READ_NUMBER = 0.3e-9
PER_MULTIPLIED_NUMBER = 0.025e-9
PER_SCORED_ROW = 1.5e-9
PER_LOGARITHM = 4e-9


class Rows(Protocol):
    """The vectors that are searched."""

    @property
    def vectors(self) -> Floats: ...

    def __len__(self) -> int: ...


def of_a_candidate(matrix: Rows) -> int:
    """Finding and scoring one of an index's candidates, as so many rows of a scan."""
    return 6 + min(3000 // matrix.vectors.shape[1], 30)


def of_ranking(matrix: Rows, queries: int, k: int) -> float:
    """Ordering the results, and handing them over."""
    result = PER_RESULT + matrix.vectors.shape[1] * PER_RANKED_NUMBER
    return PER_CALL + queries * (PER_QUERY + min(k, len(matrix)) * result)


def of_scanning(matrix: Rows, queries: int) -> float:
    """Scoring every row."""
    reading = (1 + queries / 32) * matrix.vectors.size * PER_READ_NUMBER
    return reading + queries * (matrix.vectors.size * PER_MULTIPLIED_NUMBER + len(matrix) * PER_SCORED_ROW)


def of_multiplying(matrix: Rows, terms: int) -> float:
    """Scoring every row by 3CosMul."""
    return of_scanning(matrix, terms) + (terms + 8) * len(matrix) * PER_LOGARITHM


def of_probing(matrix: Rows, effort: Effort, share: float) -> float:
    """Reading a share of the index for one query, and scoring its candidates."""
    scoring = effort.candidates * (PER_CANDIDATE + matrix.vectors.shape[1] * PER_CANDIDATE_NUMBER)
    return share * matrix.vectors.size * PER_CODED_NUMBER + scoring
