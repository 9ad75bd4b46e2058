"""Kernels that write streams of word ids. An id of -1 ends a document."""

import numpy as np

from firth.arrays import Ints
from trainer.kernels import inline, kernel


@kernel
def expand(runs: Ints, meanings: Ints, lists: Ints, counts: Ints) -> Ints:
    """The words of each run, with each -1 kept. Adds the words to `counts`.

    meanings[run] is the run's one word. Or it is ~i, and the words are lists[i:], up to the next -1.
    """
    ids = np.empty(_expanded_size(runs, meanings, lists), np.int32)
    size = 0
    for run in runs:
        if run < 0 or meanings[run] >= 0:
            ids[size] = meanings[run] if run >= 0 else -1
            size += 1
            continue
        at = ~meanings[run]
        while lists[at] >= 0:
            ids[size] = lists[at]
            size += 1
            at += 1
    for word in ids:
        if word >= 0:
            counts[word] += 1
    return ids


@inline
def _expanded_size(runs: Ints, meanings: Ints, lists: Ints) -> int:
    size = 0
    for run in runs:
        if run < 0 or meanings[run] >= 0:
            size += 1
            continue
        at = ~meanings[run]
        while lists[at] >= 0:
            size += 1
            at += 1
    return size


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
