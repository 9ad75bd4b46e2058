"""The calibrated index, held to exact search on queries that calibration never saw."""

import numpy as np
import pytest

import firth
from firth.search import calibration
from firth.search.faiss_index import Effort
from firth.search.options import SearchOptions
from firth.store import artifact
from tests.support import random_model, units


def agreement(search, queries, **options):
    """The share of exact search's words that the same search finds with the index."""
    found, exact = (search(queries, exact=exact, **options) for exact in (False, True))
    assert [len(near) for near in found] == [len(near) for near in exact]
    return np.mean([len({*a} & {*b}) / len(b) for a, b in zip(found, exact, strict=True)])


def recall(model, queries, **options):
    return agreement(model.neighbors_of, queries, **options)


def clusters(size, count, spread, dimensions=48):
    random = np.random.default_rng(1)
    centres = random.normal(size=(count, dimensions))
    return centres[random.integers(count, size=size)] + spread * random.normal(size=(size, dimensions))


def published(store, vectors):
    store.publish("m", firth.Model([f"w{i}" for i in range(len(vectors))], vectors))
    model = store.load("m")
    assert model.manifest.index
    return model


@pytest.fixture(scope="module", params=["starter", "loose", "tight", "duplicates"])
def indexed(request, starter, tmp_path_factory):
    if request.param == "starter":
        return starter
    vectors = clusters(20_000, 150, spread=0.1 if request.param == "tight" else 0.7)
    if request.param == "duplicates":
        vectors[::3] = vectors[np.random.default_rng(2).integers(60, size=len(vectors[::3]))]
    return published(firth.Store(tmp_path_factory.mktemp("store")), vectors)


def test_recall_of_every_kind_of_query(indexed):
    random = np.random.default_rng(3)
    rows = [indexed.words.take(random.choice(len(indexed), 6, replace=False)) for _ in range(200)]

    def mixes(splits, **options):
        return [indexed.analogy(positive=positive, negative=negative, **options) for positive, negative in splits]

    recalls = {
        "commonest": recall(indexed, indexed.words[:100]),
        "words": recall(indexed, [row[0] for row in rows]),
        "filtered": recall(indexed, [row[0] for row in rows], only=indexed.words[::2]),
        "analogies": agreement(indexed.analogies, [row[:3] for row in rows]),
        "texts": agreement(indexed.neighbors_of_texts, [" ".join(row) for row in rows]),
        "vectors": agreement(indexed.neighbors_of_vectors, random.normal(size=(200, indexed.dimensions))),
        "negative": agreement(mixes, [([], row[:1]) for row in rows]),
        "difference": agreement(mixes, [(row[:2], row[2:4]) for row in rows]),
    }
    assert {kind: value for kind, value in recalls.items() if value < 0.99} == {}


@pytest.mark.parametrize("spread", [0, 0.02])
def test_a_clump_too_small_for_calibration_to_meet(store, spread):
    vectors = clusters(40_000, 1000, spread=0.7, dimensions=32)
    vectors[-250:] = vectors[-1] + spread * np.random.default_rng(4).normal(size=(250, 32))
    model = published(store, vectors)
    assert recall(model, model.words[-250:]) >= 0.99


@pytest.mark.parametrize("exact", [False, True])
def test_equal_directions_tie_to_the_earlier_word(store, exact):
    vectors = clusters(20_000, 400, spread=0.7)
    vectors[5000:5040] = np.arange(1, 41)[:, None] * np.random.default_rng(5).integers(-9, 9, 48)
    found = published(store, vectors).neighbors("w5039", exact=exact)
    assert found == [(f"w{i}", 1.0) for i in range(5000, 5010)]


def test_float16_scans_are_exact(starter):
    scores = units(starter.vectors) @ units(starter.vectors[700])
    best = np.argsort(-scores)[1:11]
    found = starter.neighbors(starter.words[700], exact=True)
    assert [word for word, _ in found] == starter.words.take(best)
    np.testing.assert_allclose([score for _, score in found], scores[best], atol=1e-7)


def test_the_estimate_of_a_search_follows_its_work(starter):
    def seconds(kind, queries=1, **options):
        return SearchOptions(**options).seconds(starter.table, kind, queries)

    word = seconds("word")
    scan = seconds("word", exact=True)
    assert 3 * word < scan < seconds("product", 300) / 10
    assert seconds("vector") == scan  # the starter's index has no effort for these
    assert seconds("word", 100) > 30 * word
    assert seconds("word", k=1000) > 3 * word


@pytest.mark.parametrize(
    "options",
    [{}, {"k": 1}, {"k": 100}, {"top": 12_000}, {"top": 300}, {"exclude": "every third"}, {"only": "every third"}],
    ids=str,
)
def test_recall_on_the_starter(starter, options):
    options = {name: starter.words[::3] if value == "every third" else value for name, value in options.items()}
    assert starter.table.index
    assert recall(starter, starter.words[:400], **options) >= 0.99
    assert recall(starter, starter.words[-400:], **options) >= 0.99


def test_any_k_is_cut_to_the_model(starter):
    assert len(starter.neighbors("sweden", k=10**400)) == len(starter) - 1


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
    assert recall(model, model.words[::600], k=200) >= 0.99  # which asks for more lists than there are


def test_with_a_gap_each_query_probes_its_own_lists(monkeypatch, store):
    monkeypatch.setattr(calibration, "LARGE", 1000)
    store.publish("lists", random_model(20_000, 32))
    model = store.load("lists")
    index = model.table.index
    assert any(effort.gap for effort in index.efforts.values())
    assert recall(model, model.words[::40]) >= 0.99

    scores = index.scores_of_lists(model.table.matrix.directions(slice(None)))
    proposed = index.propose(model.table.matrix.directions(slice(5)), Effort(len(model), 1, gap=0.3), None)
    for own, rows in zip(scores, proposed, strict=False):
        probed = own >= min(own.max() - 0.3, np.sort(own)[-8])
        assert set(rows[rows >= 0]) == set(np.flatnonzero(probed[scores.argmax(axis=1)]))


def test_a_short_answer_from_the_index_is_completed(monkeypatch):
    model = artifact.prepare(random_model(12_000, 50), "float32")
    monkeypatch.setattr(
        type(model.table.index),
        "propose",
        lambda _, queries, effort, allowed: np.array([[5] + [-1] * (effort.candidates - 1)]),
    )
    assert model.neighbors("w1") == model.neighbors("w1", exact=True)


def test_a_small_model_has_no_index():
    assert artifact.prepare(random_model(), "float32").manifest.index is None
