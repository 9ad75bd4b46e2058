"""Some items of a basket predict the others, at a cost that is linear in its size.

A shuffled basket is split in four places: after one item, and somewhere in each third of the rest.
The m items before a split make h = Σ word / √m. By noise-contrastive estimation (Gutmann and
Hyvärinen 2010) with k noise items, the logit of item c is h · context(c) − log k. It should be
high for the items after the split, and low for noise. Each row has one AdaGrad sum.
"""

from typing import Any

import numpy as np
from numba import float32, uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline, kernel
from trainer.kernels.lanes import LANES, LINE, load, prefetch, splat, store, total
from trainer.kernels.logistic import BLOCK, gradients, next_state, score

LONGEST = 64
"""A larger basket is dealt into pieces, anew in each epoch."""
LEAST_NOISE = 10
MOST_NOISE = 40
"""A piece meets as many noise items as it has items, and `LEAST_NOISE` more, up to this."""
FRESH_NOISE = 8
"""How many of them are replaced for the next piece."""
DECAY = 0.005
"""Weight decay, for each basket that an item is in. It draws an item of which little is known to the bestsellers."""


@inline
def _below(state: Any, limit: int) -> Any:
    """A number from 0 up to `limit`, from the top of a random state."""
    return np.int64((state >> uint64(32)) * uint64(limit) >> uint64(32))


@kernel
def cut(documents: Ints, longest: int, at_random: bool, state: Any) -> Ints:
    """Where pieces of at most `longest` items start, and where the last ends. None spans two documents.

    With `at_random`, a document's first piece has any length. Two items at distance d then share a
    piece with the chance 1 − d / longest, which is how word2vec weighs its window.
    """
    starts = np.empty(len(documents) + 1, np.int64)
    pieces = room = 0
    for at in range(len(documents)):
        is_first = at == 0 or documents[at] != documents[at - 1]
        if is_first or room == 0:
            state = next_state(state)
            room = 1 + _below(state, longest) if is_first and at_random else longest
            starts[pieces] = at
            pieces += 1
        room -= 1
    starts[pieces] = len(documents)
    return starts[: pieces + 1]


@inline
def _deal(items: Ints, targets: Ints, splits: Ints, state: Any) -> Any:
    """Shuffle the items into `targets`, and choose how many stand before each split. Returns the random state."""
    for j in range(len(items)):
        state = next_state(state)
        place = _below(state, j + 1)
        targets[j] = targets[place]
        targets[place] = items[j]
    others = len(items) - 1
    splits[0] = 1
    for i in range(1, BLOCK):
        state = next_state(state)
        splits[i] = 1 + ((i - 1) * others + _below(state, others)) // (BLOCK - 1)
    return state


@inline
def _pool(inputs: Floats, targets: Ints, splits: Ints, scales: Floats, hidden: Floats) -> None:
    """h for each split, from one running sum. `scales` gets each 1 / √m."""
    for i in range(BLOCK):
        scales[i] = float32(1) / np.sqrt(float32(splits[i]))
    for d in range(0, inputs.shape[1], LANES):
        running = splat(0)
        for i in range(BLOCK):
            for j in range(splits[i - 1] if i else 0, splits[i]):
                running = running + load(inputs, targets[j], d)
            store(hidden, i, d, running * splat(scales[i]))


@inline
def _weigh(targets: Ints, size: int, splits: Ints, negative: int, weights: Floats, signs: Floats) -> Any:
    """The t items after a split weigh √t together, so that large baskets do not drown small ones.

    Noise weighs `negative` times as much, but nothing where it is a given item. Returns the true pairs' weight.
    """
    true_weight = float32(0)
    for i in range(BLOCK):
        together = np.sqrt(float32(size - splits[i]))
        true_weight += together
        for j in range(size):
            weights[j * BLOCK + i] = float32(j >= splits[i]) / together
            signs[j * BLOCK + i] = 1
        for n in range(size, len(targets)):
            weights[n * BLOCK + i] = together * float32(negative / (len(targets) - size))
            signs[n * BLOCK + i] = -1
    for j in range(splits[BLOCK - 1]):
        for n in range(size, len(targets)):
            if targets[n] == targets[j]:
                for i in range(BLOCK):
                    weights[n * BLOCK + i] *= j >= splits[i]
    return true_weight


@inline
def _square(matrix: Floats, row: int) -> Any:
    squares = splat(0)
    for d in range(0, matrix.shape[1], LANES):
        squares = squares + load(matrix, row, d) * load(matrix, row, d)
    return total(squares)


@inline
def _choose_rates(targets: Ints, hidden: Floats, gradient: Floats, squares: Floats, rate: Any, rates: Floats) -> None:
    """Add each target's Σ g² ‖h‖² to its AdaGrad sum, and give it the rate that follows."""
    h0, h1, h2, h3 = _square(hidden, 0), _square(hidden, 1), _square(hidden, 2), _square(hidden, 3)
    for j in range(len(targets)):
        g0, g1 = gradient[0, j * BLOCK], gradient[0, j * BLOCK + 1]
        g2, g3 = gradient[0, j * BLOCK + 2], gradient[0, j * BLOCK + 3]
        squares[targets[j]] += g0 * g0 * h0 + g1 * g1 * h1 + g2 * g2 * h2 + g3 * g3 * h3
        rates[j] = rate / np.sqrt(squares[targets[j]])


