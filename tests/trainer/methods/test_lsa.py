import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import trainer
from tests.support import dense_counts, planted
from trainer import LSA, Corpus
from trainer.runtime.workspace import workspace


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
        with workspace(2, None) as work:
            _, counts = dense_counts(Corpus.from_texts(texts), work, 8, "inverse")
        dense = {"ppmi": ppmi(counts, options.get("shift", 1)), "log": np.log1p(counts), "raw": counts}[weighting]
    else:
        counts = CountVectorizer().fit_transform(texts).toarray()
        tf_idf = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
        dense = {"log-entropy": log_entropy(counts), "tf-idf": tf_idf, "raw": counts}[weighting]
    _, values, right = np.linalg.svd(dense, full_matrices=False)
    expected, ours = right[:10].T * values[:10] ** power, np.array(model.vectors_of(words))
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=1e-3 * (expected**2).sum(axis=1).max())


@pytest.mark.parametrize(("threads", "repeats"), [(1, 1), (2, 1), (2, 4)])
def test_few_documents_of_many_words_equal_a_dense_svd(threads, repeats):
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.integers(500, size=20)) for _ in range(80 // repeats)] * repeats
    settings = LSA(dimensions=40, min_count=1, weighting="raw", power=1, threads=threads)
    model = trainer.train(Corpus.from_texts(texts), settings)
    _, values, right = np.linalg.svd(CountVectorizer().fit_transform(texts).toarray(), full_matrices=False)
    expected, ours = right[:40].T * values[:40], np.array(model.vectors_of(sorted(model.words)))
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=0.01)
