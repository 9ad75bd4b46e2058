"""GloVe's AdaGrad step (Pennington et al. 2014, eq. 8).

Matrices come from `lanes.padded`, so that their rows are whole registers.
"""

import numpy as np
from numba import float32

from firth.arrays import Floats, Ints
from trainer.kernels import kernel
from trainer.kernels.lanes import LANES, load, prefetch, splat, store, total

BIAS, VECTOR_SUM, BIAS_SUM = range(3)
"""The columns of a state array: a word's bias, and the AdaGrad sums of its vector and its bias."""
LOG_COUNT, WEIGHT = range(2)
"""The columns of `goals`."""


@kernel
def fit_cells(
    pairs: Ints,
    goals: Floats,
    words: Floats,
    word_state: Floats,
    contexts: Floats,
    context_state: Floats,
    rate: np.float32,
    per_dimension: np.float32,
    bias_rate: np.float32,
) -> float:
    """One step, in order, on each (word, context) pair with its (log count, weight). Returns the loss.

    The loss is Σ weight · (w·c + both biases - log count)² / 2. A vector has one AdaGrad sum, which
    grows by `per_dimension` times its squared gradient, where the paper has one for each number:
    that halves the memory traffic. A step that would overshoot the cell's goal is shortened, up
    to tenfold.
    """
    loss = 0.0
    for cell in range(len(pairs)):
        i, j = pairs[cell, 0], pairs[cell, 1]
        ahead = min(cell + 6, len(pairs) - 1)
        dot = word_square = context_square = splat(0)
        for d in range(0, words.shape[1], LANES):
            prefetch(contexts, pairs[ahead, 1], d)
            prefetch(words, pairs[ahead, 0], d)
            w, c = load(words, i, d), load(contexts, j, d)
            dot = dot + w * c
            word_square = word_square + w * w
            context_square = context_square + c * c
        miss = total(dot) + word_state[i, BIAS] + context_state[j, BIAS] - goals[cell, LOG_COUNT]
        error = goals[cell, WEIGHT] * miss
        loss += float32(0.5) * error * miss

        word_rate = rate / np.sqrt(word_state[i, VECTOR_SUM])
        context_rate = rate / np.sqrt(context_state[j, VECTOR_SUM])
        word_size = total(word_square)
        context_size = total(context_square)
        overshoot = goals[cell, WEIGHT] * (word_rate * context_size + context_rate * word_size)
        damped = error / min(max(overshoot, float32(1)), float32(10))
        word_step = splat(damped * word_rate)
        context_step = splat(damped * context_rate)
        for d in range(0, words.shape[1], LANES):
            w, c = load(words, i, d), load(contexts, j, d)
            store(words, i, d, w - word_step * c)
            store(contexts, j, d, c - context_step * w)
        word_state[i, BIAS] -= bias_rate * error / np.sqrt(word_state[i, BIAS_SUM])
        context_state[j, BIAS] -= bias_rate * error / np.sqrt(context_state[j, BIAS_SUM])

        square = error * error
        word_state[i, VECTOR_SUM] += square * per_dimension * context_size
        context_state[j, VECTOR_SUM] += square * per_dimension * word_size
        word_state[i, BIAS_SUM] += square
        context_state[j, BIAS_SUM] += square
    return loss
