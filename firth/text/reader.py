"""Turn whole texts into a model's rows."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse

import numpy as np

from firth import checks
from firth.arrays import Ints
from firth.text.phrases import ABSORBED, Merges, Pairs
from firth.text.tokenizer import BREAK, Tokenizer
from firth.text.vocabulary import Vocabulary

BATCH = 1 << 14
"""The characters that are read in one step, during which other threads may have to wait."""
REMEMBERED_BYTES = 16 << 20
_as_bytes = struct.Struct("i").pack


class TextReader:
    """Reads texts as a model's corpus was read. A run is what stands between two spaces."""

    def __init__(self, words: Vocabulary, tokenizer: Tokenizer, phrases: Sequence[Pairs]) -> None:
        self._words = words
        self._tokenizer = tokenizer
        self._phrase_parts: dict[str, int] = {}
        """A part of a phrase need not be a word itself. Such parts are numbered after the words."""
        self._merges = [Merges(pairs, self._number_part) for pairs in phrases]
        self._runs: dict[str, bytes] = {}
        """The rows of runs that were read before, as bytes, which join quickly."""
        self._remembered_bytes = 0

    def split(self, pieces: Sequence[str]) -> list[str]:
        """As `Tokenizer.split`, but an imported model's own spellings are tried first."""
        if not self._tokenizer.tries_whole_runs:
            return self._tokenizer.split(pieces)
        tokens: list[str] = []
        for piece in pieces:
            for run in piece.split():
                whole = self._spelling_of(run)
                tokens += [whole] if whole else [self._spelling_of(part) or part for part in self._tokenizer(run)]
            tokens.append(BREAK)
        return tokens

    def read(self, texts: Iterable[str]) -> Iterator[Ints]:
        """The rows of each text's known words and phrases."""
        batch: list[str] = []
        size = 0
        for text in checks.many("texts", texts):
            checks.string("A text", text)
            if size + len(text) > BATCH:
                yield from map(self._with_phrases, self._pack(batch))
                batch = []
                size = 0
            if len(text) > BATCH:
                pieces = self._tokenizer.pieces(text, BATCH)
                yield self._with_phrases(b"".join(self._pack([piece])[0] for piece in pieces))
            else:
                batch.append(text)
                size += len(text) + 1
        yield from map(self._with_phrases, self._pack(batch))

    def number(self, token: str) -> int:
        """A token's row, or its number as a part of a phrase, or -1."""
        row = self._phrase_parts.get(token) or self._words.find(token, self._tokenizer.forgives)
        return -1 if row is None else row

    def joined(self, numbers: Ints) -> Ints:
        """Tokens' numbers, with each phrase's in place of its parts'."""
        for merges in self._merges:
            numbers = merges.apply(numbers)
            numbers = numbers[numbers != ABSORBED]
        return numbers

    def dropped(self, texts: Iterable[str]) -> list[str]:
        """The distinct ids in texts that a model of exact tokens lacks. For a model of prose, none are listed."""
        if self._tokenizer.forgives:
            return []
        tokens = dict.fromkeys(token for text in checks.strings("texts", texts) for token in self._tokenizer(text))
        return [token for token in tokens if self._words.find(token) is None]

    def _number_part(self, token: str) -> int:
        row = self._words.find(token)
        if row is None:
            return self._phrase_parts.setdefault(token, len(self._words) + len(self._phrase_parts))
        return row

    def _spelling_of(self, token: str) -> str | None:
        row = self._words.find(token, forgiving=True)
        return None if row is None else self._words[row]

    def _pack(self, texts: list[str]) -> list[bytes]:
        known = self._runs  # another thread may replace it meanwhile
        runs = [text.split() for text in texts]
        new = list(set(filterfalse(known.__contains__, chain.from_iterable(runs))))
        if new:
            known.update(self._pack_runs(new))
            self._remembered_bytes += sum(map(len, new)) + 100 * len(new)
            if self._remembered_bytes > REMEMBERED_BYTES:
                self._runs = {}
                self._remembered_bytes = 0
        return [b"".join(map(known.__getitem__, each)) for each in runs]

    def _pack_runs(self, runs: list[str]) -> dict[str, bytes]:
        """An imported model's own words need no splitting."""
        whole = {}
        if self._tokenizer.tries_whole_runs:
            rows = zip(runs, map(self._words.find, runs), strict=True)
            whole = {run: _as_bytes(row) for run, row in rows if row is not None}
            runs = [run for run in runs if run not in whole]
        return whole | dict(zip(runs, self._split_and_pack(runs), strict=True)) if runs else whole

    def _split_and_pack(self, runs: list[str]) -> Iterator[bytes]:
        tokens = self.split(runs)
        unknown = _as_bytes(-1) if self._merges else b""  # it must keep its neighbours from joining
        packed = {BREAK: b""}
        for token in set(tokens) - {BREAK}:
            row = self.number(token)
            packed[token] = unknown if row < 0 else _as_bytes(row)
        rows = bytearray()
        for token in tokens:
            rows += packed[token]
            if token == BREAK:
                yield bytes(rows)
                rows.clear()

    def _with_phrases(self, packed: bytes) -> Ints:
        rows = self.joined(np.frombuffer(packed, np.int32))
        return rows[(rows >= 0) & (rows < len(self._words))] if self._merges else rows
