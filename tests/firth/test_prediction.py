"""`predict` against a plain NumPy version, on every kind of word2vec model."""

import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
import trainer
from firth.errors import InvalidInput, UnknownWord
from firth.manifest import Manifest
from firth.prediction import TrainingState
from firth.search import contexts
from tests.support import ROOT, random_model, small, write

FIXTURES = ROOT / "tests/fixtures/format-1"


def plain(model, words, k=10, among=None):
    word, context, _ = (matrix.astype(float) for matrix in model.training_state())
    settings = model.manifest.settings
    rows = sorted({model.find(each) for each in words})
    noise = model.counts ** settings["noise_power"]
    chance = noise / noise.sum() * (1 if settings["architecture"] == "basket" else settings["negative"])
    products = context @ word[rows].T
    odds = chance * np.exp(products.sum(axis=1) / len(rows) ** 0.5 / 2 + products.max(axis=1) / 2)
    ranked = np.argsort(-odds, kind="stable").tolist()
    order = [row for row in ranked if row not in rows and (among is None or row in among)]
    return [(model.words[row], pytest.approx(odds[row] / (1 + odds[row]), rel=1e-4, abs=1e-9)) for row in order[:k]]


def made_up(size, dimensions, architecture="skip-gram"):
    model = random_model(size, dimensions)
    word = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    context = 6 * word + np.random.default_rng(1).normal(0, 0.2, word.shape).astype(np.float32)
    return model.replace(
        counts=5 + 100_000 // np.arange(1, size + 1),
        manifest=Manifest("word2vec", {"noise_power": 0.75, "negative": 5, "architecture": architecture}),
        training_state=partial(TrainingState, word, context, word[0]),
    )


MODELS = [made_up(300, 16), made_up(300, 15, "basket")]
STOCK = "id,stock\n" + "".join(f"{word},{row % 3}\n" for row, word in enumerate(MODELS[1]))
ROWS = st.lists(st.integers(0, 299), min_size=1, max_size=40)


@given(st.sampled_from(MODELS), ROWS, st.integers(1, 400), st.none() | ROWS, st.integers(1, 400))
def test_it_agrees_with_numpy(model, rows, k, only, top):
    words = model.words.take(rows)
    among = {row for row in only or range(300) if row < top}
    assert model.predict(words, k, top=top, only=only and model.words.take(only)) == plain(model, words, k, among)


def test_options_and_unknown_words():
    model = MODELS[0]
    [word] = model.words[:1]
    best = model.predict([word], 4)
    assert model.predict(["new", word.upper(), word], 4) == best
    assert model.predict([word], 3, exclude=[best[0].word]) == best[1:]
    assert model.predict([word], min_score=best[1].score) == best[:2]
    assert dict(model.all_predictions(4))[word] == best
    assert pickle.loads(pickle.dumps(model)).predict([word], 4) == best
    with pytest.raises(UnknownWord, match="'new', 'newer' are not in"):
        model.predict(["new", "newer"])
    with pytest.raises(InvalidInput, match="at least one word"):
        model.predict([])


def test_results_have_fields_and_obey_where(store):
    model = MODELS[1]
    store.publish("shop", model)
    trainer.annotate("shop", write(Path("stock.csv"), STOCK), id="id")
    described = store.load("shop")
    found = described.predict(model.words[:2], where={"stock": {"gt": 0}})
    assert found == plain(model, model.words[:2], among=[row for row in range(300) if row % 3])
    assert [each.fields["stock"] for each in found] == [model.find(word) % 3 for word, _ in found]


def test_models_without_context_vectors_say_so(starter):
    shortened = MODELS[0].replace(words=["a", "b"], vectors=np.eye(2), counts=[2, 1])
    for model, cause in (small(a=[1]), "its method is imported"), (starter, "lacks its context"), (shortened, "lacks"):
        assert not model.manifest.predicts
        with pytest.raises(InvalidInput, match=cause):
            model.predict(["a"])


@pytest.mark.parametrize("past", [8_000_000, 1000])
def test_a_large_model_has_an_index_that_finds_the_same(store, monkeypatch, past):
    monkeypatch.setattr(contexts, "LISTS", contexts.LISTS._replace(past=past))
    monkeypatch.setattr("firth.store.artifact.LARGE_PROSE", 20_000 * 32)
    store.publish("large", made_up(20_000, 32))
    model = store.load("large")
    assert bool(model.prediction_index.lists) == (past == 1000)
    random = np.random.default_rng(2)
    for size, options in (1, {}), (5, {}), (1, {"top": 10_000}):
        recalls = []
        for rows in random.integers(0, len(model), (100, size)):
            words = model.words.take(rows)
            exact = model.predict(words, exact=True, **options)
            recalls.append(len(dict(exact).keys() & dict(model.predict(words, **options))) / 10)
        assert exact == plain(model, words, among=range(options.get("top", len(model))))
        assert np.mean(recalls) >= 0.99


@pytest.mark.parametrize("name", ["skip-gram@1", "skip-gram@2", "cbow"])
def test_format_1(name):
    model = firth.load(name, FIXTURES)
    assert model.manifest.predicts
    assert model.predict(model.words[:2]) == plain(model, model.words[:2])


def test_after_teaching_aligning_and_updating(store, corpus):
    settings = trainer.Word2Vec(epochs=3, threads=1)
    model = trainer.train(corpus, settings)
    expected = plain(model, ["t3w1"], 7)
    assert {word[:3] for word, _ in expected} == {"t3w"}
    taught = trainer.train(corpus, settings, teacher=random_model(words=list(model.words), dimensions=8))
    for each in model, taught:
        target = random_model(words=list(model.words), dimensions=each.dimensions)
        aligned = store.load(str(store.publish("m", trainer.align(each, target), dtype="float16")))
        assert aligned.predict(["t3w1"], 7) == expected
        child = trainer.update(aligned, trainer.Corpus.from_texts(["t3w1 novel t3w2 t3w3"] * 50))
        assert child.predict(["novel"], 1)[0].word.startswith("t3w")
