import copy
import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
import trainer
from firth.errors import InvalidInput, ZeroVector
from firth.text.tokenizer import Tokenizer
from tests.support import random_model, small, units


@pytest.fixture(scope="module")
def model():
    return random_model()


def assert_same(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    np.testing.assert_allclose([score for _, score in ours], [score for _, score in theirs], atol=1e-5)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_queries_agree_with_gensim(gensim, model):
    peer = gensim.models.KeyedVectors(model.dimensions)
    peer.add_vectors(list(model.words), model.vectors.copy())
    assert_same(model.neighbors("w5"), peer.most_similar("w5"))
    assert_same(model.neighbors("w5", top=50), peer.most_similar("w5", restrict_vocab=50))
    assert_same(model.analogy("w1", "w2", "w3"), peer.most_similar(["w2", "w3"], ["w1"]))
    assert_same(model.analogies([("w1", "w2", "w3")])[0], peer.most_similar(["w2", "w3"], ["w1"]))
    assert_same(model.analogy("w1", "w2", "w3", method="mul"), peer.most_similar_cosmul(["w2", "w3"], ["w1"]))
    assert_same(model.analogy(positive=["w7", "w8"]), peer.most_similar(["w7", "w8"]))
    assert_same(model.neighbors_of_vectors([peer["w9"] * 1e30])[0], peer.similar_by_vector(peer["w9"]))
    assert model.similarity("w1", "w2") == pytest.approx(peer.similarity("w1", "w2"), abs=1e-6)
    assert model.odd_one_out(model.words[:6])[0].word == peer.doesnt_match(model.words[:6])


rows = st.lists(st.integers(0, 299), max_size=290)


@given(st.integers(1, 400), st.none() | st.integers(1, 400), rows, st.none() | rows, st.floats(-1, 1))
def test_filters_apply_before_the_cut(model, k, top, exclude, only, floor):
    scores = units(model.vectors) @ units(model.vectors[3])
    allowed = set(range(top or 300)) & set(range(300) if only is None else only) - {3, *exclude}
    expected = [(f"w{i}", scores[i]) for i in np.argsort(-scores) if i in allowed and scores[i] >= floor][:k]
    names = {"exclude": ["?", *(f"w{i}" for i in exclude)], "only": None if only is None else [f"w{i}" for i in only]}
    assert_same(model.neighbors("w3", k, top=top, min_score=floor, **names), expected)


@pytest.mark.parametrize(
    "options", [{}, {"top": 90}, {"top": 3}, {"only": []}, {"exclude": [f"w{i}" for i in range(20, 300)]}]
)
def test_many_analogies_on_few_words_equal_each_alone(model, options):
    questions = [*itertools.permutations(model.words[:5], 3), ("w0", "w1", "?")]
    expected = [model.analogy(*question, k=2, **options) for question in questions[:-1]]
    assert model.analogies(questions, k=2, exact=True, **options) == [*expected, None]


def test_look_ups_forgive_spelling_but_never_drop_a_symbol():
    model = random_model(words=["sweden", "apple", "Apple", "iPhone", "new_york", "don't", "café", "c"])
    given = ["Sweden", " SWEDEN ", "Apple", "APPLE", "iphone", "New York", "don’t", "cafe\u0301", "c++"]
    resolved, _, unknown = model.resolve(given)
    assert list(resolved.values()) == ["sweden", "sweden", "apple", "iPhone", "new_york", "don't", "café"]
    assert "Apple" not in resolved
    assert unknown == ["c++"]
    assert "Sweden" not in model.replace(tokenizer=Tokenizer("whitespace"))


def test_an_unknown_word_is_named_with_suggestions(starter):
    with pytest.raises(KeyError, match=r"'swedn' is not in starter@1\. Did you mean 'sweden'\?") as raised:
        starter.similarity("swedn", "norway")
    assert pickle.loads(pickle.dumps(raised.value)).suggestions["swedn"][0] == "sweden"


def test_few_words_and_twins():
    model = small(a=[1, 0], b=[1, 0], c=[0, 1])
    assert model.neighbors("a") == [("b", 1.0), ("c", 0.0)]
    assert (model.neighbors("a", k=1), model.neighbors("b", k=1)) == ([("b", 1.0)], [("a", 1.0)])
    for k in (0, -1):
        with pytest.raises(InvalidInput, match="k must be at least 1"):
            model.neighbors("a", k=k)


def test_ties_go_to_the_earlier_word():
    model = firth.Model([f"w{i}" for i in range(500)], np.tile([3.0, 4.0], (500, 1)))
    assert [word for word, _ in model.neighbors("w2", k=4)] == ["w0", "w1", "w3", "w4"]


def test_a_zero_vector_has_no_cosine():
    model = small(pad=[0, 0], a=[1, 0], b=[1, 1])
    assert model.neighbors("a") == [("b", 0.7071068)]
    assert model.similarities([("pad", "a"), ("a", "a"), ("a", "?")]) == [None, 1.0, None]
    assert model.vector("pad", unit=True).tolist() == [0, 0]
    with pytest.raises(ZeroVector, match="'pad' has a zero vector"):
        model.neighbors("pad")
    with pytest.raises(ZeroVector, match="cancel out"):
        model.analogy(positive=["a"], negative=["a"])


def test_cosines_stay_in_range_at_any_length():
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(1000, 50)) * 10.0 ** random.integers(-25, 25, (1000, 1))).astype(np.float32)
    model = firth.Model([f"{sign}{i}" for sign in "pn" for i in range(1000)], np.concatenate([vectors, -vectors]))
    assert set(model.similarities([(f"p{i}", f"p{i}") for i in range(1000)])) == {1.0}
    assert set(model.similarities([(f"p{i}", f"n{i}") for i in range(1000)])) == {-1.0}
    assert [found[0] for found in model.neighbors_of_vectors(vectors, k=1)] == [(f"p{i}", 1.0) for i in range(1000)]
    assert small(a=[3, 4], b=[6, 8]).similarity("a", "b") == 1.0


