from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from tests.support import planted, random_model, units

IDF = np.random.default_rng(0).uniform(0.1, 8, 30).astype(np.float32)
MODEL = random_model(30).replace(idf=IDF)


@given(st.lists(st.integers(0, 29), min_size=1, max_size=40), st.sampled_from([1, 3, 2100]))
def test_idf_pooling_follows_its_formula(rows, repeats):
    rows = rows + rows[:2] * (repeats - 1)
    text = " ".join(f"w{row}" for row in rows)
    expected = sum(np.log1p(count) * IDF[row] * MODEL.vectors[row] for row, count in Counter(rows).items())
    np.testing.assert_allclose(MODEL.embed([text])[0], units(expected), atol=1e-5)
    np.testing.assert_allclose(
        MODEL.embed([text], weighted=False)[0], units(units(MODEL.vectors)[rows].sum(0)), atol=1e-4
    )


def test_a_text_is_searched_from_its_pooled_vector():
    [found] = MODEL.neighbors_of_texts(["w1 w2 w2"], k=3)
    assert found == MODEL.neighbors_of_vectors(MODEL.embed(["w1 w2 w2"]), k=3, exclude=["w1", "w2"])[0]


def test_words_keep_their_weights_in_another_order():
    fewer = MODEL.replace(words=["w7", "new", "w3"], vectors=MODEL.vectors[[7, 0, 3]])
    assert fewer.idf.tolist() == pytest.approx([IDF[7], IDF[[7, 3]].mean(), IDF[3]])


@pytest.mark.parametrize(
    ("settings", "pooling"),
    [
        (trainer.Word2Vec(dimensions=8, epochs=1), "sif"),
        (trainer.Word2Vec(dimensions=8, epochs=1, pooling="idf"), "idf"),
        (trainer.LSA(dimensions=8), "idf"),
        (trainer.LSA(dimensions=8, context="window"), "idf"),
        (trainer.GloVe(dimensions=8, epochs=1), "idf"),
        (trainer.LSA(dimensions=8, pooling="sif"), "sif"),
    ],
)
def test_a_model_keeps_its_pooling_when_it_is_stored_and_updated(settings, pooling, store):
    lines = [f"{line} the" for line in planted(lines=300)]
    store.publish("m", trainer.train(trainer.Corpus.from_texts(lines), settings))
    model = store.load("m")
    child = trainer.update(model, trainer.Corpus.from_texts(["t0w0 t0w1 novel"] * 5))
    assert model.manifest.pooling == child.pooler.name == pooling
    if pooling == "idf":
        having = sum("t0w0" in line.split() for line in lines)
        assert child.idf[child.find("t0w0")] == pytest.approx(np.log(1 + (300 - having + 0.5) / (having + 0.5)))
