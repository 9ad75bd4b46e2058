"""The calibrated index, held to exact search on queries that calibration never saw."""

import numpy as np
import pytest

from firth import calibration
from firth.store import artifact
from tests.support import random_model


def recall(model, queries, **options):
    found, exact = (model.neighbors_of(queries, exact=exact, **options) for exact in (False, True))
    assert [len(near) for near in found] == [len(near) for near in exact]
    return np.mean([len({*a} & {*b}) / len(b) for a, b in zip(found, exact, strict=True)])


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 1}, {"k": 100}, {"top": 12_000}, {"top": 300}, {"exclude": "every third"}, {"only": "every third"}],
    ids=str,
)
def test_recall_on_the_starter(starter, options):
    options = {name: starter.words[::3] if value == "every third" else value for name, value in options.items()}
    assert starter.searcher.index
    assert recall(starter, starter.words[:400], **options) >= 0.99
    assert recall(starter, starter.words[-400:], **options) >= 0.99


def test_recall_of_analogies(starter):
    questions = np.random.default_rng(5).choice(starter.words[:5000], (500, 3)).tolist()
    found, exact = (starter.analogies(questions, exact=exact) for exact in (False, True))
    assert np.mean([len({*a} & {*b}) for a, b in zip(found, exact, strict=True)]) >= 9.9


def test_inverted_lists_at_an_odd_width(monkeypatch):
    monkeypatch.setattr(calibration, "LARGE", 1000)
    model = artifact.prepare(random_model(30_000, 25), "float32")
    assert model.manifest.index["rare"]["probes"] > 0
    assert min(kind["recall"] for kind in model.manifest.index.values()) >= 0.99
    assert recall(model, model.words[::60]) >= 0.99
    assert recall(model, model.words[::600], only=model.words[::3]) >= 0.99


def test_a_short_answer_from_the_index_is_completed(monkeypatch):
    model = artifact.prepare(random_model(12_000, 50), "float32")
    monkeypatch.setattr(type(model.searcher.index), "propose", lambda *_: np.array([[5] + [-1] * 63]))
    assert model.neighbors("w1") == model.neighbors("w1", exact=True)


def test_a_small_model_has_no_index():
    assert artifact.prepare(random_model(), "float32").manifest.index is None
