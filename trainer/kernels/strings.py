"""Kernels over many strings, kept as lines of bytes in one array: string i is pool[starts[i] : starts[i + 1] - 1]."""

from typing import Any

import numpy as np
from numba import int64, uint64

from firth.arrays import Ints, Mask
from trainer.kernels import inline, kernel

NEWLINE = ord("\n")
TAIL, ENTRY = range(2)
"""The columns of `slots`: a string's last 8 bytes; and its length in the high half, with its number in the low."""
LOW_HALF = 0xFFFFFFFF
GOLDEN = 0x9E3779B97F4A7C15
"""Multiplying by this mixes every bit into the high ones."""


@inline
def _slot(slots: Ints, digest: Any, last: Any, pool: Ints, start: Any, length: Any, starts: Ints) -> Any:
    """The slot of the string at pool[start : start + length], or the empty one where it belongs."""
    slot = (digest ^ digest >> uint64(29)) * uint64(GOLDEN) >> uint64(32)
    while True:
        slot = slot + uint64(1) & uint64(len(slots) - 1)
        entry = slots[slot, ENTRY]
        same = (slots[slot, TAIL] == last) & (entry >> uint64(32) == length)
        if same and length > 8:
            other = uint64(starts[entry & uint64(LOW_HALF)])
            for i in range(length - uint64(8)):
                if pool[other + i] != pool[start + i]:
                    same = False
                    break
        if same or not entry:
            return slot


@kernel
def intern(
    text: Ints, alphabet: Ints, end_mark: int, slots: Ints, pool: Ints, starts: Ints, size: int, out: Ints
) -> tuple[int, int, int]:
    """Write to `out` the number of each string in `text`, and -1 for each `end_mark`.

    Each byte is read as alphabet[0, byte], and those that become NEWLINE separate the strings;
    `text` ends in one. A string's last byte is read as alphabet[1, byte] instead. A new string
    gets the number `size`, a slot in the hash table and a line in `pool`. Only strings of over
    8 bytes are compared with the pool. Stops early when `starts` is full. Returns the bytes
    read, the numbers written, and the new size.
    """
    found = uint64(0)
    start = end = uint64(starts[size])
    digest = last = uint64(0)
    for at in range(len(text)):
        following = text[uint64(min(at + 1, len(text) - 1))]
        is_last = alphabet[0, following] == NEWLINE
        byte = alphabet[uint64(is_last), text[at]]
        if byte != NEWLINE:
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
                slots[slot, ENTRY] = length << uint64(32) | uint64(size)
                pool[end] = NEWLINE
                size += 1
                start = end + uint64(1)
                starts[size] = start
            out[found] = slots[slot, ENTRY] & uint64(LOW_HALF)
            found += uint64(1)
            end = start
            digest = last = uint64(0)
        if text[at] == end_mark:
            out[found] = -1
            found += uint64(1)
        if size + 1 == len(starts):
            return at + 1, int64(found), size
    return len(text), int64(found), size


@kernel
def take(pool: Ints, starts: Ints, chosen: Ints, out: Ints) -> None:
    """Copy the chosen lines to `out`, one after another."""
    size = 0
    for line in chosen:
        for at in range(starts[line], starts[line + 1]):
            out[size] = pool[at]
            size += 1


@kernel
def made_of(pool: Ints, starts: Ints, allowed: Mask) -> Mask:
    """Which strings hold only allowed bytes."""
    result = np.ones(len(starts) - 1, np.bool_)
    for line in range(len(result)):
        for at in range(starts[line], starts[line + 1] - 1):
            result[line] &= allowed[pool[at]]
    return result


@kernel
def hashes(pool: Ints, starts: Ints) -> Ints:
    """16 bits for each string, which have nothing to do with its slot: h = (h + byte) * GOLDEN, over its line."""
    result = np.empty(len(starts) - 1, np.uint16)
    for line in range(len(result)):
        digest = uint64(0)
        for at in range(starts[line], starts[line + 1]):
            digest = (digest + uint64(pool[at])) * uint64(GOLDEN)
        result[line] = digest >> uint64(48)
    return result
