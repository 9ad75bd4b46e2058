"""What a search will cost, known before it runs."""

from typing import Literal

from firth import checks
from firth.search.faiss_index import Effort
from firth.search.table import ANALOGY, TEXT, VECTOR, Searcher

Kind = Literal["word", "analogy", "text", "vector", "product"]
CALIBRATED_AS = {"word": "frequent", "analogy": ANALOGY, "text": TEXT, "vector": VECTOR}

# Seconds on one core.
CALL = 60e-6
QUERY = 15e-6
RESULT = 1e-6
RANKED_VALUE = 3e-9
CODED_VALUE = 0.02e-9
CANDIDATE = 0.1e-6
CANDIDATE_VALUE = 1.5e-9
READ_VALUE = 0.3e-9
MULTIPLIED_VALUE = 0.025e-9
SCORED_ROW = 1.5e-9
LOGARITHM = 4e-9


def analogy_kind(positives: int, negatives: int) -> Kind:
    """The kind of search that the `add` method makes of so many positive and negative words."""
    if not negatives:
        return "text"
    return "analogy" if (positives, negatives) == (2, 1) else "vector"


def seconds(searcher: Searcher, kind: Kind, queries: int, k: int, exact: bool, filtered: bool) -> float:
    """See `Model.search_seconds`."""
    size, dimensions = searcher.vectors.shape
    k = min(k, size)
    results = QUERY + k * (RESULT + dimensions * RANKED_VALUE)
    if kind == "product":
        return CALL + results + _scanning(searcher, queries) + (queries + 8) * size * LOGARITHM
    if kind not in CALIBRATED_AS:
        raise checks.refusal("kind", f"one of {', '.join(CALIBRATED_AS)}, product", kind)
    effort = None if exact else searcher.effort(CALIBRATED_AS[kind], k, filtered)
    finding = queries * _probing(searcher, effort, filtered) if effort else _scanning(searcher, queries)
    return CALL + queries * results + finding


def _scanning(searcher: Searcher, queries: int) -> float:
    vectors = searcher.vectors
    passes = 1 + queries / 32
    return passes * vectors.size * READ_VALUE + queries * (vectors.size * MULTIPLIED_VALUE + len(vectors) * SCORED_ROW)


def _probing(searcher: Searcher, effort: Effort, filtered: bool) -> float:
    lists = searcher.index.lists if searcher.index else 0
    share = min(effort.probes / lists, 1) if lists and not filtered else 1
    ranking = effort.candidates * (CANDIDATE + searcher.vectors.shape[1] * CANDIDATE_VALUE)
    return share * searcher.vectors.size * CODED_VALUE + ranking