@pytest.mark.parametrize("vectors", [[[1, np.nan]], [[1e60, 0]], [[1, 0], [0, 1]], [[]]])
def test_a_model_refuses_bad_vectors(vectors):
    with pytest.raises(InvalidInput):
        firth.Model(["a"], vectors)


def test_arrays_are_read_only(starter):
    for array in (starter.vectors, starter.counts, random_model().vectors):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_embed_is_a_weighted_mean_that_ignores_its_batch():
    model = firth.Model(["the", "cat", "Sweden", "c++"], np.eye(4) * 3, [9000, 900, 90, 10])
    weights = 1e-3 / (1e-3 + model.counts / 10_000)
    texts = ["The cat, cat (Sweden), c++ zzz", "zzz", "", "the cat " * 50_000]
    expected = [units(weights * [1, 2, 1, 1]), [0] * 4, [0] * 4, units(weights * [1, 1, 0, 0])]
    np.testing.assert_allclose(model.embed(texts), expected, atol=1e-6)
    np.testing.assert_allclose(model.embed(texts, weighted=False)[0], units([1, 2, 1, 1]), atol=1e-6)
    assert model.embed(texts[:1]).tobytes() == model.embed(texts)[:1].tobytes()
    assert model.embed([]).shape == (0, 4)
    with pytest.raises(InvalidInput, match="not one string"):
        model.embed("a text")


def test_a_text_finds_neighbours_other_than_its_words(starter):
    found, nothing = starter.neighbors_of_texts(["Sweden and Norway", "qqqq"], k=3)
    assert "denmark" in dict(found)
    assert not {"sweden", "norway"} & set(dict(found))
    assert nothing is None


def test_guessing(starter):
    assert "swedishness" not in starter
    assert starter.similarity("swedishness", "swedish", guess=True) > 0.6
    assert starter.resolve(["swedishness", "xqzjkwv", "cat"], guess=True)[1:] == (["swedishness"], ["xqzjkwv"])
    with pytest.raises(firth.UnknownWord):
        starter.neighbors("xqzjkwv", guess=True)


def test_projection_keeps_the_distances_of_a_flat_set():
    model = small(a=[1, 0, 0], b=[0, 1, 0], c=[0, 0, 1])
    points = model.project(["a", "b", "c"])
    np.testing.assert_allclose(np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1), 2**0.5, atol=1e-6)
    assert model.project(["a"]).tolist() == [[0, 0]]


def test_a_projection_with_pairs_follows_their_mean_step():
    model = small(a=[3, 0, 0], b=[3, 0, 1], c=[-3, 1, 0], d=[-3, 1, 1])
    rows = units(model.vectors)
    along = units(units(rows[1::2] - rows[::2]).sum(axis=0))
    x, y = model.project(list("abcd"), pairs=[("a", "b"), ("c", "d")]).T
    np.testing.assert_allclose(x, (rows - rows.mean(axis=0)) @ along, atol=1e-6)
    assert y[0] < -0.9 < 0.9 < y[2]
    cancelling = model.project(list("abcd"), pairs=[("a", "b"), ("b", "a")])
    assert cancelling.tolist() == model.project(list("abcd")).tolist()


