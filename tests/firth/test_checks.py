"""A call of the wrong shape, type or name is a `FirthError` that names the cause."""

import numpy as np
import pytest

import firth
from firth import FirthError, Model
from tests.support import random_model
from trainer import LSA, Corpus, GloVe, Word2Vec, update

MODEL = random_model()
EYE = np.eye(2)
CASES = [
    (lambda: MODEL.analogies([["w1", "w2", "w3", "w4"]] * 3), "list of 3 words"),
    (lambda: MODEL.analogies(["w1", "w2", "w3"]), "list of 3 words"),
    (lambda: MODEL.analogies([["w1", "w2", ["w3"]]]), "must be a string"),
    (lambda: MODEL.similarities(["ab"]), "list of 2 words"),
    (lambda: MODEL.similarities([("w1", "w2", "w3")]), "list of 2 words"),
    (lambda: MODEL.similarity("w1"), "missing a required argument: 'b'"),
    (lambda: MODEL.similarity("w1", "w2", guess="no"), "guess must be True or False"),
    (lambda: MODEL.neighbors("w1", topn=3), "no option 'topn'. Use k"),
    (lambda: MODEL.neighbors_of(["w1"], restrict_vocab=3), "Use top"),
    (lambda: MODEL.all_neighbors(colour=1), "It takes: k, min_score"),
    (lambda: MODEL.vector("w1", norm=True), "Use unit"),
    (lambda: MODEL.vector("w1", unit="false"), "unit must be True or False"),
    (lambda: MODEL.neighbors("w1", k=2.5), "k must be a whole number"),
    (lambda: MODEL.neighbors("w1", k=True), "k must be a whole number"),
    (lambda: MODEL.neighbors("w1", k=-(10**5000)), "k must be at least 1"),
    (lambda: MODEL.neighbors("w1", top="9"), "top must be a whole number"),
    (lambda: MODEL.neighbors("w1", min_score=np.nan), "min_score must be a number"),
    (lambda: MODEL.neighbors("w1", exact="false"), "exact must be True or False"),
    (lambda: MODEL.neighbors("w1", only=5), "only must be a list"),
    (lambda: MODEL.neighbors("w1", only=""), "not one string"),
    (lambda: MODEL.neighbors_of(None), "words must be a list"),
    (lambda: MODEL.neighbors_of_vectors([["1"] * 16]), "Vector 0 must be real numbers"),
    (lambda: MODEL.neighbors_of_vectors([[1, [2, 3]]]), "Vector 0 must be real numbers"),
    (lambda: MODEL.neighbors_of_vectors([[10**400] * 16]), "Vector 0 must be real numbers"),
    (lambda: MODEL.analogy(positive=5), "positive must be a list"),
    (lambda: MODEL.embed(5), "texts must be a list"),
    (lambda: MODEL.embed(["w1"], weighted="no"), "weighted must be True or False"),
    (lambda: MODEL.project([]), "at least one word"),
    (lambda: MODEL.odd_one_out(5), "words must be a list"),
    (lambda: MODEL.resolve([["w1"]]), "must be a string"),
    (lambda: MODEL.neighbors(True), "a string or an integer"),
    (lambda: MODEL.neighbors_of([10**5000]), "a string or an integer"),
    (lambda: MODEL.suggest(5.5), "must be a string"),
    (lambda: MODEL.vocabulary(5), "prefix must be a string"),
    (lambda: MODEL.replace(vector=EYE), "no option 'vector'"),
    (lambda: MODEL.replace(counts=np.zeros(300)), "all zero"),
    (lambda: Model("ab", EYE), "not one string"),
    (lambda: Model({"a", "b"}, EYE), "not a set"),
    (lambda: Model([1.5, 2.5], EYE), "must be a string"),
    (lambda: Model(["a", "b"], [[1, 2], [3]]), "rows of one length"),
    (lambda: Model(["a", "b"], EYE * 1j), "real numbers"),
    (lambda: Model(["a", "b"], EYE, [0, 0]), "all zero"),
    (lambda: Model(["a", "b"], EYE, [1, -1]), "count must be a whole number.*-1"),
    (lambda: Model(["a", "b"], EYE, [1, np.nan]), "count must be a whole number.*nan"),
    (lambda: Model(["a", "b"], EYE, [0.6, 0.4]), "count must be a whole number.*0.6"),
    (lambda: Model(["a", "b"], EYE, [1, 10**20]), "count must be a whole number"),
    (lambda: Model(["a", "b"], EYE, tokenizer="words"), "tokenizer must be"),
    (lambda: Model(["a", "b"], EYE, phrases=[["a", "b"]]), "list of 2 words"),
    (lambda: Word2Vec(phrases="false"), "--phrases must be True or False"),
    (lambda: Word2Vec(vector_size=50), "Use dimensions"),
    (lambda: Word2Vec(50), "by name"),
    (lambda: Word2Vec(window=True), "--window must be a whole number"),
    (lambda: Word2Vec(seed=10**400), "--seed must be at most"),
    (lambda: Word2Vec(min_count=10**20), "--min-count must be at most"),
    (lambda: GloVe(x_max=10**400), "--x-max must be a finite number"),
    (lambda: LSA(passage=10**20), "--passage must be at most"),
    (lambda: update(MODEL, "c.txt", new_words_only="no"), "--new-words-only must be True or False"),
    (lambda: update(MODEL, "c.txt", alpha=0.1), "Use learning_rate"),
    (lambda: Corpus("c.txt", keep_case="false"), "--keep-case must be True or False"),
    (lambda: Corpus("c.txt", field=2), "--field must be a list"),
    (lambda: Corpus("c.txt", encoding=8), "--encoding must be a string"),
    (lambda: Corpus("c.txt", fields=["text"]), "no option 'fields'"),
    (lambda: Corpus.from_texts(5), "texts must be a list"),
]


@pytest.mark.parametrize(("call", "cause"), CASES, ids=[cause for _, cause in CASES])
def test_a_bad_call_names_its_cause(call, cause):
    with pytest.raises(FirthError, match=cause):
        call()


def test_numpy_values_iterators_and_huge_limits_are_taken():
    expected = MODEL.analogy(positive=["w1", "w2"], k=3, exclude=["w3", "w4"])
    words = np.array(["w1", "w2", "w3", "w4"])
    assert MODEL.analogy(positive=words[:2], k=np.int8(3), exclude=words[2:], exact=np.True_) == expected
    assert MODEL.similarities(words.reshape(2, 2)) == [MODEL.similarity("w1", "w2"), MODEL.similarity("w3", "w4")]
    assert MODEL.neighbors_of(iter(["w1"])) == [MODEL.neighbors("w1")]
    assert len(MODEL.neighbors("w1", k=10**400, top=10**400, min_score=-(10**400))) == 299


def test_a_stored_model_whose_counts_are_all_zero_weighs_by_rank(store):
    store.publish("m", Model.of_table(MODEL.table, counts=np.zeros(300, np.int64)))
    np.testing.assert_array_equal(firth.load("m", "artifacts").embed(["w1 w200"]), MODEL.embed(["w1 w200"]))
