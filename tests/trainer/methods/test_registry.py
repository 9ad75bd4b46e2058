"""A method is its settings class, listed in `METHODS`, and its module."""

import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest

import trainer
from firth import FirthError
from firth.prediction import TrainingState
from trainer.methods.fit import Fit
from trainer.settings import METHODS, Method


@dataclass(frozen=True, kw_only=True)
class Counting(Method):
    name = "counting"
    module = __name__


def fit(corpus, settings, work):
    vectors = np.outer(corpus.counts, np.ones(settings.dimensions)).astype(np.float32)
    return Fit(vectors, settings, state=TrainingState(vectors, vectors, vectors[0]))


def resume(corpus, original, update, start, work):
    return fit(corpus, replace(original, seed=update.seed), work)


def test_a_listed_method_trains_and_resumes(monkeypatch):
    monkeypatch.setitem(METHODS, Counting.name, Counting)
    parent = trainer.train(trainer.Corpus.from_texts(["a b a"] * 5), Counting(dimensions=2))
    text = trainer.Corpus.from_texts(["a b"] * 3)
    child = trainer.update(parent, text, seed=7)
    assert parent.vector("a").tolist() == [10, 10]
    assert child.vector("a").tolist() == [13, 13]
    assert (child.manifest.method, child.manifest.settings["seed"]) == ("counting", 7)

    monkeypatch.delattr(sys.modules[__name__], "resume")
    assert trainer.update(parent, text).vector("a").tolist() == [10, 10]


def test_other_settings_are_refused(corpus):
    with pytest.raises(FirthError, match=r"must be Word2Vec\(\), GloVe\(\) or LSA\(\), not Counting"):
        trainer.train(corpus, Counting())


def test_every_export_is_listed_and_documented():
    assert {"Word2Vec", "GloVe", "LSA", "Release", "train"} <= set(dir(trainer))
    for name in dir(trainer):
        assert getattr(trainer, name).__name__ == name
        assert getattr(trainer, name).__doc__
