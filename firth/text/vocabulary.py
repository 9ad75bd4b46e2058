"""A model's words, held as two flat arrays that processes can map and share."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self, overload
from zlib import crc32

import numpy as np

from firth.arrays import Ints, spans
from firth.errors import InvalidInput
from firth.text.tokenizer import MAX_WORD, fold

_ID = (1 << 32) - 1


def _key(folded: str) -> int:
    return crc32(folded.encode(errors="surrogatepass")) << 32


class Vocabulary(Sequence[str]):
    """Words in id order, most frequent first.

    `text` holds one UTF-8 word a line. `table` is sorted and holds, for each word, the hash of
    its folded spelling above its id. So all spellings of a word lie together, most frequent
    first, and one binary search serves both exact and forgiving look-ups.
    """

    def __init__(self, text: Ints, table: Ints | None = None) -> None:
        self.text, self._bytes = text, text.data
        self._starts = np.concatenate([[0], np.flatnonzero(text == ord("\n")) + 1])
        self._start = self._starts.data
        if table is not None:
            self.table = table

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        text, sizes = "\n".join([*words, ""]), set(map(len, words))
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
    def table(self) -> Ints:
        keys = np.fromiter((_key(fold(word)) for word in self), np.uint64, len(self))
        return np.sort(keys | np.arange(len(self), dtype=np.uint64))

    @cached_property
    def _entries(self) -> memoryview:
        return self.table.data

    @cached_property
    def _initials(self) -> Ints:
        return self.text[self._starts[:-1]]

    def __len__(self) -> int:
        return len(self._start) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        chosen = range(len(self))[at]
        if isinstance(chosen, int):
            return self.take([chosen])[0]
        if chosen.step != 1 or not chosen:
            return self.take(chosen)
        return str(self._bytes[self._start[chosen.start] : self._start[chosen.stop] - 1], "utf-8").split("\n")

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
        return type(self), (self.text, self.table)

    def take(self, ids: Iterable[int]) -> list[str]:
        text, start = self._bytes, self._start
        return [text[start[i] : start[i + 1] - 1].tobytes().decode() for i in ids]

    def find(self, word: str, forgiving: bool = False) -> int | None:
        """The word's id; failing that and if `forgiving`, that of its most frequent other spelling."""
        folded, entries, start, other = fold(word), self._entries, self._start, None
        key = _key(folded)
        for at in range(bisect_left(entries, key), len(entries)):
            if (found := entries[at] - key) > _ID:
                break
            spelling = self._bytes[start[found] : start[found + 1] - 1].tobytes().decode()
            if spelling == word:
                return found
            if forgiving and other is None and fold(spelling) == folded:
                other = found
        return other

    def starting_with(self, prefix: str) -> Ints:
        """The ids of the words that start with exactly `prefix`, in order."""
        if not prefix or "\n" in prefix:
            return np.arange(0 if prefix else len(self))
        first, *rest = prefix.encode(errors="surrogatepass")
        ids = np.flatnonzero(self._initials == first)
        for offset, byte in enumerate(rest, 1):
            ids = ids[self.text[self._starts[ids] + offset] == byte]
        return ids
