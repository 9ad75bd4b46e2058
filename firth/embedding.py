"""Turn whole texts into a model's word ids, and those into one vector each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from firth.arrays import Floats, Ints
from firth.phrases import ABSORBED, Merges
from firth.text import BREAK

if TYPE_CHECKING:
    from firth.model import Model

SMOOTHING = 1e-3
REMEMBERED_RUNS = 1 << 16


class Embedder:
    """Holds a model's parts rather than the model, so that dropping the model frees it at once."""

    def __init__(self, model: "Model") -> None:
        self._words, self._vectors, self._tokenizer = model.words, model.vectors, model.tokenizer
        # A part of a phrase need not be a word itself. Such parts are numbered after the words.
        self._parts: dict[str, int] = {}
        self._merges = [Merges(pairs, self._number_part) for pairs in model.phrases]
        self._runs: dict[str, tuple[int, ...]] = {}

        lengths = model.searcher.lengths
        counts = 1 / np.arange(1, len(model) + 1) if model.counts is None else model.counts
        self._plain = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-38)
        self._weighted = self._plain * (SMOOTHING / (SMOOTHING + counts / counts.sum())).astype(np.float32)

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

    def _read_run(self, run: str) -> tuple[int, ...]:
        tokens = self.split([run])[:-1]
        found = [self._words.find(token, self._tokenizer.kind != "whitespace") for token in tokens]
        ids = tuple(self._parts.get(token, -1 if at is None else at) for token, at in zip(tokens, found, strict=True))
        if len(self._runs) >= REMEMBERED_RUNS:
            self._runs.clear()
        if len(run) < 50:
            self._runs[run] = ids
        return ids

    def ids(self, text: str) -> Ints:
        """The ids of the text's known words and phrases."""
        remembered, read = self._runs.get, self._read_run
        ids: Ints = np.array([at for run in text.split() for at in remembered(run) or read(run)], np.int64)
        for merges in self._merges:
            ids = merges.apply(ids)
            ids = ids[ids != ABSORBED]
        return ids[ids.view(np.uint64) < len(self._words)]

    def sum(self, ids: Ints, weighted: bool) -> Floats:
        """Σ a / (a + p(word)) · the word's unit vector (Arora et al. 2017), or the plain sum.

        The paper's last step, removing a common direction, would make a text depend on its batch.
        """
        weights = self._weighted if weighted else self._plain
        if len(ids) < 4096:
            return weights.take(ids) @ self._vectors.take(ids, axis=0)
        ids, repeats = np.unique(ids, return_counts=True)
        return (weights.take(ids) * repeats.astype(np.float32)) @ self._vectors.take(ids, axis=0)
