"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013), four words at a time.

Four neighbouring words share their context rows and one set of noise words, so each row that is
fetched from memory is used four times from registers. The random window size and the number of
negatives become weights on the pairs, which keeps the expected gradient of the original method.
Pair (target j, word i) is at j * BLOCK + i in `weights` and `gradient`.

Matrices come from `lanes.padded`, so that their rows are whole registers.
"""

from typing import Any

import numpy as np
from numba import float32, uint32, uint64
from numba.extending import register_jitable

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, LINE, load, prefetch, splat, store, total
from trainer.kernels.logistic import BLOCK, Rows, gradients, next_state, score

CERTAIN = 1 << 24
"""A chance of 1. Chances are compared with the top 24 bits of the random state."""
CHANCE, ALIAS = range(2)
"""The columns of an alias table."""
FILTER_SIZE = 4096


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
            rows[size] = word + offset * (word < hot)
            documents[size] = document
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
        rows[i] = rows[size + i] = offset * (hot > 0)
        documents[i] = documents[size + i] = -1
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
    rows = np.empty(count, np.uint32)
    for i in range(count):
        word = (next_state(state) >> uint64(32)) * uint64(len(table)) >> uint64(32)
        state = next_state(next_state(state))
        stands = state >> uint64(40) < table[word, CHANCE]
        chosen = np.int64(word) if stands else np.int64(table[word, ALIAS])
        rows[i] = chosen + offset * (chosen < hot)
    return rows


@inline
def _weigh_window(documents: Ints, at: int, last: int, window: int, scale: Any, weights: Floats) -> None:
    """scale · (window + 1 - distance) / window for words of one document that are within the window."""
    step = scale / float32(window)
    for j in range(BLOCK + 2 * window):
        for i in range(BLOCK):
            distance = abs(j - window - i)
            same_document = documents[uint64(at - window + j)] == documents[uint64(at + i)]
            paired = (distance > 0) & (at + i < last) & same_document
            weights[uint64(j * BLOCK + i)] = step * float32(max(window + 1 - distance, 0) * paired)


@inline
def _weigh_noise(targets: Ints, span: int, negative: int, weights: Floats, stale: bool, seen: Ints, at: int) -> bool:
    """Give the noise words `negative` times the weight of each true pair, less any that they equal.

    Unless `stale`, the weights are taken to be right but for such clashes. Returns whether there was one.
    `seen` is a small filter that rules most clashes out.
    """
    clash = False
    for j in range(span):
        seen[targets[j] & uint32(FILTER_SIZE - 1)] = at
    for n in range(span, len(targets)):
        suspect = seen[targets[uint64(n)] & uint32(FILTER_SIZE - 1)] == at
        if suspect or (stale and (n == span or clash)):
            for i in range(BLOCK):
                weight = float32(0)
                for j in range(span):
                    weight += weights[uint64(j * BLOCK + i)] * (targets[j] != targets[uint64(n)])
                weights[uint64(n * BLOCK + i)] = weight * float32(negative / (len(targets) - span))
        elif stale:
            for i in range(BLOCK):
                weights[uint64(n * BLOCK + i)] = weights[uint64(span * BLOCK + i)]
        clash |= suspect
    return clash


@inline
def _learn(
    inputs: Floats,
    rows: Rows,
    outputs: Floats,
    targets: Ints,
    weights: Floats,
    signs: Floats,
    gradient: Floats,
    change: Floats,
    upcoming: Ints,
) -> Any:
    """One step on every pair of 4 input rows and an even number of target rows. Returns the loss.

    Targets move in place, and the inputs' steps are added to the same rows of `change`. The
    `upcoming` output rows are prefetched inside the arithmetic, where it does not stall.
    """
    score(inputs, rows, outputs, targets, gradient)
    loss = gradients(gradient, weights, signs)
    r0, r1, r2, r3 = rows
    # Move each target y by its gradients g, and gather the inputs' steps in e.
    for d in range(0, inputs.shape[1], LANES):
        x0, x1, x2, x3 = load(inputs, r0, d), load(inputs, r1, d), load(inputs, r2, d), load(inputs, r3, d)
        e0 = e1 = e2 = e3 = splat(0)
        for j in range(len(upcoming)):
            prefetch(outputs, upcoming[j], d)
        for j in range(len(targets)):
            y = load(outputs, targets[j], d)
            g0, g1 = splat(gradient[0, j * BLOCK]), splat(gradient[0, j * BLOCK + 1])
            g2, g3 = splat(gradient[0, j * BLOCK + 2]), splat(gradient[0, j * BLOCK + 3])
            e0, e1, e2, e3 = e0 + g0 * y, e1 + g1 * y, e2 + g2 * y, e3 + g3 * y
            store(outputs, targets[j], d, y + g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3)
        store(change, r0, d, load(change, r0, d) + e0)
        store(change, r1, d, load(change, r1, d) + e1)
        store(change, r2, d, load(change, r2, d) + e2)
        store(change, r3, d, load(change, r3, d) + e3)
    return loss


@inline
def _gather(
    words: Ints,
    start: int,
    span: int,
    noise: Ints,
    block: int,
    targets: Ints,
    upcoming: Ints,
    inputs: Floats,
    ahead: int,
) -> None:
    """List this block's true and noise targets and the next one's new ones, and prefetch its new inputs."""
    shared = len(targets) - span
    fresh = len(upcoming) - BLOCK
    for j in range(span):
        targets[j] = words[uint64(start + j)]
    for j in range(shared):
        targets[uint64(span + j)] = noise[uint64(block * fresh + j)]
    for j in range(fresh):
        upcoming[BLOCK + j] = noise[uint64(block * fresh + shared + j)]
    for i in range(BLOCK):
        upcoming[i] = words[uint64(start + span + i)]
        for column in range(0, inputs.shape[1], LINE):
            prefetch(inputs, words[uint64(ahead + i)], column)


@inline
def _sum(values: Floats, count: int) -> Any:
    result = float32(0)
    for p in range(count):
        result += values[p]
    return result


@kernel
def skip_gram(
    words: Ints,
    documents: Ints,
    first: int,
    last: int,
    noise: Ints,
    inputs: Floats,
    outputs: Floats,
    window: int,
    negative: int,
    fresh: int,
    rate: Any,
    signs: Floats,
) -> tuple[float, float]:
    """Each word in words[first:last] predicts its context. Returns the loss and the true pairs' weight.

    `signs` is 1 for each true pair of a block and then -1 for each noise pair. From one block
    to the next, the oldest `fresh` noise words are replaced.
    """
    span = BLOCK + 2 * window
    targets = np.empty(len(signs) // BLOCK, np.uint32)
    upcoming = np.empty(BLOCK + fresh, np.uint32)
    weights = np.empty(len(signs), np.float32)
    gradient = np.empty((1, len(signs)), np.float32)
    seen = np.empty(FILTER_SIZE, np.uint32)
    for i in range(len(seen)):
        seen[i] = 0
    stale = True  # whether the weights differ from those of a block in the middle of a document
    loss = weight = 0.0
    for at in range(first, last, BLOCK):
        _gather(words, at - window, span, noise, (at - first) // BLOCK, targets, upcoming, inputs, at + BLOCK)
        edge = documents[at - window] != documents[at + BLOCK + window - 1] or at + BLOCK > last
        if stale or edge:
            _weigh_window(documents, at, last, window, rate, weights)
        stale = _weigh_noise(targets, span, negative, weights, stale or edge, seen, at) or edge
        rows = (words[at], words[at + 1], words[at + 2], words[at + 3])
        loss += _learn(inputs, rows, outputs, targets, weights, signs, gradient, inputs, upcoming)
        weight += _sum(weights, span * BLOCK)
    return loss / rate, weight / rate


@kernel
def cbow(
    words: Ints,
    documents: Ints,
    first: int,
    last: int,
    noise: Ints,
    inputs: Floats,
    outputs: Floats,
    window: int,
    negative: int,
    fresh: int,
    rate: Any,
    signs: Floats,
) -> tuple[float, float]:
    """As `skip_gram`, but the weighted mean of each word's context predicts the word.

    As in word2vec, each context word takes the mean's whole step, times its weight.
    """
    span = BLOCK + 2 * window
    width = inputs.shape[1]
    targets = np.empty(len(signs) // BLOCK, np.uint32)
    upcoming = np.empty(BLOCK + fresh, np.uint32)
    weights = np.empty(len(signs), np.float32)
    gradient = np.empty((1, len(signs)), np.float32)
    hidden = np.empty((BLOCK, width), np.float32)  # each word's mean context
    error = np.empty((BLOCK, width), np.float32)  # the step for that mean
    share = np.empty(span * BLOCK, np.float32)  # each context word's weight
    normaliser = np.empty(BLOCK, np.float32)
    seen = np.empty(FILTER_SIZE, np.uint32)
    for i in range(len(seen)):
        seen[i] = 0
    stale = True  # whether the weights differ from those of a block in the middle of a document
    loss = weight = 0.0
    for at in range(first, last, BLOCK):
        _gather(words, at, BLOCK, noise, (at - first) // BLOCK, targets, upcoming, inputs, at + BLOCK + window)
        edge = documents[at - window] != documents[at + BLOCK + window - 1] or at + BLOCK > last
        if stale or edge:
            _weigh_window(documents, at, last, window, float32(1), share)
            for i in range(BLOCK):
                context = float32(0)
                for j in range(span):
                    context += share[j * BLOCK + i]
                normaliser[i] = 1 / context if context else 0
                for j in range(BLOCK):
                    weights[j * BLOCK + i] = rate if context and i == j else 0
        stale = _weigh_noise(targets, BLOCK, negative, weights, stale or edge, seen, at) or edge
        for d in range(0, width, LANES):
            h0 = h1 = h2 = h3 = splat(0)
            for j in range(span):
                x = load(inputs, words[uint64(at - window + j)], d)
                h0, h1 = h0 + splat(share[j * BLOCK]) * x, h1 + splat(share[j * BLOCK + 1]) * x
                h2, h3 = h2 + splat(share[j * BLOCK + 2]) * x, h3 + splat(share[j * BLOCK + 3]) * x
            for i, h in enumerate((h0, h1, h2, h3)):
                store(hidden, i, d, h * splat(normaliser[i]))
                store(error, i, d, splat(0))
        loss += _learn(hidden, (0, 1, 2, 3), outputs, targets, weights, signs, gradient, error, upcoming)
        weight += _sum(weights, BLOCK * BLOCK)
        for d in range(0, width, LANES):
            e0, e1, e2, e3 = load(error, 0, d), load(error, 1, d), load(error, 2, d), load(error, 3, d)
            for j in range(span):
                row = words[uint64(at - window + j)]
                x = load(inputs, row, d) + splat(share[j * BLOCK]) * e0 + splat(share[j * BLOCK + 1]) * e1
                store(inputs, row, d, x + splat(share[j * BLOCK + 2]) * e2 + splat(share[j * BLOCK + 3]) * e3)
    return loss / rate, weight / rate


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
