"""Versions that were stored in each format open, whole, and give the answers that they gave then."""

import json

import numpy as np
import pytest

import firth
import trainer
from tests.support import ROOT

STORES = {path.name: path for path in sorted((ROOT / "tests/fixtures").glob("format-*"))}
ANSWERS = {format: json.loads((path / "answers.json").read_text("utf-8")) for format, path in STORES.items()}


def versions_with(answer):
    return [(format, name) for format, answers in ANSWERS.items() for name in answers if answer in answers[name]]


def test_every_fixture_is_whole_and_has_answers():
    assert list(STORES) == [f"format-{number + 1}" for number in range(firth.manifest.FORMAT)]
    for format, path in STORES.items():
        assert firth.Store(path).audit() == dict.fromkeys(ANSWERS[format])
    methods = {firth.load(name, STORES["format-1"]).manifest.method for name in ANSWERS["format-1"]}
    assert methods == {"word2vec", "glove", "lsa", "imported"}


@pytest.mark.parametrize(("format", "name"), versions_with("word"))
def test_a_model_gives_its_recorded_answers(format, name):
    model = firth.load(name, STORES[format])
    then = ANSWERS[format][name]
    assert (len(model), model.vector(then["word"]).tolist()) == (then["words"], then["vector"])
    assert dict(model.neighbors(then["word"], 3)) == pytest.approx(then["neighbors"], abs=1e-6)
    np.testing.assert_allclose(model.embed([then["text"]])[0], then["embedding"], atol=1e-5)
    assert bool(model.table.index) == then["indexed"]
    if "predictions" in then:
        assert dict(model.predict([then["word"]], k=3)) == pytest.approx(then["predictions"], abs=1e-5)
    if "fields" in then:
        assert model.neighbors(then["word"], 1)[0].fields == then["fields"]

    child = trainer.update(model, trainer.Corpus.from_texts([f"{then['text']} novel"] * 5))
    assert child.manifest.update["continued"] == (model.manifest.method == "word2vec" and not model.manifest.teacher)
    assert "novel" in child


@pytest.mark.parametrize(("format", "name"), versions_with("searches"))
def test_a_collection_gives_its_recorded_answers(format, name):
    collection = firth.load(name, STORES[format])
    for options, hits in ANSWERS[format][name]["searches"]:
        expected = [(id, pytest.approx(score, abs=1e-5), fields) for id, score, fields in hits]
        assert collection.search(k=3, **options) == expected
