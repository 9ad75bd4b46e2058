"""Kernels over strings that are lines of bytes in one array: string i is pool[starts[i] : starts[i + 1] - 1]."""

import numpy as np
from numba import uint64

from firth.arrays import Ints
from trainer.kernels import kernel

NEWLINE = ord("\n")
GOLDEN = 0x9E3779B97F4A7C15
"""Multiplying by this mixes every bit into the high ones."""


@kernel
def take(pool: Ints, starts: Ints, chosen: Ints, out: Ints) -> None:
    """Copy the chosen lines to `out`, one after another."""
    size = 0
    for line in chosen:
        for at in range(starts[line], starts[line + 1]):
            out[size] = pool[at]
            size += 1


@kernel
def digests(pool: Ints, starts: Ints) -> Ints:
    """64 bits for each string: h = (h + byte) * GOLDEN and then h ^= h >> 32, over its line."""
    result = np.empty(len(starts) - 1, np.uint64)
    for line in range(len(result)):
        digest = uint64(0)
        for at in range(starts[line], starts[line + 1]):
            digest = (digest + uint64(pool[at])) * uint64(GOLDEN)
            digest ^= digest >> uint64(32)
        result[line] = digest
    return result


@kernel
def first_equal(pool: Ints, starts: Ints, hashes: Ints) -> Ints:
    """For each string, the number of the first that has the same bytes."""
    mask = 1
    while mask < 2 * len(hashes):
        mask = 2 * mask + 1
    slots = np.full(mask + 1, -1, np.int32)
    result = np.empty(len(hashes), np.int32)
    for line in range(len(hashes)):
        slot = np.int64(hashes[line] & uint64(mask))
        while slots[slot] >= 0:
            other = slots[slot]
            if hashes[other] == hashes[line]:
                at = 0
                while pool[starts[line] + at] == pool[starts[other] + at] != NEWLINE:
                    at += 1
                if pool[starts[line] + at] == pool[starts[other] + at]:
                    break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = line
        result[line] = slots[slot]
    return result
