"""A collection that is large enough for an index finds what scoring every passage finds."""

from dataclasses import replace

import numpy as np
import pytest

import firth
from firth.search import calibration, fusion
from firth.search.fields import Fields
from tests.documents import ids, of_texts
from tests.support import random_model, units

SIZE = 12_000


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    """Each text draws on the words near one, and the last thousand have no vector."""
    model, random = random_model(2000, 48), np.random.default_rng(0)
    near = np.argsort(-units(model.vectors) @ units(model.vectors).T)[:, :200]
    texts = [model.words.take(near[random.integers(2000), random.zipf(1.2, 12) % 200]) for _ in range(SIZE - 1000)]
    built = of_texts([*texts, *([f"code{at % 50}"] for at in range(1000))], model)
    fields = Fields.of({"lot": range(SIZE), "side": built.table.matrix.vectors[:, 0].tolist()})
    store = firth.Store(tmp_path_factory.mktemp("large"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calibration, "SMALL", 0)
        patch.setattr(calibration, "LARGE", 0)
        store.publish("large", built.replace(table=replace(built.table, fields=fields)))
    return store.load("large")


def questions(collection, count):
    random = np.random.default_rng(1)
    return [" ".join(collection.model.words.take(random.integers(2000, size=1 + at % 4))) for at in range(count)]


@pytest.mark.parametrize("where", [None, "lot>=3000", "lot<2000", "lot<50", "side>0.2"])
def test_the_index_finds_what_a_scan_does(collection, where, monkeypatch):
    monkeypatch.setattr(fusion, "FEW_ALLOWED", 100)
    assert collection.table.index.lists
    assert collection.table.index.efforts["passage"].candidates < SIZE / 10
    asked = questions(collection, 60)
    found, exact = (collection.search_each(asked, where=where, exact=exact) for exact in (False, True))
    assert np.mean([hit in hits for hits, best in zip(found, exact, strict=True) for hit in best]) >= 0.99


def test_scores_follow_the_formula(collection):
    text = f"{questions(collection, 3)[2]} code7"
    lexical = np.zeros(SIZE)
    for hit in collection.search(text, k=SIZE, mode="lexical"):
        lexical[int(hit.id) - 1] = hit.score
    vectors, [vector] = collection.table.matrix.vectors, collection.model.embed([text])
    weights = {word: collection.postings.weights[collection.terms.find(word)] for word in text.split()}
    trust = 1 - 0.75 * weights["code7"] / sum(weights.values())

    def scores(vector):
        return (trust * vectors @ vector + 0.8 * lexical / lexical.max()) / (trust + 0.8)

    pool = np.argsort(-lexical, kind="stable")[:30]
    best = pool[np.argsort(-scores(vector)[pool], kind="stable")[:5]]
    expected = scores(units(vector + 0.65 / np.arange(1, 6) @ vectors[best]))
    order = np.argsort(-expected, kind="stable")[:40]
    for exact in (False, True):
        hits = collection.search(text, k=40, exact=exact)
        assert ids(hits) == [str(row + 1) for row in order]
        assert [hit.score for hit in hits] == pytest.approx(expected[order], abs=1e-5)
