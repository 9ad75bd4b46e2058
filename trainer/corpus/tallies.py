"""`Tally`: words and their counts in a scratch file, in buckets by hash, so that any share of them can be loaded."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.arrays import Ints
from trainer.corpus.lexicon import Lexicon
from trainer.runtime.scratch import Scratch, ScratchArray, fresh_name

BUCKETS = 1024


@dataclass(frozen=True)
class Tally:
    """A word is in the same bucket in every tally."""

    lines: ScratchArray
    counts: ScratchArray
    numbers: ScratchArray
    """The number that each word had in its lexicon."""
    word_starts: Ints
    byte_starts: Ints
    """Where each bucket starts in `counts`, and in `lines`."""
    sample: Ints
    """The lines of the first bucket, from which the size of a union of tallies can be estimated."""

    @classmethod
    def save(cls, scratch: Scratch, words: Lexicon, counts: Ints) -> Self:
        """Write a lexicon, and the count of each of its words."""
        buckets = words.hashes() % BUCKETS
        order = np.argsort(buckets, kind="stable")
        word_starts = np.searchsorted(buckets[order], np.arange(BUCKETS + 1))
        byte_starts = np.append(0, np.cumsum(words.sizes(order)))[word_starts]
        lines = words.take(order)
        stored = scratch.save(fresh_name("tally"), lines, counts[order], order.astype(np.int32))
        return cls(stored[0], stored[1], stored[2], word_starts, byte_starts, sample=lines[: byte_starts[1]].copy())

    def load(self, buckets: slice) -> tuple[Ints, Ints]:
        """The lines and the counts of the words in some buckets."""
        lines = self.lines.load(self.byte_starts[buckets.start], self.byte_starts[buckets.stop])
        counts = self.counts.load(self.word_starts[buckets.start], self.word_starts[buckets.stop])
        return lines, counts
