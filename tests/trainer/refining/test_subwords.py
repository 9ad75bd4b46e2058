import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from trainer.refining import ngrams, subwords
from trainer.runtime.workspace import workspace


def test_the_subword_blend_is_a_ridge_regression():
    words = ["walk", "walked", "walking", "talk", "talked", "talking", "zebra", "été", "étés"]
    grams = CountVectorizer(analyzer="char", ngram_range=(3, 6), binary=True, min_df=2)
    spelling = grams.fit_transform([f" {word} " for word in words]).toarray()
    spelling = spelling / spelling.sum(axis=0) ** ngrams.RARITY
    spelling = spelling / np.maximum(np.linalg.norm(spelling, axis=1, keepdims=True), 1e-9)
    vectors, counts, kernel = np.eye(9, dtype=np.float32), np.full(9, 50), spelling @ spelling.T
    keep = subwords.own_share(counts)[:, None]
    expected = keep * vectors + (1 - keep) * kernel @ np.linalg.inv(kernel + subwords.RIDGE * np.eye(9))
    with workspace(2, None) as work:
        np.testing.assert_allclose(subwords.blend(words, vectors * 3, counts, work), expected, atol=1e-4)
