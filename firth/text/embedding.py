"""Turn whole texts into a model's word ids, and those into one vector each."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse
from typing import TYPE_CHECKING

import numpy as np

from firth import checks
from firth.arrays import Floats, Ints
from firth.search.faiss_index import widened
from firth.text.phrases import ABSORBED, Merges
from firth.text.tokenizer import BREAK

if TYPE_CHECKING:
    from firth.model import Model

SMOOTHING = 1e-3
BATCH = 1 << 14
"""The characters that are read in one step, during which other threads may have to wait."""
REMEMBERED_BYTES = 16 << 20
_PACK = struct.Struct("i").pack


def importance(counts: Ints | None, size: int) -> Floats:
    """a / (a + p(word)), from Arora et al. (2017). Without counts, p follows the word's rank."""
    shares = 1 / np.arange(1, size + 1) if counts is None or not counts.any() else counts
    return (SMOOTHING / (SMOOTHING + shares / shares.sum(dtype=np.float64))).astype(np.float32)


class Embedder:
    """Holds a model's parts rather than the model, so that dropping the model frees it at once."""

    def __init__(self, model: "Model") -> None:
        self._words, self._vectors, self._tokenizer = model.words, model.vectors, model.tokenizer
        # A part of a phrase need not be a word itself. Such parts are numbered after the words.
        self._parts: dict[str, int] = {}
        self._merges = [Merges(pairs, self._number_part) for pairs in model.phrases]
        self._runs: dict[str, bytes] = {}
        self._remembered = 0

        lengths = model.searcher.lengths
        self._plain = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-38)
        self._weighted = self._plain * importance(model.counts, len(model))

    def _number_part(self, token: str) -> int:
        found = self._words.find(token)
        return self._parts.setdefault(token, len(self._words) + len(self._parts)) if found is None else found

    def split(self, pieces: Sequence[str]) -> list[str]:
        """As `Tokenizer.split`, but an imported model's own spellings are tried first."""
        if self._tokenizer.kind != "imported":
            return self._tokenizer.split(pieces)
        tokens: list[str] = []
        for piece in pieces:
            for run in piece.split():
                whole = self._known(run)
                tokens += [whole] if whole else [self._known(part) or part for part in self._tokenizer(run)]
            tokens.append(BREAK)
        return tokens

    def _known(self, token: str) -> str | None:
        found = self._words.find(token, forgiving=True)
        return None if found is None else self._words[found]

    def read(self, texts: Iterable[str]) -> Iterator[Ints]:
        """The ids of each text's known words and phrases."""
        batch, size = list[str](), 0
        for text in checks.many("texts", texts):
            checks.string("A text", text)
            if size + len(text) > BATCH:
                yield from map(self._joined, self._pack(batch))
                batch, size = [], 0
            if len(text) > BATCH:
                pieces = self._tokenizer.pieces(text, BATCH)
                yield self._joined(b"".join(self._pack([piece])[0] for piece in pieces))
            else:
                batch.append(text)
                size += len(text) + 1
        yield from map(self._joined, self._pack(batch))

    def _pack(self, texts: list[str]) -> list[bytes]:
        known, runs = self._runs, [text.split() for text in texts]  # another thread may replace the first
        if new := list(set(filterfalse(known.__contains__, chain.from_iterable(runs)))):
            known.update(zip(new, self._read_runs(new), strict=True))
            self._remembered += sum(map(len, new)) + 100 * len(new)
            if self._remembered > REMEMBERED_BYTES:
                self._runs, self._remembered = {}, 0
        return [b"".join(map(known.__getitem__, each)) for each in runs]

    def _joined(self, packed: bytes) -> Ints:
        ids: Ints = np.frombuffer(packed, np.int32)
        for merges in self._merges:
            ids = merges.apply(ids)
            ids = ids[ids != ABSORBED]
        return ids[(ids >= 0) & (ids < len(self._words))] if self._merges else ids

    def _read_runs(self, runs: list[str]) -> Iterator[bytes]:
        """Each run's ids as bytes, which join quickly. An unknown word is -1 where it can part a phrase."""
        tokens, forgiving = self.split(runs), self._tokenizer.kind != "whitespace"
        packed, unknown = {BREAK: b""}, _PACK(-1) if self._merges else b""
        for token in set(tokens) - {BREAK}:
            at = self._parts.get(token) or self._words.find(token, forgiving)
            packed[token] = unknown if at is None else _PACK(at)
        ids = bytearray()
        for token in tokens:
            ids += packed[token]
            if token == BREAK:
                yield bytes(ids)
                ids.clear()

    def sum(self, ids: Ints, weighted: bool) -> Floats:
        """The sum of the words' unit vectors, each times its `importance` if `weighted`.

        Arora's last step, removing a common direction, would make a text depend on its batch.
        """
        weights = self._weighted if weighted else self._plain
        if len(ids) < 2048:
            return weights.take(ids) @ widened(self._vectors.take(ids, axis=0))
        ids, repeats = np.unique(ids, return_counts=True)
        return (weights.take(ids) * repeats.astype(np.float32)) @ widened(self._vectors.take(ids, axis=0))
