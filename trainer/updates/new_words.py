"""Which new words an update admits, and the counts of those that must wait for a later one."""

from collections.abc import Container
from dataclasses import dataclass, replace
from heapq import nsmallest
from typing import Self

import numpy as np

from firth.arrays import Floats, Ints, Mask
from firth.model import Model
from firth.text.tokenizer import MAX_WORD
from trainer.corpus.encoded import RARE, EncodedCorpus

MOST_PENDING = 100_000


@dataclass(frozen=True)
class ChildVocabulary:
    """The words of an updated model, in its order."""

    words: list[str]
    counts: Ints | None
    parent_rows: Ints
    """Each word's row in the parent, or -1."""
    new_counts: dict[str, int]
    """The count of each word of the new text, with what earlier updates left pending for it."""

    @classmethod
    def of(cls, parent: Model, text: EncodedCorpus, pending: dict[str, int], min_count: int) -> Self:
        """The parent's words, and those of the text that have now been seen `min_count` times."""
        words = list(parent.words)
        known = set(words)
        earlier = np.array([0 if word in known else pending.get(word, 0) for word in text.words])
        totals = np.where(text.counts > 0, text.counts + earlier, 0)
        new_counts = {word: total for word, total in zip(text.words, totals.tolist(), strict=True) if total}
        new_counts.pop(RARE, None)
        frequent = replace(text, counts=totals).frequent(min_count)
        words += [word for word in frequent if word not in known]

        order = np.arange(len(words))
        counts = None
        if parent.counts is not None:
            counts = np.pad(parent.counts, (0, len(words) - len(parent)))
            counts += [new_counts.get(word, 0) for word in words]
            order = np.argsort(-counts, kind="stable")
            counts = counts[order]
        parent_rows = np.where(order < len(parent), order, -1)
        return cls([words[at] for at in order], counts, parent_rows, new_counts)

    @property
    def is_new(self) -> Mask:
        """Which words the parent lacks."""
        return self.parent_rows < 0

    def extended(self, matrix: Floats) -> Floats:
        """A matrix of the parent's in this order, with zeros for new words."""
        result = matrix[self.parent_rows].astype(np.float32, copy=False)
        result[self.is_new] = 0
        return result


def still_pending(carried: dict[str, int], seen: dict[str, int], admitted: Container[str]) -> dict[str, int]:
    """The counts to carry on: the latest text's words, most frequent first, and then those carried so far.

    The order is kept from one update to the next, so the words unseen for longest are the first to go.
    """
    waiting = (word for word in seen if word not in admitted and len(word) <= MAX_WORD)
    latest = nsmallest(MOST_PENDING, waiting, key=lambda word: (-seen[word], word))
    older = [word for word in carried if word not in seen and word not in admitted]
    places_left = MOST_PENDING - len(latest)
    return {word: seen[word] for word in latest} | {word: carried[word] for word in older[:places_left]}
