"""Sort more rows than memory holds: store them in runs that are ordered by bucket, and load a range of buckets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.arrays import Floats, Ints
from trainer.kernels.strings import NEWLINE, take
from trainer.runtime.scratch import Scratch, ScratchArray, fresh_name

BUCKETS = 1 << 13
PART_BYTES = 24 << 20
"""About so much is sorted at a time."""


@dataclass(frozen=True)
class Lines:
    """Strings as UTF-8, each with a line break after it."""

    data: Ints

    @cached_property
    def starts(self) -> Ints:
        """Where each starts, and where the last ends."""
        return np.concatenate([[0], np.flatnonzero(self.data == NEWLINE) + 1])

    def take(self, chosen: Ints) -> "Lines":
        """The chosen strings, in that order."""
        out = np.empty(np.diff(self.starts)[chosen].sum(), np.uint8)
        take(self.data, self.starts, chosen, out)
        return Lines(out)


@dataclass(frozen=True)
class Rows:
    """Rows that each have a few numbers, and a string in each of `texts`."""

    numbers: Floats
    texts: list[Lines]


@dataclass(frozen=True)
class Run:
    """Rows in a scratch file."""

    arrays: list[ScratchArray]
    """Their numbers, and then their texts."""
    starts: list[Ints]
    """Where each bucket starts in each array."""

    @classmethod
    def of(cls, rows: Rows, buckets: Ints, scratch: Scratch) -> "Run":
        """Store rows. Those of one bucket keep their order."""
        order = np.argsort(buckets.astype(np.uint16), kind="stable")
        starts = np.concatenate([[0], np.bincount(buckets, minlength=BUCKETS).cumsum()])
        texts = [lines.take(order) for lines in rows.texts]
        arrays = scratch.save(fresh_name("rows"), rows.numbers.take(order, axis=0), *(lines.data for lines in texts))
        return cls(arrays, [starts, *(lines.starts[starts] for lines in texts)])

    @property
    def sizes(self) -> Ints:
        """The bytes in each bucket."""
        numbers, *texts = map(np.diff, self.starts)
        return sum(texts, numbers * 8 * self.arrays[0].shape[1])


def parts(runs: Sequence[Run]) -> list[slice]:
    """Ranges of buckets that each hold about `PART_BYTES`, and none of which is empty."""
    sizes = sum((run.sizes for run in runs), np.zeros(BUCKETS, np.int64))
    filled = np.flatnonzero(sizes)
    _, firsts = np.unique((sizes.cumsum() - sizes)[filled] // PART_BYTES, return_index=True)
    return [slice(start, stop) for start, stop in pairwise([*filled[firsts].tolist(), BUCKETS])]


def load(runs: Sequence[Run], part: slice) -> Rows:
    """The rows of some buckets, run after run."""

    def column(at: int) -> NDArray[Any]:
        pieces = [run.arrays[at].load(int(run.starts[at][part.start]), int(run.starts[at][part.stop])) for run in runs]
        return np.concatenate(pieces)

    return Rows(column(0), [Lines(column(at)) for at in range(1, len(runs[0].arrays))])
