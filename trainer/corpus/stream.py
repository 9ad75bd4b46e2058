"""`Stream`: one long run of word ids, kept in scratch files."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from firth.arrays import Ints, spans
from trainer.runtime.scratch import Scratch, ScratchArray

END = -1
"""The id that follows each document."""
CHUNK = 1 << 22
"""The most ids for one task."""
LOCAL_BLOCK = 1 << 18
"""Ids read at once from a local file: few enough for the CPU's cache."""
REMOTE_BLOCK = 1 << 22
"""Ids read at once where each read is a request."""


@dataclass(frozen=True)
class Stream:
    """Word ids with END after each document. A document may run on from one part into the next."""

    parts: list[ScratchArray]

    @property
    def scratch(self) -> Scratch:
        """The space that holds the parts."""
        return self.parts[0].scratch

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(part.shape[0] for part in self.parts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def read(self, start: int, stop: int) -> Ints:
        """The ids at these positions, with END at any that are outside the corpus."""
        pieces: list[Ints] = []
        if start < 0:
            pieces.append(np.full(-start, END, np.int32))
        at = max(start, 0)
        while at < min(stop, len(self)):
            ids = self._read_within_part(at, stop)
            pieces.append(ids)
            at += len(ids)
        if at < stop or not pieces:
            pieces.append(np.full(stop - at, END, np.int32))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def _read_within_part(self, start: int, stop: int) -> Ints:
        """The ids from `start` to `stop`, or to the end of their part if that comes first."""
        part = bisect_right(self._starts, start) - 1
        offset = self._starts[part]
        stop = min(stop, self._starts[part + 1])
        return self.parts[part].load(start - offset, stop - offset)

    def chunks(self) -> list[slice]:
        """Equal shares for tasks. They depend only on the length, so results do not depend on the executor."""
        even_count = 2 * math.ceil(len(self) / (2 * CHUNK))
        shares = even_count if len(self) > CHUNK // 16 else 1
        return list(spans(len(self), math.ceil(len(self) / shares)))

    def blocks(self, span: slice, reach: int = 0) -> Iterator[tuple[int, Ints]]:
        """(position, ids) over a span, a piece at a time, with `reach` more ids on each side."""
        step = LOCAL_BLOCK if self.scratch.is_local else REMOTE_BLOCK
        for start in range(span.start, span.stop, step):
            stop = min(start + step, span.stop)
            yield start, self.read(start - reach, stop + reach)

    def has_pairs(self) -> bool:
        """Whether any document holds two words."""
        for _, ids in self.blocks(slice(0, len(self)), reach=1):
            is_word = ids != END
            if (is_word[:-1] & is_word[1:]).any():
                return True
        return False

    def count_documents(self, span: slice) -> int:
        """How many documents have their first word in a span."""
        count = 0
        for _, ids in self.blocks(span, reach=1):
            is_end = ids[:-1] == END
            count += int(np.count_nonzero(is_end[:-1] & ~is_end[1:]))
        return count


def translate(ids: Ints, table: Ints) -> Ints:
    """table[ids], with END kept."""
    return np.append(table, np.int32(END)).take(ids)
