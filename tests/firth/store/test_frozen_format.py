"""Versions that were stored in format 1 open, whole, and give the answers that they gave then."""

import json

import numpy as np
import pytest

import firth
import trainer
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures/format-1"
ANSWERS = json.loads((FIXTURES / "answers.json").read_text("utf-8"))


def test_every_fixture_is_whole_and_has_answers():
    assert firth.Store(FIXTURES).audit() == dict.fromkeys(ANSWERS)
    assert {firth.load(name, FIXTURES).manifest.method for name in ANSWERS} == {"word2vec", "glove", "lsa", "imported"}


@pytest.mark.parametrize("name", ANSWERS)
def test_recorded_answers(name):
    model, then = firth.load(name, FIXTURES), ANSWERS[name]
    assert (len(model), model.vector(then["word"]).tolist()) == (then["words"], then["vector"])
    assert dict(model.neighbors(then["word"], 3)) == pytest.approx(then["neighbors"], abs=1e-6)
    np.testing.assert_allclose(model.embed([then["text"]])[0], then["embedding"], atol=1e-5)
    assert bool(model.table.index) == then["indexed"]
    child = trainer.update(model, trainer.Corpus.from_texts([f"{then['text']} novel"] * 5))
    assert child.manifest.update["continued"] == (model.manifest.method == "word2vec")
    assert "novel" in child
