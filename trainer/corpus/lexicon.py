"""Strings in flat arrays. They take less memory than Python's, and working on them leaves the GIL free."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.arrays import Ints, Mask
from trainer.corpus.batches import utf8
from trainer.kernels import strings as kernels
from trainer.kernels.strings import NEWLINE

END_MARK = 0xFE
"""A byte that UTF-8 never has. Among lines, it ends a document."""
FULLEST = 0.7
"""The share of a hash table's slots that may be used."""
LARGEST_GUESS = 1 << 20
"""A table grows to at most this many slots just because its input is long."""


@dataclass(frozen=True)
class Syntax:
    """How bytes become strings. `kernels.intern` explains the fields."""

    alphabet: Ints
    end_mark: int

    @classmethod
    def replacing(cls, inner: dict[int, int], last: dict[int, int], end_mark: int) -> Self:
        """Every byte stands for itself, except for these replacements inside a string and at its end."""
        rows = [[changes.get(byte, byte) for byte in range(256)] for changes in (inner, last)]
        return cls(np.array(rows, np.uint8), end_mark)


LINES = Syntax.replacing({END_MARK: NEWLINE}, {END_MARK: NEWLINE}, END_MARK)
"""A string on each line, exactly as it is."""


def as_array(data: bytes) -> Ints:
    """Bytes for a kernel, which would be compiled a second time for a read-only array."""
    return np.frombuffer(data, np.uint8).copy()


def pack_lines(tokens: Iterable[str]) -> Ints:
    """Tokens in the syntax of `LINES`. The token that is a line break becomes `END_MARK`."""
    return as_array(utf8("\n".join([*tokens, ""])).replace(b"\n\n", bytes([END_MARK])))


def unpack_lines(lines: Ints) -> list[str]:
    """Lines of bytes as Python's strings."""
    return lines.tobytes().decode().split("\n")[:-1]


def with_room(array: Ints, size: int) -> Ints:
    """The array, or if it is shorter than `size`, a copy with plenty of zeros after it."""
    if len(array) >= size:
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


class Lexicon:
    """Numbers distinct strings from 0, in order of appearance."""

    def __init__(self) -> None:
        self._size = 0
        self._slots = np.zeros((0, 2), np.uint64)
        self._pool: Ints = np.zeros(0, np.uint8)
        self._starts = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return self._size

    @property
    def lines(self) -> Ints:
        """Every string, each on a line."""
        return self._pool[: self._starts[self._size]]

    def number(self, data: Ints, syntax: Syntax = LINES) -> Ints:
        """The number of each string in `data`, which ends in a separator, and -1 for each end mark."""
        numbers = np.empty(len(data), np.int32)
        written = 0
        while len(data):
            if self._size + 1 == len(self._starts):
                self._grow(max(2 * len(self._slots), min(len(data), LARGEST_GUESS), 16))
            self._pool = with_room(self._pool, len(self.lines) + len(data))
            table = (self._slots, self._pool, self._starts, self._size)
            read, found, self._size = kernels.intern(data, syntax.alphabet, syntax.end_mark, *table, numbers[written:])
            data = data[read:]
            written += found
        return numbers[:written]

    def _grow(self, slots: int) -> None:
        """Number the same strings again, in a table of at least this size."""
        lines = self.lines.copy()
        self._size = 0
        self._slots = np.zeros((1 << (slots - 1).bit_length(), 2), np.uint64)
        self._starts = np.zeros(int(len(self._slots) * FULLEST), np.int64)
        self.number(lines)

    def sizes(self, numbers: Ints) -> Ints:
        """The bytes in each of these strings' lines."""
        return self._starts[numbers + 1] - self._starts[numbers]

    def take(self, numbers: Ints) -> Ints:
        """These strings, each on a line."""
        lines = np.empty(self.sizes(numbers).sum(), np.uint8)
        kernels.take(self._pool, self._starts, numbers, lines)
        return lines

    def made_of(self, allowed: Mask, first: int) -> Mask:
        """For each string from the number `first` on, whether it holds only allowed bytes."""
        return kernels.made_of(self._pool, self._starts[first : self._size + 1], allowed)

    def hashes(self) -> Ints:
        """16 bits for each string, the same on every machine."""
        return kernels.hashes(self._pool, self._starts[: self._size + 1])
