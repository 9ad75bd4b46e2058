"""Each task tries one model on every question of a file, and then scores any subset of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from firth.arrays import Floats, Ints, Mask, nonzero
from firth.manifest import Record
from firth.model import Model
from firth.text.tokenizer import fold


@dataclass(frozen=True)
class Attempt:
    covered: Mask
    score: Callable[[Mask], Record]
    """The score, and any sections or details, over the given questions."""


def _share(right: Mask, among: Mask) -> float | None:
    return float(right[among].mean()) if among.any() else None


def analogy(model: Model, sections: dict[str, list[list[str]]], top: int | None) -> Attempt:
    """3CosAdd, exactly, among the `top` words. Other spellings of a word count as that word."""
    questions = [question for members in sections.values() for question in members]
    rows = {word: model.find(word) for word in {word for question in questions for word in question}}
    usable = {word for word, row in rows.items() if row is not None and row < (top or len(model))}
    covered = np.array([usable.issuperset(question) for question in questions])
    asked = [questions[at] for at in np.flatnonzero(covered)]
    key = cache(str if model.tokenizer.kind == "whitespace" else fold)
    plain = model.tokenizer.kind != "imported" and not model.tokenizer.keep_case
    answers = model.analogies([question[:3] for question in asked], 1 if plain else 4, exact=True, top=top)
    right = np.zeros_like(covered)
    for at, question, found in zip(np.flatnonzero(covered), asked, answers, strict=True):
        *given, expected = map(key, question)
        right[at] = expected == next((key(word) for word, _ in found or () if key(word) not in given), None)
    names = np.repeat(list(sections), [len(members) for members in sections.values()])

    def score(among: Mask) -> Record:
        def part(chosen: Mask) -> Record:
            counts = {"covered": int((among & chosen).sum()), "total": int(chosen.sum())}
            return {"score": _share(right, among & chosen), **counts}

        details: Record = {"overall": float((right & among).mean())}
        if (syntactic := np.char.startswith(names, "gram")).any():
            details |= {
                "semantic": _share(right, among & ~syntactic),
                "syntactic": _share(right, among & syntactic),
            }
        parts = [{"name": name, **part(names == name)} for name in sections]
        return {"score": _share(right, among), "sections": parts, "details": details}

    return Attempt(covered, score)


def similarity(model: Model, pairs: list[tuple[str, str, float]], guess: bool) -> Attempt:
    """Spearman's correlation between cosines and ratings."""
    cosines = np.array(model.similarities([pair[:2] for pair in pairs], guess), float)
    ratings = np.array([pair[2] for pair in pairs])

    def score(among: Mask) -> Record:
        ours, theirs = _ranks(cosines[among]), _ranks(ratings[among])
        varied = len(set(ours)) > 1 and len(set(theirs)) > 1
        return {"score": float(np.corrcoef(ours, theirs)[0, 1]) if varied else None}

    return Attempt(~np.isnan(cosines), score)


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[inverse]


def related(model: Model, pairs: list[tuple[str, str]]) -> Attempt:
    """How often the expected word is among the query's ten neighbours."""
    queries = list({query for query, _ in pairs})
    found = dict(zip(queries, model.neighbors_of(queries, 10, exact=True), strict=True))
    rows = [None if found[query] is None else model.find(expected) for query, expected in pairs]
    near = [dict(found[query] or ()) for query, _ in pairs]
    hits = np.array([row is not None and model.words[row] in words for row, words in zip(rows, near, strict=True)])
    return Attempt(np.array([row is not None for row in rows]), lambda among: {"score": _share(hits, among)})


def classification(model: Model, train: list[tuple[str, str]], test: list[tuple[str, str]]) -> Attempt:
    """The accuracy of a logistic regression on text vectors.

    Plain means serve better here than weighted ones, which mute words such as "who" and "not".
    """
    names, labels = np.unique([label for label, _ in (*train, *test)], return_inverse=True)
    taught, truth = labels[: len(train)], labels[len(train) :]
    seen, unseen = (model.embed([text for _, text in rows], weighted=False) for rows in (train, test))
    predicted = _logistic_regression(seen, taught, len(names))(unseen)

    def score(among: Mask) -> Record:
        ours, theirs = predicted[among], truth[among]
        f1 = [
            2 * np.sum((ours == c) & (theirs == c)) / (np.sum(ours == c) + np.sum(theirs == c))
            for c in {*ours, *theirs}
        ]
        majority = _share(truth == np.bincount(taught).argmax(), among)
        details = {"macro_f1": float(np.mean(f1)) if f1 else None, "majority": majority}
        return {"score": _share(predicted == truth, among), "details": details}

    return Attempt(nonzero(unseen), score)


def _logistic_regression(features: Floats, labels: Ints, classes: int) -> Callable[[Floats], Ints]:
    """Multinomial, on standardised features, with an L2 penalty of ½‖w‖²."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6

    def inputs(rows: Floats) -> Floats:
        return np.column_stack([(rows - mean) / spread, np.ones(len(rows))])

    x, right = inputs(features), (np.arange(len(labels)), labels)

    def loss(flat: Floats) -> tuple[Any, Floats]:
        weights = flat.reshape(-1, classes)
        logs = log_softmax(x @ weights, axis=1)
        error = np.exp(logs)
        error[right] -= 1
        return flat @ flat / 2 - logs[right].sum(), (x.T @ error + weights).ravel()

    with threadpool_limits(1):  # the products are too small to share out
        best = minimize(loss, np.zeros(x.shape[1] * classes), jac=True, method="L-BFGS-B", options={"maxiter": 200})
    return lambda rows: (inputs(rows) @ best.x.reshape(-1, classes)).argmax(axis=1)