@inline
def _move_targets(
    outputs: Floats, targets: Ints, size: int, hidden: Floats, gradient: Floats, rates: Floats, error: Floats
) -> None:
    """Move each target y by its gradients g, and leave the gradient of each h in `error`."""
    for d in range(0, outputs.shape[1], LANES):
        h0, h1, h2, h3 = load(hidden, 0, d), load(hidden, 1, d), load(hidden, 2, d), load(hidden, 3, d)
        e0 = e1 = e2 = e3 = splat(0)
        for j in range(len(targets)):
            y = load(outputs, targets[j], d)
            g0, g1 = splat(gradient[0, j * BLOCK]), splat(gradient[0, j * BLOCK + 1])
            g2, g3 = splat(gradient[0, j * BLOCK + 2]), splat(gradient[0, j * BLOCK + 3])
            e0, e1, e2, e3 = e0 + g0 * y, e1 + g1 * y, e2 + g2 * y, e3 + g3 * y
            step = g0 * h0 + g1 * h1 + g2 * h2 + g3 * h3
            if j < size:
                step = step - splat(float32(DECAY)) * y
            store(outputs, targets[j], d, y + splat(rates[j]) * step)
        for i, e in enumerate((e0, e1, e2, e3)):
            store(error, i, d, e)


@inline
def _move_given(
    inputs: Floats, targets: Ints, splits: Ints, scales: Floats, error: Floats, squares: Floats, rate: Any
) -> None:
    """Move each item by the errors of every h that it is part of, which are summed from the last one back."""
    for i in range(BLOCK - 1, -1, -1):
        for d in range(0, inputs.shape[1], LANES):
            later = load(error, i + 1, d) if i + 1 < BLOCK else splat(0)
            store(error, i, d, later + splat(scales[i]) * load(error, i, d))
        square = _square(error, i)
        for j in range(splits[i - 1] if i else 0, splits[i]):
            squares[targets[j]] += square
            own_rate = splat(rate / np.sqrt(squares[targets[j]]))
            for d in range(0, inputs.shape[1], LANES):
                x = load(inputs, targets[j], d)
                store(inputs, targets[j], d, x + own_rate * (load(error, i, d) - splat(float32(DECAY)) * x))


@inline
def _prefetch(matrix: Floats, rows: Ints) -> None:
    for j in range(len(rows)):
        for column in range(0, matrix.shape[1], LINE):
            prefetch(matrix, rows[j], column)


@kernel
def learn(
    items: Ints,
    starts: Ints,
    noise: Ints,
    inputs: Floats,
    outputs: Floats,
    squares: Floats,
    negative: int,
    rate: Any,
    state: Any,
) -> tuple[float, float]:
    """One step for each piece of `items`. Returns the loss and the true pairs' weight.

    `squares` has the AdaGrad sums of the inputs, and of the outputs.
    `noise` holds `FRESH_NOISE` items for each piece, and `MOST_NOISE` more.
    """
    most = LONGEST + MOST_NOISE
    all_targets = np.empty(most, np.uint32)
    weights = np.empty(most * BLOCK, np.float32)
    signs = np.empty(most * BLOCK, np.float32)
    gradient = np.empty((1, most * BLOCK), np.float32)
    rates = np.empty(most, np.float32)
    splits = np.empty(BLOCK, np.int64)
    scales = np.empty(BLOCK, np.float32)
    hidden = np.empty((BLOCK, inputs.shape[1]), np.float32)
    error = np.empty((BLOCK, inputs.shape[1]), np.float32)
    offset = np.log(float32(negative))
    loss = weight = 0.0
    for piece in range(len(starts) - 1):
        size = starts[piece + 1] - starts[piece]
        if size < 2:
            continue
        targets = all_targets[: (size + min(size + LEAST_NOISE, MOST_NOISE)) // 2 * 2]
        pairs = len(targets) * BLOCK
        state = _deal(items[starts[piece] : starts[piece + 1]], targets, splits, state)
        last_noise = piece * FRESH_NOISE + MOST_NOISE
        for n in range(len(targets) - size):
            targets[size + n] = noise[last_noise - 1 - n]
        upcoming = items[starts[piece + 1] : starts[min(piece + 2, len(starts) - 1)]]

        _prefetch(inputs, upcoming)
        _pool(inputs, targets, splits, scales, hidden)
        _prefetch(outputs, upcoming)
        weight += _weigh(targets, size, splits, negative, weights, signs)
        score(hidden, (0, 1, 2, 3), outputs, targets, gradient)
        _prefetch(outputs, noise[last_noise : last_noise + FRESH_NOISE])
        for pair in range(pairs):
            gradient[0, pair] -= offset
        loss += gradients(gradient, weights[:pairs], signs)
        _choose_rates(targets, hidden, gradient, squares[1], rate, rates)
        _move_targets(outputs, targets, size, hidden, gradient, rates, error)
        _move_given(inputs, targets, splits, scales, error, squares[0], rate)
    return loss, weight
