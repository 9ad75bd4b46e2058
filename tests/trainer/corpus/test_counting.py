from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import trainer
from firth.text.phrases import ABSORBED, Merges
from tests.support import dense_counts, planted
from trainer import LSA, Corpus
from trainer.corpus import cooccurrence, stream
from trainer.corpus.token_ids import encode
from trainer.refining import subwords
from trainer.runtime.workspace import workspace

documents = st.lists(st.lists(st.sampled_from("abcde"), max_size=14), max_size=6).map(lambda d: [*d, list("abcde")])


def count(texts, window, distance):
    with workspace(2, None) as work:
        return dense_counts(Corpus.from_texts(texts), work, window, distance)[1]


def test_counts_equal_an_example_worked_by_hand():
    assert count(["a b a c", "c b"], 2, "inverse").tolist() == [[1, 2, 1], [2, 0, 1.5], [1, 1.5, 0]]
    assert count(["a b a c", "c b"], 2, "flat").tolist() == [[2, 2, 1], [2, 0, 2], [1, 2, 0]]


@given(documents, st.integers(1, 4), st.integers(2, 9))
def test_counts_do_not_depend_on_chunks_or_shards(monkeypatch, texts, window, chunk):
    monkeypatch.setattr(stream, "CHUNK", chunk)
    monkeypatch.setattr(cooccurrence, "SHARD_CELLS", chunk)
    expected = np.zeros((5, 5))
    for text in texts:
        for i, j in np.ndindex(len(text), len(text)):
            if 0 < abs(i - j) <= window:
                expected["abcde".index(text[i]), "abcde".index(text[j])] += 1 / abs(i - j)
    np.testing.assert_allclose(count(texts, window, "inverse"), expected, rtol=1e-6)


@given(documents, st.sampled_from([(0, 3), (0, 7), (4, 1 << 22)]))
def test_a_row_for_each_document_or_passage(monkeypatch, texts, sizes):
    passage, chunk = sizes
    monkeypatch.setattr(stream, "CHUNK", chunk)
    with workspace(2, None) as work:
        corpus = encode(Corpus.from_texts(texts), work).with_words(work, list("abcde"))
        shards = [cooccurrence.Cells.load(saved) for saved in cooccurrence.count_passages(corpus, work, passage)]
    rows = [
        {"abcde"[columns[at]]: values[at] for at in range(ends[row], ends[row + 1])}
        for ends, columns, values in shards
        for row in range(len(ends) - 1)
    ]
    assert rows == [Counter(text[i:][: passage or 99]) for text in texts for i in range(0, len(text), passage or 99)]


def log_entropy(counts):
    shares = counts / counts.sum(axis=0)
    weighted = np.log1p(counts) * (1 + (shares * np.log(shares + 1e-300)).sum(axis=0) / np.log(len(counts) + 1))
    return weighted / np.linalg.norm(weighted, axis=1, keepdims=True)


def ppmi(counts, shift):
    contexts = counts.sum(axis=1) ** 0.75
    return np.log(np.maximum(counts / counts.sum(axis=0) / (contexts / contexts.sum())[:, None] / shift, 1))


@pytest.mark.parametrize(
    "options",
    [{"weighting": name} for name in ("log-entropy", "tf-idf", "raw")]
    + [
        {"context": "window", "sample": 0, **more}
        for more in ({}, {"shift": 2}, {"weighting": "log"}, {"weighting": "raw"})
    ],
    ids=str,
)
@pytest.mark.parametrize("power", [0.5, 1])
def test_lsa_equals_a_dense_svd(options, power):
    texts = planted(topics=10, lines=300)
    model = trainer.train(Corpus.from_texts(texts), LSA(dimensions=10, min_count=1, power=power, **options))
    words, weighting = sorted(model.words), model.manifest.settings["weighting"]
    if "context" in options:
        counts = count(texts, 8, "inverse")
        dense = {"ppmi": ppmi(counts, options.get("shift", 1)), "log": np.log1p(counts), "raw": counts}[weighting]
    else:
        counts = CountVectorizer().fit_transform(texts).toarray()
        tf_idf = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
        dense = {"log-entropy": log_entropy(counts), "tf-idf": tf_idf, "raw": counts}[weighting]
    _, values, right = np.linalg.svd(dense, full_matrices=False)
    expected, ours = right[:10].T * values[:10] ** power, np.array(model.vectors_of(words))
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=1e-3 * (expected**2).sum(axis=1).max())


def test_the_subword_blend_is_a_ridge_regression():
    words = ["walk", "walked", "walking", "talk", "talked", "talking", "zebra", "été", "étés"]
    grams = CountVectorizer(analyzer="char", ngram_range=(3, 6), binary=True, min_df=2)
    spelling = grams.fit_transform([f" {word} " for word in words]).toarray()
    spelling = spelling / spelling.sum(axis=0) ** subwords.RARITY
    spelling = spelling / np.maximum(np.linalg.norm(spelling, axis=1, keepdims=True), 1e-9)
    vectors, counts, kernel = np.eye(9, dtype=np.float32), np.full(9, 50), spelling @ spelling.T
    keep = subwords.own_share(counts)[:, None]
    expected = keep * vectors + (1 - keep) * kernel @ np.linalg.inv(kernel + subwords.RIDGE * np.eye(9))
    with workspace(2, None) as work:
        np.testing.assert_allclose(subwords.blend(words, vectors * 3, counts, work), expected, atol=1e-4)


def test_of_two_overlapping_pairs_the_stronger_joins():
    words = ["new", "york", "city", "new_york", "york_city"]
    merges = Merges([["new", "york"], ["york", "city"]], words.index)
    assert merges.apply(np.array([0, 1, 2, 1, 2, 0, -1, 1, 9])).tolist() == [3, ABSORBED, 2, 4, ABSORBED, 0, -1, 1, 9]


def test_phrases_are_joined_alike_in_training_look_ups_and_texts(store):
    random = np.random.default_rng(0)
    pieces = [f"w{i}" for i in range(60)] + ["the", "of"] * 15 + ["of the", "new york", "new", "rio de janeiro"]
    texts = [" ".join(random.choice(pieces, 12)) for _ in range(1500)]
    store.publish("m", trainer.train(Corpus.from_texts(texts), trainer.Word2Vec(phrases=True, epochs=1)))
    model = store.load()
    assert {word for word in model.words if "_" in word} == {"new_york", "rio_de_janeiro"}
    assert model.counts[model.find("New York")] == sum(text.count("new york") for text in texts)
    assert "rio" not in model
    assert model.words.take(*model.reader.read(["New York, Rio de Janeiro new zzz york"])) == [
        "new_york",
        "rio_de_janeiro",
        "new",
    ]
    child = trainer.update(model, Corpus.from_texts(["of rio de janeiro"]))
    assert child.counts[child.find("rio de janeiro")] == model.counts[model.find("rio de janeiro")] + 1
