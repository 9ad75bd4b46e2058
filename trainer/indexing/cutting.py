"""From documents' texts to passages of word ids."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints
from firth.model import Model
from trainer.corpus.encoder import Encoder, Rules
from trainer.corpus.lexicon import unpack_lines
from trainer.corpus.stream import END

BATCH = 1 << 22
"""The characters of a block."""


class Block(NamedTuple):
    """The passages of some documents. Passage p has the words ids[ends[p] : ends[p + 1]]."""

    ids: Ints
    ends: Ints
    parts: Ints
    """How many passages each document has."""


class Cutter:
    """Splits texts as a model does, and numbers every word, whether the model has it or not."""

    def __init__(self, model: Model, passage: int) -> None:
        self._encoder = Encoder(Rules(model.tokenizer, model.reader.split))
        self._passage = passage

    @property
    def words(self) -> list[str]:
        """The word of each id so far."""
        return unpack_lines(self._encoder.words.lines)

    def blocks(self, texts: Iterable[str]) -> Iterator[Block]:
        """Each text as one passage, or as the fewest equal ones that are short enough."""
        for batch in _batches(texts):
            ids = self._encoder.encode("\n".join([*batch, ""]))
            sizes = np.diff(np.flatnonzero(ids == END), prepend=-1) - 1
            parts = np.maximum(-(-sizes // self._passage), 1)
            places = np.arange(parts.sum()) - np.repeat(parts.cumsum() - parts, parts)
            passage_sizes = (np.repeat(sizes, parts) + places) // np.repeat(parts, parts)
            yield Block(ids[ids != END], np.append(0, passage_sizes.cumsum()), parts)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text.replace("\n", " "))
        size += len(text) + 1
        if size >= BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
