"""What word2vec does around its steps: it thins the text, draws noise words, and merges copies of rows."""

from typing import Any

import numpy as np
from numba import uint32, uint64
from numba.extending import register_jitable

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, load, splat, store, total
from trainer.kernels.logistic import next_state

CERTAIN = 1 << 24
"""A chance of 1. Chances are compared with the top 24 bits of the random state."""
CHANCE, ALIAS = range(2)
"""The columns of an alias table."""


@inline
def _use_copies(rows: Ints, count: int, hot: int, offset: int) -> None:
    """Point the `hot` most frequent words to the thread's own rows, at `offset`."""
    for i in range(count):
        rows[i] += uint32(offset) * uint32(rows[i] < uint32(hot))


@kernel
def subsample(
    ids: Ints, first: int, last: int, keep: Ints, state: Any, margin: int, hot: int, offset: int
) -> tuple[Ints, Ints, int, int]:
    """Keep each word with probability keep[word] / CERTAIN, unless it is then alone in its document.

    Returns the rows of the kept words, their documents' numbers, and the range of those that came
    from ids[first:last]. Both arrays have `margin` fillers at each end. The `hot` most frequent
    words point to the thread's own rows, at `offset`.
    """
    rows = np.empty(len(ids) + 2 * margin + 1, np.uint32)
    documents = np.empty(len(rows), np.int32)
    size = document_start = start = stop = margin
    document = 0
    for at in range(len(ids)):
        word = ids[at]
        if word >= 0:
            state = next_state(state)
            rows[uint64(size)] = word
            documents[uint64(size)] = document
            size += state >> uint64(40) < keep[uint32(word)]
        else:
            alone = size == document_start + 1
            size -= alone
            document_start = size
            document += 1
            start = min(start, size)
            stop = min(stop, size)
        start = size if at < first else start
        stop = size if at < last else stop
    for i in range(margin):
        rows[i] = rows[size + i] = 0
        documents[i] = documents[size + i] = -1
    _use_copies(rows, size + margin, hot, offset)
    return rows, documents, start, stop


@kernel
def alias_table(scaled: Floats) -> Ints:
    """Walker's alias table for probabilities that are scaled to a mean of 1, which it overwrites.

    Row w holds the chance, out of CERTAIN, that a draw of w stands, and the word that replaces it otherwise.
    """
    table = np.empty((len(scaled), 2), np.uint32)
    for word in range(len(scaled)):
        table[word, CHANCE] = CERTAIN
        table[word, ALIAS] = word
    large = 0
    for start in range(len(scaled)):
        small = start
        while small <= start and scaled[small] < 1 and table[small, ALIAS] == small:
            while large < len(scaled) and scaled[large] < 1:
                large += 1
            if large == len(scaled):
                break
            table[small, CHANCE] = scaled[small] * CERTAIN
            table[small, ALIAS] = large
            scaled[large] -= 1 - scaled[small]
            small = large
    return table


@kernel
def draw_noise(table: Ints, count: int, state: Any, hot: int, offset: int) -> Ints:
    """The rows of `count` noise words."""
    rows = np.empty(count + 1, np.uint32)
    for i in range(count):
        state = next_state(state)
        word = (state >> uint64(32)) * uint64(len(table)) >> uint64(32)
        stands = (state >> uint64(8) & uint64(CERTAIN - 1)) < table[word, CHANCE]
        rows[i] = word
        rows[uint64(i + stands)] = table[word, ALIAS]  # a branch here would be mispredicted half of the time
    _use_copies(rows, count, hot, offset)
    return rows[:count]


def trust(separate: Any, together: Any) -> Any:
    """How much of several changes δ to one row to apply: min(1, 1.5 · Σ‖δ‖² / ‖Σδ‖²).

    Changes that are independent add up. Changes that agree have each made the same correction,
    so they are about averaged: their sum would overshoot, and with many copies diverge.
    """
    return 1.5 * separate / np.maximum(together + 1e-30, 1.5 * separate)


register_jitable(trust)


@kernel
def exchange(matrix: Floats, offset: int, before: Floats, sums: Floats, squares: Floats, thread: int) -> None:
    """Merge a thread's own rows, at `offset`, into the first rows of `matrix`, and copy those back.

    `before` holds its rows as they were last copied. sums[0] and squares[0] are the running Σδ and Σ‖δ‖²
    of all threads, and sums[thread] and squares[thread] are what they were at that time.
    """
    everyone = sums[0]
    mine = sums[thread]
    for row in range(len(before)):
        separate = together = splat(0)
        for d in range(0, matrix.shape[1], LANES):
            change = load(matrix, offset + row, d) - load(before, row, d)
            running = load(everyone, row, d) + change
            since = running - load(mine, row, d)
            store(everyone, row, d, running)
            store(mine, row, d, running)
            separate = separate + change * change
            together = together + since * since
        squares[0, row] += total(separate)
        share = splat(trust(squares[0, row] - squares[thread, row], total(together)))
        squares[thread, row] = squares[0, row]
        for d in range(0, matrix.shape[1], LANES):
            merged = load(matrix, row, d) + share * (load(matrix, offset + row, d) - load(before, row, d))
            store(matrix, row, d, merged)
            store(matrix, offset + row, d, merged)
            store(before, row, d, merged)
