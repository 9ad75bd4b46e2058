import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trainer.kernels import strings, text

words = st.lists(st.text("abé ", min_size=1, max_size=12).map(str.encode), max_size=40)


def packed(words):
    pool = np.array(list(b"".join(word + b"\n" for word in words)), np.uint8)
    return pool, np.cumsum([0, *(len(word) + 1 for word in words)])


@given(st.text("aAb. \n", max_size=80))
def test_intern(line):
    alphabet = np.tile(np.arange(256, dtype=np.uint8), (2, 1))
    alphabet[:, ord(" ")] = ord("\n")
    alphabet[:, ord("A")] = ord("a")
    alphabet[1, ord(".")] = ord("\n")
    data = np.array(list(f"{line}\n".encode()), np.uint8)
    slots, pool, starts = np.zeros((128, 2), np.uint64), np.zeros(len(data), np.uint8), np.zeros(90, np.int64)
    out = np.zeros(len(data), np.int32)

    read, found, size = strings.intern(data, alphabet, ord("\n"), slots, pool, starts, 0, out)

    numbers, expected = {}, []
    for document in line.lower().split("\n"):
        runs = filter(None, (run.removesuffix(".") for run in document.split()))
        expected += [*(numbers.setdefault(run, len(numbers)) for run in runs), -1]
    assert (read, out[:found].tolist()) == (len(data), expected)
    assert pool[: starts[size]].tobytes().decode().split() == list(numbers)


@given(words)
def test_take(words):
    chosen = np.arange(len(words))[::-2].copy()
    expected, _ = packed([words[at] for at in chosen])
    out = np.zeros_like(expected)
    strings.take(*packed(words), chosen, out)
    assert np.array_equal(out, expected)


@given(words)
def test_made_of(words):
    allowed = np.isin(np.arange(256), list(b"ab"))
    assert strings.made_of(*packed(words), allowed).tolist() == [allowed[list(word)].all() for word in words]


@given(words)
def test_hashes(words):
    def expected(line):
        return sum(byte * strings.GOLDEN**power for power, byte in enumerate(reversed(line), 1)) % 2**64 >> 48

    assert strings.hashes(*packed(words)).tolist() == [expected(word + b"\n") for word in words]


@given(st.lists(st.integers(-1, 3)))
def test_expand(runs):
    words_of = {-1: [-1], 0: [2], 1: [], 2: [0, 1, 0], 3: [0]}
    meanings, lists = np.array([2, ~0, ~1, 0], np.int32), np.array([-1, 0, 1, 0, -1], np.int32)
    counts = np.zeros(3, np.int64)
    expected = [word for run in runs for word in words_of[run]]
    assert text.expand(np.array(runs, np.int32), meanings, lists, counts).tolist() == expected
    assert counts.tolist() == [expected.count(word) for word in range(3)]
