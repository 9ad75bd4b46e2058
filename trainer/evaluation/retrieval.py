"""How well a collection, or a model's text vectors, find documents. The measures are those of trec_eval."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Floats, Ints, nonzero, spans
from firth.collection import Artifact, Collection
from firth.errors import InvalidInput, listed
from firth.model import Model
from firth.search.lexical import saturation
from firth.text.pooling import inverse_frequency
from firth.text.tokenizer import Tokenizer
from trainer.evaluation.judgements import Judgements
from trainer.evaluation.tasks import Attempt

log = logging.getLogger("firth")

DEPTH = 1000
"""How many results of a query are scored."""
B = 0.75
NEEDS_DOCUMENTS = "To score a model's search, give both --search QUERIES QRELS and --documents CORPUS."


class Measures(NamedTuple):
    """For one query, or the means over many."""

    ndcg_at_10: float
    map: float
    recall_at_100: float


@dataclass(frozen=True)
class Questions:
    """The queries that have a relevant document, with the grade of each such document's id."""

    texts: list[str]
    grades: list[dict[str, float]]

    @classmethod
    def of(cls, queries: dict[str, str], judged: Judgements) -> Self:
        """Queries without a relevant document are left out, as are judgements without a query."""
        relevant = {id: {doc: grade for doc, grade in grades.items() if grade > 0} for id, grades in judged.items()}
        ids = [id for id, grades in relevant.items() if grades and id in queries]
        if not ids:
            raise InvalidInput(
                f"No query has a relevant document. The queries' ids start {listed(list(queries), 3)}; "
                f"those of the judgements start {listed(list(judged), 3)}."
            )
        unknown = [id for id in judged if id not in queries]
        if unknown:
            log.warning("Leaving out judged queries that have no text: %s.", listed(unknown))
        return cls([queries[id] for id in ids], [relevant[id] for id in ids])

    def check(self, ids: Iterable[str]) -> None:
        """Say if relevant documents are not among these, since no search can find them."""
        wanted = {id for grades in self.grades for id in grades}
        missing = sorted(wanted.difference(ids))
        if len(missing) == len(wanted):
            raise InvalidInput(f"No document has a judged id, such as {listed(missing, 3)}. Choose the ids with --id.")
        if missing:
            log.warning("%s relevant documents are missing, such as %s.", f"{len(missing):,}", listed(missing, 3))

    def measure(self, rankings: Iterable[Sequence[str]]) -> Measures:
        """The means, given each query's results as ids, best first."""
        each = [measures(ranking, grades) for ranking, grades in zip(rankings, self.grades, strict=True)]
        return Measures(*np.mean(each, axis=0).tolist())


def measures(ranking: Sequence[str], grades: dict[str, float]) -> Measures:
    """One query's, from the positive grades of its relevant documents."""
    gains = np.array([grades.get(id, 0) for id in ranking[:DEPTH]])
    ideal = np.sort(list(grades.values()))[::-1]
    ranks = np.flatnonzero(gains) + 1
    precisions = np.arange(1, len(ranks) + 1) / ranks
    return Measures(
        ndcg_at_10=_discounted(gains[:10]) / _discounted(ideal[:10]),
        map=precisions.sum() / len(grades),
        recall_at_100=np.count_nonzero(ranks <= 100) / len(grades),
    )


def _discounted(gains: Floats) -> float:
    return float(np.sum(gains / np.log2(np.arange(len(gains)) + 2)))


class Retrieval:
    """A test collection. Every query counts: one that a model has no word of finds nothing, and scores 0."""

    def __init__(self, questions: Questions, documents: dict[str, str]) -> None:
        if documents:
            questions.check(documents)
        self._questions = questions
        self._ids = list(documents)
        self._texts = list(documents.values())

    def attempt(self, searcher: Artifact) -> Attempt:
        """A collection searches as it is served, in each mode. A model ranks by the cosine of `embed`, exactly.

        The plain BM25 baseline needs the texts, which a collection does not keep.
        """
        others: dict[str, Measures] = {}
        if isinstance(searcher, Collection):
            self._questions.check(searcher.ids)
            own = self._of_mode(searcher, "hybrid")
            others |= {mode: self._of_mode(searcher, mode) for mode in ("vector", "lexical")}
        elif self._texts:
            own = self._measure(_cosines(searcher, self._questions.texts, self._texts))
        else:
            raise InvalidInput(NEEDS_DOCUMENTS)
        if self._texts:
            others["bm25"] = self._baseline
        details = own._asdict()
        for other, measured in others.items():
            details |= {f"{other}_{name}": value for name, value in measured._asdict().items()}
        record = {"score": details.pop("ndcg_at_10"), "details": details}
        return Attempt(np.ones(len(self._questions.texts), bool), lambda _among: record)

    def _of_mode(self, collection: Collection, mode: str) -> Measures:
        found = (collection.search(text, DEPTH, mode=mode) for text in self._questions.texts)
        return self._questions.measure([hit.id for hit in hits] for hits in found)

    @cached_property
    def _baseline(self) -> Measures:
        return self._measure(bm25(self._questions.texts, self._texts))

    def _measure(self, scores: Iterable[Floats]) -> Measures:
        return self._questions.measure([self._ids[row] for row in _best(each).tolist()] for each in scores)


def _best(scores: Floats) -> Ints:
    """The first rows by score, without those at minus infinity. A tie goes to the earlier one."""
    least = np.partition(scores, -DEPTH)[-DEPTH] if len(scores) > DEPTH else -np.inf
    rows = np.flatnonzero((scores >= least) & (scores > -np.inf))
    return rows[np.argsort(-scores[rows], kind="stable")][:DEPTH]


def _cosines(model: Model, queries: list[str], texts: list[str]) -> Iterator[Floats]:
    documents = np.concatenate([model.embed(texts[span]) for span in spans(len(texts), 10_000)])
    is_usable = nonzero(documents)
    for span in spans(len(queries), 32):
        vectors = model.embed(queries[span])
        yield from np.where(np.outer(nonzero(vectors), is_usable), vectors @ documents.T, -np.inf)


def bm25(queries: list[str], texts: list[str]) -> Iterator[Floats]:
    """Each query's score for each text, by plain BM25 on words: no stemming, and no stop words."""
    words_of = Tokenizer()
    postings: dict[str, list[tuple[int, int]]] = {word: [] for query in queries for word in words_of(query)}
    sizes = np.zeros(len(texts))
    for row, text in enumerate(texts):
        counts = Counter(words_of(text))
        sizes[row] = counts.total()
        for word in counts.keys() & postings.keys():
            postings[word].append((row, counts[word]))
    arrays = {word: np.array(found, int).reshape(-1, 2).T for word, found in postings.items()}
    sizes /= max(sizes.mean(), 1e-9)

    for query in queries:
        scores = np.zeros(len(texts))
        for word in words_of(query):
            rows, repeats = arrays[word]
            scores[rows] += inverse_frequency(np.array(len(rows)), len(texts)) * saturation(repeats, sizes[rows], B)
        yield np.where(scores > 0, scores, -np.inf)
