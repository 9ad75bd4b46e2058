"""Score one model, or several on the questions that they all cover."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import numpy as np

from firth import checks
from firth.collection import Artifact, Collection
from firth.errors import InvalidInput, listed
from firth.io.files import File
from firth.io.locations import Location, public_name
from firth.manifest import Record
from firth.model import Model
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.documents import texts_by_id
from trainer.evaluation import files, tasks
from trainer.evaluation.files import Form
from trainer.evaluation.judgements import judgements
from trainer.evaluation.retrieval import NEEDS_DOCUMENTS, Questions, Retrieval


@dataclass(frozen=True)
class Score:
    """How one model did on one file."""

    model: str | None
    version: int | None
    task: str
    file: str
    score: float | None
    covered: int
    """The questions that were scored: those that every compared model covers."""
    total: int
    own_covered: int
    """The questions that this model covers."""
    sections: list[Record] = field(default_factory=list)
    details: Record = field(default_factory=dict)

    def record(self) -> Record:
        """As a manifest holds it."""
        return {key: value for key, value in asdict(self).items() if key not in ("model", "version")}


@dataclass(frozen=True)
class Test:
    """A file that has been read and checked, ready to try on models."""

    task: str
    path: Location
    attempt: Callable[[Any], tasks.Attempt]

    def run(self, models: Sequence[Artifact]) -> list[Score]:
        """Each model's score on the questions that they all cover."""
        if self.task != "search":
            _models(models)
        attempts = [self.attempt(model) for model in models]
        shared = np.all([attempt.covered for attempt in attempts], axis=0)
        return [
            Score(
                model=model.name,
                version=model.version,
                task=self.task,
                file=File.at(self.path).basename,
                covered=int(shared.sum()),
                total=len(shared),
                own_covered=int(attempt.covered.sum()),
                **attempt.score(shared),
            )
            for model, attempt in zip(models, attempts, strict=True)
        ]


def evaluate(
    models: Artifact | Sequence[Artifact],
    *,
    analogy: Paths = (),
    similarity: Paths = (),
    related: Paths = (),
    baskets: Corpus | Paths = (),
    classification: tuple[Location, Location] | None = None,
    search: tuple[Location, Location] | None = None,
    documents: Corpus | Paths | None = None,
    id: str | None = None,
    top: int | None = None,
    guess: bool = False,
    encoding: str = "utf-8",
    columns: str | Sequence[str | int] | None = None,
) -> list[Score]:
    """A score for each file and model. `top` limits analogies to frequent words; `guess` applies to similarity.

        for score in trainer.evaluate([old, new], analogy="questions-words.txt", top=30_000):
            print(score.model, score.score, score.covered)

    Several models are scored on the questions that they all cover. `columns` picks the files' columns
    by name or number, as a list or as "word1,word2,mean". `search` is a file of queries and one of
    judgements; they are about `documents`, whose ids are in the field `id`. A collection has its own.
    Files of `baskets` are read as the first model's corpus was; a `Corpus` says itself how it is read.
    """
    form = Form.of(encoding, columns)
    if top is not None and top < 1:
        raise InvalidInput(f"--top must be at least 1, not {top}.")
    tests = [_analogy(path, form, top) for path in _each(analogy)]
    tests += [_similarity(path, form, guess) for path in _each(similarity)]
    tests += [_related(path, form) for path in _each(related)]
    compared = [models] if isinstance(models, Artifact) else models
    tests += [_baskets(each, compared, form) for each in ([baskets] if isinstance(baskets, Corpus) else _each(baskets))]
    if classification:
        tests.append(_classification(*classification, form))
    if search or documents or id:
        tests.append(_search(search, documents, id, form))
    if not tests:
        raise InvalidInput(
            "Name a file with --analogy, --similarity, --related, --baskets, --classification or --search."
        )
    return [score for test in tests for score in test.run(compared)]


def read_test(path: Location, form: Form) -> Test:
    """The test that a file's rows fit: four words, two words and a rating, or two words."""
    readers = {
        "analogy": lambda: _analogy(path, form, top=None),
        "similarity": lambda: _similarity(path, form, guess=False),
        "related": lambda: _related(path, form),
    }
    return readers[files.likely_task(path, form)]()


def _models(artifacts: Sequence[Artifact]) -> list[Model]:
    """The artifacts, none of which may be a collection."""
    for artifact in artifacts:
        if isinstance(artifact, Collection):
            artifact.manifest.expect(Model.kind)
    return [artifact for artifact in artifacts if isinstance(artifact, Model)]


def _each(paths: Paths) -> Sequence[Location]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def _analogy(path: Location, form: Form, top: int | None) -> Test:
    return Test("analogy", path, partial(tasks.analogy, sections=files.analogies(path, form), top=top))


def _similarity(path: Location, form: Form, guess: bool) -> Test:
    return Test("similarity", path, partial(tasks.similarity, pairs=files.rated_pairs(path, form), guess=guess))


def _related(path: Location, form: Form) -> Test:
    return Test("related", path, partial(tasks.related, pairs=files.related_pairs(path, form)))


def _baskets(given: Corpus | Location, artifacts: Sequence[Artifact], form: Form) -> Test:
    from trainer.evaluation.baskets import Baskets, as_trained  # which loads Numba

    models = _models(artifacts)
    corpus = given if isinstance(given, Corpus) else as_trained(given, models[0], form.encoding)
    return Test("baskets", corpus.paths[0] if corpus.paths else "texts", Baskets.read(corpus, models).attempt)


def _classification(train_path: Location, test_path: Location, form: Form) -> Test:
    train = files.labelled_texts(train_path, form)
    test = files.labelled_texts(test_path, form)
    if not {label for label, _ in train} & {label for label, _ in test}:
        first, second = (listed(sorted({repr(label[:30]) for label, _ in rows}), 5) for rows in (train, test))
        raise InvalidInput(
            f"{public_name(train_path)} and {public_name(test_path)} share no label: the first has {first}, "
            f"and the second {second}. Spell them alike, or pick the label and the text with --columns."
        )
    return Test("classification", test_path, partial(tasks.classification, train=train, test=test))


def _search(
    search: tuple[Location, Location] | None, documents: Corpus | Paths | None, id: str | None, form: Form
) -> Test:
    if not search:
        raise InvalidInput(NEEDS_DOCUMENTS)
    if len(_each(search)) != 2:
        raise checks.refusal("search", "two files: the queries and the judgements", search)
    queries_path, judgements_path = search
    queries = texts_by_id(Corpus(queries_path, encoding=form.encoding))
    questions = Questions.of(queries, judgements(judgements_path, form))
    if not documents:
        return Test("search", judgements_path, Retrieval(questions, {}).attempt)
    corpus = documents if isinstance(documents, Corpus) else Corpus(documents, encoding=form.encoding)
    return Test("search", judgements_path, Retrieval(questions, texts_by_id(corpus, id)).attempt)
