import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support import dense_counts
from trainer import Corpus
from trainer.corpus import cooccurrence, stream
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
