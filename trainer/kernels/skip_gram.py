"""Skip-gram with negative sampling (Mikolov et al. 2013), four neighbouring words at a time.

The words of such a block share their context rows and one set of noise words, so each row that is
fetched from memory is used four times from registers. The random window size and the number of
negatives become weights on the pairs, which keeps the expected gradient of the original method.
Pair (target j, word i) is at j * BLOCK + i in `weights` and `gradient`.

Matrices come from `lanes.padded`, so that their rows are whole registers.
"""

from typing import Any

import numpy as np
from numba import float32, uint32, uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, load, prefetch, splat, store
from trainer.kernels.logistic import BLOCK, Rows, fetch, gradients, move, score

FILTER_SIZE = 4096


def pair_weights(window: int) -> Floats:
    """The weight of each pair of a block's words and its context, which stops up to 2 words short of the window.

    word2vec takes a pair with a chance that falls with its distance. A distant pair fits into only
    some of the four places that a word can have in a block, and weighs that much more where it does.
    """
    side = max(window - 2, min(window, 2))  # stopping 3 short costs a point on analogies
    distance = abs(np.arange(-side, BLOCK + side)[:, None] - np.arange(BLOCK))
    chance = np.maximum(window + 1 - distance, 0) / window * (distance > 0)
    fits = np.minimum(side + BLOCK - distance, BLOCK) / BLOCK
    return (chance / fits).astype(np.float32).ravel()


@inline
def _weigh_window(documents: Ints, at: int, first: int, last: int, usual: Floats, weights: Floats) -> Any:
    """The `usual` weight for each true pair that is in one document and whose word is in range. Returns their sum."""
    span = len(usual) // BLOCK
    start = at - (span - BLOCK) // 2
    together = float32(0)
    for j in range(span):
        for i in range(BLOCK):
            same_document = documents[uint64(start + j)] == documents[uint64(at + i)]
            weight = usual[uint64(j * BLOCK + i)] * (same_document & (first <= at + i) & (at + i < last))
            weights[uint64(j * BLOCK + i)] = weight
            together += weight
    return together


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
def _list_targets(words: Ints, start: int, span: int, noise: Ints, drawn: int, targets: Ints, upcoming: Ints) -> None:
    """List a block's true and noise targets, and those that will be new in the next block."""
    shared = len(targets) - span
    for j in range(span):
        targets[j] = words[uint64(start + j)]
    for j in range(shared):
        targets[uint64(span + j)] = noise[uint64(drawn + j)]
    for i in range(BLOCK):
        upcoming[i] = words[uint64(start + span + i)]
    for j in range(len(upcoming) - BLOCK):
        upcoming[BLOCK + j] = noise[uint64(drawn + shared + j)]


@inline
def _move_inputs(inputs: Floats, rows: Rows, error: Floats) -> None:
    """Add `error` to the rows, and clear it."""
    for d in range(0, inputs.shape[1], LANES):
        for i in range(BLOCK):
            store(inputs, rows[i], d, load(inputs, rows[i], d) + load(error, i, d))
            store(error, i, d, splat(0))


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
    error: Floats,
    usual: Floats,
    negative: int,
    shared: int,
    fresh: int,
) -> tuple[float, float]:
    """Each word in words[first:last] predicts its context. Returns the loss and the true pairs' weight.

    `usual` is `pair_weights` times the rate, and `error` is BLOCK rows of zeros. The first block starts
    `phase` words early. From one block to the next, the oldest `fresh` of the `shared` noise words are replaced.
    """
    span = len(usual) // BLOCK
    side = (span - BLOCK) // 2
    targets = np.empty(span + shared, np.uint32)
    upcoming = np.empty(BLOCK + fresh, np.uint32)
    weights = np.empty(len(targets) * BLOCK, np.float32)
    signs = np.empty(len(weights), np.float32)
    gradient = np.empty((1, len(weights)), np.float32)
    seen = np.empty(FILTER_SIZE, np.uint32)
    for pair in range(len(signs)):
        signs[pair] = 1 if pair < len(usual) else -1
    for i in range(len(seen)):
        seen[i] = 0
    stale = True  # whether the weights differ from those of a block in the middle of a document
    true_weight = float32(0)
    loss = weight = 0.0
    for block, at in enumerate(range(first - phase, last, BLOCK)):
        _list_targets(words, at - side, span, noise, block * fresh, targets, upcoming)
        # The first line of every upcoming row at once, so that their pages are looked up side by side.
        for j in range(len(upcoming)):
            prefetch(outputs, upcoming[j], 0)
        for i in range(BLOCK):
            prefetch(inputs, words[uint64(at + BLOCK + i)], 0)

        edge = documents[at - side] != documents[at + BLOCK + side - 1] or at < first or at + BLOCK > last
        if stale or edge:
            true_weight = _weigh_window(documents, at, first, last, usual, weights)
        stale = _weigh_noise(targets, span, negative, weights, stale or edge, seen, at) or edge
        weight += true_weight

        rows = (words[at], words[at + 1], words[at + 2], words[at + 3])
        score(inputs, rows, outputs, targets, gradient)
        for i in range(BLOCK):
            fetch(inputs, words[uint64(at + BLOCK + i)])
        loss += gradients(gradient, weights, signs)
        move(inputs, rows, outputs, targets, gradient, error, upcoming)
        _move_inputs(inputs, rows, error)
    return loss, weight
