"""Which words share which character n-grams.

A vocabulary has millions of n-grams, so none becomes a string. Each occurrence is one 64-bit key:
the n-gram's hash in the high bits, and its word's number in the low ones. Sorting the keys then
brings together the words of each n-gram.
"""

from collections.abc import Sequence

import numpy as np

from firth.arrays import Ints
from trainer.corpus.sparse_rows import SparseRows

SHORTEST = 3
LONGEST = 6
RARITY = 0.3
"""An n-gram is weighted by the number of words that have it, to minus this power."""
BOUNDARY = "\n"
"""Marks the start and the end of a word, and counts as a character of its n-grams."""
_ROLL = np.uint64(0x9E3779B97F4A7C15)
_SCRAMBLE = np.uint64(0xD6E8FEB86659FD93)


def ngram_matrix(words: Sequence[str]) -> SparseRows:
    """A row for each n-gram that two words share. Each word's column has length 1, or 0."""
    word_bits = np.uint64(len(words).bit_length())
    word_mask = (np.uint64(1) << word_bits) - np.uint64(1)
    keys = _sorted_distinct(_keys(words, word_bits))

    words_per_ngram = _run_lengths(keys >> word_bits)
    shared = words_per_ngram > 1
    keys = keys[np.repeat(shared, words_per_ngram)]
    row_sizes = words_per_ngram[shared]

    columns = (keys & word_mask).astype(np.int32)
    values = np.repeat(row_sizes.astype(np.float32) ** -RARITY, row_sizes)
    column_lengths = np.sqrt(np.bincount(columns, values * values)).astype(np.float32)
    values /= column_lengths.take(columns)
    return SparseRows(np.append(0, np.cumsum(row_sizes)), columns, values)


def _keys(words: Sequence[str], word_bits: np.uint64) -> Ints:
    """A key for each occurrence of an n-gram in a word."""
    text = BOUNDARY + BOUNDARY.join(words) + BOUNDARY
    characters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    word_at = np.cumsum(characters == ord(BOUNDARY), dtype=np.uint64) - np.uint64(1)

    keys = []
    hashes = characters  # of the n-gram that starts at each position, which grows by a character a turn
    for length in range(2, LONGEST + 1):
        hashes = (hashes[:-1] * _ROLL) ^ characters[length - 1 :]
        if length < SHORTEST:
            continue
        # A boundary belongs to the word that it opens. So it may be an n-gram's last character, but no inner one.
        word_at_start = word_at[: len(hashes)]
        word_before_end = word_at[length - 2 : -1]
        high_bits = (hashes * _SCRAMBLE) >> word_bits << word_bits
        keys.append((high_bits | word_at_start)[word_at_start == word_before_end])
    return np.concatenate(keys)


def _sorted_distinct(values: Ints) -> Ints:
    """Each value once, in order."""
    values = np.sort(values)
    return values[np.append(True, values[1:] != values[:-1])]


def _run_lengths(values: Ints) -> Ints:
    """The length of each run of equal values."""
    is_edge = np.concatenate([[True], values[1:] != values[:-1], [True]])
    return np.diff(np.flatnonzero(is_edge))
