"""CBOW with negative sampling (Mikolov et al. 2013), at four distant places of the text at once.

The four words of such a block share one set of noise words, so each noise row is fetched once for
all of them. They are not neighbours, whose contexts would be almost the same: a noise row would
take one step four times, and a context word would meet the same noise in most of its windows.

Pair (noise word j, word i) is at j * BLOCK + i in `weights` and `gradient`, and the true pairs follow.
Matrices come from `lanes.padded`, so that their rows are whole registers.
"""

from typing import Any

import numpy as np
from numba import float32, uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, load, prefetch, splat, store, store_totals
from trainer.kernels.logistic import BLOCK, Rows, fetch, gradients, move, score

EVERY_ROW = (0, 1, 2, 3)


@inline
def _context(documents: Ints, at: int, radius: int) -> tuple[int, int]:
    """How many words of its own document a word has within `radius`, before it and after it."""
    before = after = radius
    while documents[uint64(at - before)] != documents[uint64(at)]:
        before -= 1
    while documents[uint64(at + after)] != documents[uint64(at)]:
        after -= 1
    return before, after


@inline
def _pool(inputs: Floats, words: Ints, at: int, before: int, after: int, hidden: Floats, i: int) -> None:
    """Add the mean of a word's context to hidden[i], a word from each side at a time."""
    share = float32(1) / float32(before + after)
    for k in range(1, max(before, after) + 1):
        left, right = words[uint64(at - k)], words[uint64(at + k)]
        u, v = splat(share * (k <= before)), splat(share * (k <= after))
        for d in range(0, inputs.shape[1], LANES):
            store(hidden, i, d, load(hidden, i, d) + u * load(inputs, left, d) + v * load(inputs, right, d))


@inline
def _spread(inputs: Floats, words: Ints, at: int, before: int, after: int, error: Floats, i: int) -> None:
    """Add error[i] to each word of that context: as in word2vec, each takes the mean's whole step."""
    for k in range(1, max(before, after) + 1):
        left, right = words[uint64(at - k)], words[uint64(at + k)]
        u, v = splat(k <= before), splat(k <= after)
        for d in range(0, inputs.shape[1], LANES):
            e = load(error, i, d)
            store(inputs, left, d, load(inputs, left, d) + u * e)
            store(inputs, right, d, load(inputs, right, d) + v * e)


@inline
def _weigh(word: int, i: int, weight: Any, noise: Ints, negative: int, weights: Floats) -> None:
    """Give word i's true pair `weight`, and its noise words `negative` times as much, less any that it equals."""
    noise_weight = weight * float32(negative) / float32(len(noise))
    for j in range(len(noise)):
        weights[uint64(j * BLOCK + i)] = noise_weight * (noise[j] != word)
    weights[uint64(len(noise) * BLOCK + i)] = weight


@inline
def _score_true(hidden: Floats, outputs: Floats, rows: Rows, scores: Floats, place: int) -> None:
    """Write the product of each mean with its own word at `place`, and four zeros after them."""
    a0 = a1 = a2 = a3 = zero = splat(0)
    for d in range(0, hidden.shape[1], LANES):
        a0 = a0 + load(hidden, 0, d) * load(outputs, rows[0], d)
        a1 = a1 + load(hidden, 1, d) * load(outputs, rows[1], d)
        a2 = a2 + load(hidden, 2, d) * load(outputs, rows[2], d)
        a3 = a3 + load(hidden, 3, d) * load(outputs, rows[3], d)
    store_totals(scores, 0, place, (a0, a1, a2, a3, zero, zero, zero, zero))


@inline
def _move_true(hidden: Floats, outputs: Floats, rows: Rows, gradient: Floats, place: int, error: Floats) -> None:
    """Move each word y by its gradient g, and start `error` with its mean's step."""
    for i in range(BLOCK):
        g = splat(gradient[0, uint64(place + i)])
        for d in range(0, hidden.shape[1], LANES):
            y = load(outputs, rows[i], d)
            store(error, i, d, g * y)
            store(outputs, rows[i], d, y + g * load(hidden, i, d))


@inline
def _look_up_pages(words: Ints, places: Rows, window: int, noise: Ints, inputs: Floats, outputs: Floats) -> None:
    """Fetch the first line of each of the next block's new rows at once, so that the waits overlap."""
    for i in range(BLOCK):
        prefetch(inputs, words[uint64(places[i] + window + 1)], 0)
        prefetch(outputs, words[uint64(places[i] + 1)], 0)
    for j in range(len(noise)):
        prefetch(outputs, noise[j], 0)


@kernel
def learn(
    words: Ints,
    documents: Ints,
    first: int,
    last: int,
    phase: int,
    noise: Ints,
    inputs: Floats,
    outputs: Floats,
    hidden: Floats,
    error: Floats,
    window: int,
    negative: int,
    rate: Any,
) -> tuple[float, float]:
    """The mean of its context predicts each word in words[first:last]. Returns the loss and the true pairs' weight.

    The window's radius takes each size in turn, from 1 + `phase` on. `noise` has a row for each
    block and one more. `hidden` and `error` are BLOCK rows of zeros, for the means and their steps.
    """
    true_pairs = noise.shape[1] * BLOCK
    weights = np.empty(true_pairs + 2 * BLOCK, np.float32)
    signs = np.empty(len(weights), np.float32)
    gradient = np.empty((1, len(weights)), np.float32)
    contexts = np.empty((BLOCK, 2), np.int64)
    for pair in range(len(weights)):
        weights[pair] = 0
        signs[pair] = -1 if pair < true_pairs else 1
    quarter = (last - first + BLOCK - 1) // BLOCK
    loss = weight = 0.0
    for block in range(quarter):
        at = first + block
        places = (at, at + quarter, at + 2 * quarter, at + 3 * quarter)
        rows = (words[places[0]], words[places[1]], words[places[2]], words[places[3]])
        radius = 1 + (phase + block) % window
        _look_up_pages(words, places, window, noise[block + 1], inputs, outputs)
        for i in range(BLOCK):
            before, after = _context(documents, places[i], radius if places[i] < last else 0)
            contexts[i, 0], contexts[i, 1] = before, after
            _pool(inputs, words, places[i], before, after, hidden, i)
            fetch(inputs, words[uint64(places[i] + window + 1)])
            own_weight = rate if before + after else float32(0)
            _weigh(rows[i], i, own_weight, noise[block], negative, weights)
            weight += own_weight

        score(hidden, EVERY_ROW, outputs, noise[block], gradient)
        _score_true(hidden, outputs, rows, gradient, true_pairs)
        loss += gradients(gradient, weights, signs)
        _move_true(hidden, outputs, rows, gradient, true_pairs, error)
        move(hidden, EVERY_ROW, outputs, noise[block], gradient, error, noise[block + 1])
        for i in range(BLOCK):
            fetch(outputs, words[uint64(places[i] + 1)])
            _spread(inputs, words, places[i], contexts[i, 0], contexts[i, 1], error, i)
            for d in range(0, hidden.shape[1], LANES):
                store(hidden, i, d, splat(0))
    return loss, weight
