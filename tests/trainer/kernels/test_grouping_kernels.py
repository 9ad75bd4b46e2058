import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trainer.corpus.buckets import Lines
from trainer.kernels.grouping import GOLDEN, digests, first_equal

strings = st.lists(st.text("abé", max_size=3), min_size=1, max_size=30)


def lines_of(texts):
    return Lines(np.array(list("".join(f"{text}\n" for text in texts).encode()), np.uint8))


def digest(text):
    value = 0
    for byte in f"{text}\n".encode():
        value = (value + byte) * GOLDEN % 2**64
        value ^= value >> 32
    return value


@given(strings)
def test_the_kernels_agree_with_numpy(texts):
    lines = lines_of(texts)
    hashes = digests(lines.data, lines.starts)
    assert hashes.tolist() == list(map(digest, texts))
    _, firsts, kinds = np.unique(texts, return_index=True, return_inverse=True)
    for weak in (hashes, hashes % 2):
        assert first_equal(lines.data, lines.starts, weak).tolist() == firsts[kinds].tolist()
    chosen = np.argsort(texts)
    assert lines.take(chosen).data.tolist() == lines_of(np.array(texts)[chosen]).data.tolist()
