"""A model's words, held as two flat arrays that processes can map and share."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Self, overload
from zlib import crc32

import numpy as np

from firth.arrays import Ints, spans
from firth.errors import InvalidInput
from firth.text.tokenizer import MAX_WORD, fold

SEARCHED = 200_000
"""Only this many of the most frequent words are searched by spelling."""
LISTED = 1 << 15
"""This many of the most frequent words are also held as Python strings, which are quicker to find and give out."""
_BUCKET_BITS = 14
_LARGEST_ROW = (1 << 32) - 1


def _hash(folded: str) -> int:
    """In the upper half of 64 bits, which leaves the lower half for a row."""
    return crc32(folded.encode(errors="surrogatepass")) << 32


class Vocabulary(Sequence[str]):
    """Words in the order of their rows, most frequent first.

    `text` holds one UTF-8 word a line. `hashes` is sorted and holds, for each word, the hash of
    its folded spelling above its row. So all spellings of a word lie together, most frequent
    first, and one binary search serves both exact and forgiving look-ups. Spellings are folded
    with the `plain_i` of the model's tokenizer.
    """

    def __init__(self, text: Ints, hashes: Ints | None = None, plain_i: bool = True) -> None:
        self.text = text
        self.plain_i = plain_i
        self._starts = np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1])
        # A memoryview gives single items far more quickly than an array does.
        self._text_view = text.data
        self._starts_view = self._starts.data
        if hashes is not None:
            self.hashes = hashes

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        """A vocabulary of these words, if each is one line of a fair length, and none is repeated."""
        text = "\n".join([*words, ""])
        sizes = set(map(len, words))
        if 0 in sizes or max(sizes, default=0) > MAX_WORD or text.count("\n") != len(words):
            bad = next(word for word in words if not 0 < len(word) <= MAX_WORD or "\n" in word)
            raise InvalidInput(f"{bad[:40]!r} is not a word of 1 to {MAX_WORD:,} characters on one line.")
        if len(set(words)) != len(words):
            raise InvalidInput("A vocabulary cannot hold the same word twice.")
        try:
            return cls(np.frombuffer(text.encode(), np.uint8))
        except UnicodeEncodeError as error:
            raise InvalidInput(f"A word holds half a character: {text[error.start :][:20]!r}.") from None

    @cached_property
    def hashes(self) -> Ints:
        """See the class's own description."""
        hashes = np.fromiter((_hash(fold(word, self.plain_i)) for word in self), np.uint64, len(self))
        return np.sort(hashes | np.arange(len(self), dtype=np.uint64))

    @cached_property
    def _hashes_view(self) -> memoryview:
        return self.hashes.data

    @cached_property
    def _buckets(self) -> list[int]:
        """Where the hashes with each pattern of first bits start. A search of them all would mostly wait for memory."""
        firsts = np.arange(1 << _BUCKET_BITS, dtype=np.uint64) << 64 - _BUCKET_BITS
        return [*self.hashes.searchsorted(firsts).tolist(), len(self)]

    @cached_property
    def _listed(self) -> list[str]:
        return self[:LISTED]

    @cached_property
    def listed_rows(self) -> dict[str, int]:
        """The rows of the first words, which make up nearly all of any text."""
        return dict(zip(self._listed, count()))

    @cached_property
    def _first_bytes(self) -> Ints:
        return self.text[self._starts[:-1]]

    def __len__(self) -> int:
        return len(self._starts_view) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        rows = range(len(self))[at]
        if isinstance(rows, int):
            return self.take([rows])[0]
        if rows.step != 1 or not rows:
            return self.take(rows)
        lines = self._text_view[self._starts_view[rows.start] : self._starts_view[rows.stop] - 1]
        return str(lines, "utf-8").split("\n")

    def __iter__(self) -> Iterator[str]:
        for span in spans(len(self), 1 << 16):
            yield from self[span]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} words: {', '.join(self[:5])}, …>"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.text, self.hashes, self.plain_i)

    def take(self, rows: Iterable[int]) -> list[str]:
        """The words of these rows."""
        if len(self._starts_view) <= LISTED:
            listed = self._listed
            return [listed[row] for row in rows]
        text = self._text_view
        starts = self._starts_view
        return [text[starts[row] : starts[row + 1] - 1].tobytes().decode() for row in rows]

    def find(self, word: str, forgiving: bool = False) -> int | None:
        """The word's row; failing that and if `forgiving`, that of its most frequent other spelling."""
        row = self.listed_rows.get(word)
        if row is not None:
            return row
        folded = fold(word, self.plain_i)
        wanted = _hash(folded)
        hashes = self._hashes_view
        starts = self._starts_view
        other_spelling = None
        bucket = wanted >> 64 - _BUCKET_BITS
        end = self._buckets[bucket + 1]
        for at in range(bisect_left(hashes, wanted, self._buckets[bucket], end), end):
            row = hashes[at] - wanted
            if row > _LARGEST_ROW:  # the hash is another word's
                break
            spelling = self._text_view[starts[row] : starts[row + 1] - 1].tobytes().decode()
            if spelling == word:
                return row
            if forgiving and other_spelling is None and fold(spelling, self.plain_i) == folded:
                other_spelling = row
        return other_spelling

    def starting_with(self, prefix: str) -> Ints:
        """The rows of the words that start with exactly `prefix`, in order."""
        if not prefix or "\n" in prefix:
            return np.arange(0 if prefix else len(self))
        first, *rest = prefix.encode(errors="surrogatepass")
        rows = np.flatnonzero(self._first_bytes == first)
        for offset, byte in enumerate(rest, 1):
            rows = rows[self.text[self._starts[rows] + offset] == byte]
        return rows
