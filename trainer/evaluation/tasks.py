"""Each task tries one model on every question of a file, and then scores any subset of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from firth.arrays import Floats, Ints, Mask, nonzero
from firth.manifest import Record
from firth.model import Model
from firth.text.tokenizer import fold

HITS = 10
"""A hit is an expected word among this many results."""


@dataclass(frozen=True)
class Attempt:
    """One model's answers to the questions of one file."""

    covered: Mask
    """The questions that the model has the words for."""
    score: Callable[[Mask], Record]
    """The score, and any sections or details, over the given questions."""


def share(right: Mask, among: Mask) -> float | None:
    """The share of the chosen questions that were answered rightly."""
    return float(right[among].mean()) if among.any() else None


def analogy(model: Model, sections: dict[str, list[list[str]]], top: int | None) -> Attempt:
    """3CosAdd, exactly, among the `top` words. Other spellings of a word count as that word."""
    questions = [question for members in sections.values() for question in members]
    words = {word for question in questions for word in question}
    rows = {word: model.find(word) for word in words}
    usable = {word for word, row in rows.items() if row is not None and row < (top or len(model))}
    covered = np.array([usable.issuperset(question) for question in questions])
    right = np.zeros_like(covered)
    right[covered] = _answers_are_right(model, list(compress(questions, covered)), top)
    return Attempt(covered, partial(_analogy_score, sections, right))


def _answers_are_right(model: Model, questions: list[list[str]], top: int | None) -> list[bool]:
    spelling = cache(partial(fold, plain_i=model.tokenizer.plain_i) if model.tokenizer.forgives else str)
    # The nearest three may all be other spellings of the question's own words.
    k = 4 if model.tokenizer.keeps_variants else 1
    answers = model.analogies([question[:3] for question in questions], k, exact=True, top=top)
    right = []
    for question, neighbors in zip(questions, answers, strict=True):
        *given, expected = map(spelling, question)
        candidates = (spelling(word) for word, _ in neighbors or ())
        answer = next((word for word in candidates if word not in given), None)
        right.append(answer == expected)
    return right


def _analogy_score(sections: dict[str, list[list[str]]], right: Mask, among: Mask) -> Record:
    section_of = np.repeat(list(sections), [len(members) for members in sections.values()])

    def section_score(name: str) -> Record:
        members = section_of == name
        scored = among & members
        return {"name": name, "score": share(right, scored), "covered": int(scored.sum()), "total": int(members.sum())}

    details: Record = {"overall": float((right & among).mean())}
    syntactic = np.char.startswith(section_of, "gram")
    if syntactic.any():
        details["semantic"] = share(right, among & ~syntactic)
        details["syntactic"] = share(right, among & syntactic)
    return {"score": share(right, among), "sections": [section_score(name) for name in sections], "details": details}


def similarity(model: Model, pairs: list[tuple[str, str, float]], guess: bool) -> Attempt:
    """Spearman's correlation between cosines and ratings."""
    cosines = np.array(model.similarities([(left, right) for left, right, _ in pairs], guess=guess), float)
    ratings = np.array([rating for _, _, rating in pairs])
    return Attempt(~np.isnan(cosines), lambda among: {"score": _spearman(cosines[among], ratings[among])})


def _spearman(cosines: Floats, ratings: Floats) -> float | None:
    """None if either side has no two different values."""
    if len(set(cosines)) < 2 or len(set(ratings)) < 2:
        return None
    return float(np.corrcoef(_ranks(cosines), _ranks(ratings))[0, 1])


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank. Importing scipy.stats for this would double the time of `firth evaluate`."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[inverse]


def related(model: Model, pairs: list[tuple[str, str]]) -> Attempt:
    """How often the expected word is among the query's ten neighbours, and among the ten most frequent words."""
    queries = list({query for query, _ in pairs})
    neighbors_of = dict(zip(queries, model.neighbors_of(queries, HITS, exact=True), strict=True))
    covered = np.zeros(len(pairs), bool)
    hits = np.zeros(len(pairs), bool)
    baseline = np.zeros(len(pairs), bool)
    for at, (query, expected) in enumerate(pairs):
        neighbors = neighbors_of[query]
        row = model.find(expected)
        if neighbors is not None and row is not None:
            covered[at] = True
            hits[at] = model.words[row] in dict(neighbors)
            baseline[at] = is_bestseller(model, [query], expected)

    def score(among: Mask) -> Record:
        return {"score": share(hits, among), "details": {"bestsellers": share(baseline, among)}}

    return Attempt(covered, score)


def is_bestseller(model: Model, given: list[str], expected: str) -> bool:
    """Whether a word is among the ten most frequent, other than the given ones."""
    left_out = set(map(model.find, given))
    rows = [row for row in range(HITS + len(left_out)) if row not in left_out]
    return model.find(expected) in rows[:HITS]


def classification(model: Model, train: list[tuple[str, str]], test: list[tuple[str, str]]) -> Attempt:
    """The accuracy of a logistic regression on text vectors.

    Plain means serve better here than weighted ones, which mute words such as "who" and "not".
    """
    names, labels = np.unique([label for label, _ in (*train, *test)], return_inverse=True)
    train_labels, test_labels = np.split(labels, [len(train)])
    train_vectors = model.embed([text for _, text in train], weighted=False)
    test_vectors = model.embed([text for _, text in test], weighted=False)
    predict = _logistic_regression(train_vectors, train_labels, len(names))
    predicted = predict(test_vectors)
    commonest_label = np.bincount(train_labels).argmax()

    def score(among: Mask) -> Record:
        details = {
            "macro_f1": _macro_f1(predicted[among], test_labels[among]),
            "majority": share(test_labels == commonest_label, among),
        }
        return {"score": share(predicted == test_labels, among), "details": details}

    return Attempt(nonzero(test_vectors), score)


def _macro_f1(predicted: Ints, truth: Ints) -> float | None:
    scores = []
    for label in {*predicted, *truth}:
        claimed = predicted == label
        actual = truth == label
        scores.append(2 * np.sum(claimed & actual) / (claimed.sum() + actual.sum()))
    return float(np.mean(scores)) if scores else None


def _logistic_regression(features: Floats, labels: Ints, classes: int) -> Callable[[Floats], Ints]:
    """Multinomial, on standardised features, with an L2 penalty of ½‖w‖²."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    mean = features.mean(axis=0)
    spread = features.std(axis=0) + 1e-6

    def inputs(rows: Floats) -> Floats:
        return np.column_stack([(rows - mean) / spread, np.ones(len(rows))])

    x = inputs(features)
    true_cells = (np.arange(len(labels)), labels)

    def loss_and_gradient(flat: Floats) -> tuple[Any, Floats]:
        weights = flat.reshape(-1, classes)
        logs = log_softmax(x @ weights, axis=1)
        error = np.exp(logs)
        error[true_cells] -= 1
        return flat @ flat / 2 - logs[true_cells].sum(), (x.T @ error + weights).ravel()

    start = np.zeros(x.shape[1] * classes)
    with threadpool_limits(1):  # the products are too small to share out
        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 200})
    best_weights = best.x.reshape(-1, classes)
    return lambda rows: (inputs(rows) @ best_weights).argmax(axis=1)
