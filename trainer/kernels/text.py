"""Kernels that turn bytes into word ids. An id of -1 ends a document."""

from typing import Any

import numpy as np
from numba import int64, uint64

from firth.arrays import Ints
from trainer.kernels import inline, kernel

SPACE = ord(" ")
NEWLINE = ord("\n")
TAIL, ENTRY = range(2)
"""The columns of `slots`: a run's last 8 bytes; and its length in the high half, with its number in the low."""


@inline
def _slot(slots: Ints, digest: Any, last: Any, pool: Ints, start: Any, length: Any, starts: Ints) -> Any:
    """The slot of the run at pool[start : start + length], or the empty one where it belongs."""
    slot = (digest ^ digest >> uint64(29)) * uint64(0x9E3779B97F4A7C15) >> uint64(40)
    while True:
        slot = slot + uint64(1) & uint64(len(slots) - 1)
        entry = slots[slot, ENTRY]
        same = (slots[slot, TAIL] == last) & (entry >> uint64(32) == length)
        if same and length > 8:
            other = uint64(starts[entry & uint64(0xFFFFFFFF)])
            for i in range(length - uint64(8)):
                if pool[other + i] != pool[start + i]:
                    same = False
                    break
        if same or not entry:
            return slot


@kernel
def intern(
    text: Ints, simplified: Ints, slots: Ints, pool: Ints, starts: Ints, runs: int, out: Ints
) -> tuple[int, int, int]:
    """Write to `out` the number of each run of non-space bytes, and 0 for each line break.

    Each byte is first replaced by simplified[0, byte], or by simplified[1, byte] if a space follows.
    `text` ends in a space or line break. A new run gets the next number, a slot in the hash table
    and a line in `pool`, at starts[number]. A slot holds a run's last 8 bytes, length and number,
    so only longer runs are compared with the pool. Stops early if the table fills; returns the
    bytes read, the numbers written, and how many runs there are now.
    """
    found = uint64(0)
    start = end = uint64(starts[runs])
    digest = last = uint64(0)
    for at in range(len(text)):
        following = text[uint64(min(at + 1, len(text) - 1))]
        ends_run = simplified[0, following] == SPACE
        byte = simplified[uint64(ends_run), text[at]]
        if byte != SPACE:
            pool[end] = byte
            end += uint64(1)
            last = last << uint64(8) | uint64(byte)
            digest = (digest << uint64(7) | digest >> uint64(57)) + last
            continue
        if end > start:
            length = end - start
            slot = _slot(slots, digest, last, pool, start, length, starts)
            if not slots[slot, ENTRY]:
                slots[slot, TAIL] = last
                slots[slot, ENTRY] = length << uint64(32) | uint64(runs)
                pool[end] = NEWLINE
                runs += 1
                start = end + uint64(1)
                starts[runs] = start
            out[found] = slots[slot, ENTRY] & uint64(0xFFFFFFFF)
            found += uint64(1)
            end = start
            digest = last = uint64(0)
        if text[at] == NEWLINE:
            out[found] = 0
            found += uint64(1)
        if runs * 10 >= len(slots) * 7:
            return at + 1, int64(found), runs
    return len(text), int64(found), runs


@kernel
def expand(runs: Ints, starts: Ints, tokens: Ints, counts: Ints) -> Ints:
    """Each run's tokens, which are tokens[starts[run] : starts[run + 1] - 1]. Adds to `counts`."""
    size = 0
    for run in runs:
        size += starts[run + 1] - starts[run] - 1 if run else 1
    ids = np.empty(size, np.int32)
    size = 0
    for run in runs:
        if run == 0:
            ids[size] = -1
            size += 1
            continue
        for at in range(starts[run], starts[run + 1] - 1):
            ids[size] = tokens[at]
            counts[tokens[at]] += 1
            size += 1
    return ids


@kernel
def compact(ids: Ints, counts: Ints) -> tuple[int, bool]:
    """Close up, in place, ids below -1 and repeated document ends, and add the words to `counts`.

    Returns the new length, and whether any two words stand side by side.
    """
    size = 0
    previous = -2
    paired = False
    for word in ids:
        if word >= 0:
            counts[word] += 1
            paired |= previous >= 0
        elif word < -1 or previous == -1:
            continue
        ids[size] = word
        previous = word
        size += 1
    return size, paired