def test_diff():
    before = random_model(200)
    vectors = before.vectors.copy()
    vectors[7] *= -1
    found = firth.diff(before, firth.Model([*before.words[:-1], "new"], vectors))
    assert (found.added, found.removed) == (["new"], ["w199"])
    assert (found.changed[0].word, found.changed[0].overlap) == ("w7", 0)
    assert 0.9 < found.overlap < 1
    assert firth.diff(before, before, ["w1"]).changed[0].after == [word for word, _ in before.neighbors("w1")]


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_scan_for_a_few_long_queries(count):
    model = random_model(500, 200)
    scores = units(model.vectors[:count]) @ units(model.vectors).T
    found = model.neighbors_of(model.words[:count], exclude=model.words[200:])
    expected = np.argsort(-scores[:, :200])[:, 1:11]
    assert [[word for word, _ in near] for near in found] == [model.words.take(rows) for rows in expected]


@pytest.mark.parametrize(("positives", "negatives"), [(300, 0), (2048, 0), (300, 300), (2048, 2048), (1, 2048)])
def test_a_product_of_many_words_keeps_its_order(positives, negatives):
    model = random_model(5000)
    given = positives + negatives
    logs = np.log((1 + units(model.vectors[:given]) @ units(model.vectors[given:]).T) / 2)
    scores = logs[:positives].sum(0) - np.logaddexp(logs[positives:].sum(0), np.log(1e-6))
    best = np.argsort(-scores)[:10]
    found = model.analogy(positive=model.words[:positives], negative=model.words[positives:given], method="mul")
    assert [word for word, _ in found] == model.words.take(given + best)
    np.testing.assert_allclose([score for _, score in found], np.exp(scores[best]), rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("replaced", [False, True])
def test_a_model_shares_nothing_with_its_caller(dtype, replaced):
    words = ["a", "b", "a_b"]
    vectors = np.array([[1, 0], [1, 1], [0, 1]], dtype)
    counts = np.array([3, 2, 1])
    phrases = [[["a", "b"]]]
    locked = vectors.view()
    locked.flags.writeable = False
    make = random_model().replace if replaced else firth.Model
    model = make(words=words, vectors=locked, counts=counts, phrases=phrases)

    vectors[:] = counts[:] = 7
    phrases[0][0][0] = words[0] = "z"

    assert model.neighbors("a") == [("b", 0.7071068), ("a_b", 0.0)]
    assert model.counts.tolist() == [3, 2, 1]
    assert model.embed(["a b"]).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="WRITEABLE"):
        model.vectors.flags.writeable = True


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
@pytest.mark.parametrize("stored", [False, True])
def test_a_model_can_be_copied_after_any_query(starter, clone, stored):
    def answers(model):
        guessed = model.neighbors("swedishness", guess=True)
        return model.suggest("swedn"), guessed, model.neighbors("cat"), model.embed(["a red car"]).tolist()

    model = starter if stored else firth.Model(starter.words[:8000], starter.vectors[:8000])
    before = answers(model)
    twin = clone(model)
    assert answers(twin) == before
    assert twin.manifest == model.manifest
    assert not twin.vectors.flags.writeable


def test_a_pickled_model_can_still_be_updated(store, corpus):
    store.publish("m", trainer.train(corpus, trainer.Word2Vec(dimensions=8, epochs=1, threads=1)))
    model = store.load("m")
    model.suggest("x")
    assert trainer.update(pickle.loads(pickle.dumps(model)), corpus, epochs=1).manifest.update["continued"]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("a,b,cat," * 9000, [9000, 9000, 9000, 0]),
        ("1,000;cat." * 9000, [0, 0, 9000, 9000]),
        ("a " + "x" * (1 << 16) + "cat,b", [1, 1, 0, 0]),
        ("b a" + "\u0301\u0316" * 1_000_000 + " cat", [0, 1, 1, 0]),
    ],
    ids=["commas", "numbers", "long word", "marks"],
)
def test_a_long_run_is_embedded_as_its_tokens(text, counts):
    model = firth.Model(["a", "b", "cat", "1,000"], np.eye(4), tokenizer=Tokenizer())
    assert np.bincount(next(model.reader.read([text])), minlength=4).tolist() == counts
    np.testing.assert_allclose(model.embed([text], weighted=False)[0], units(counts), atol=1e-6)
