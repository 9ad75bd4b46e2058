"""What word2vec's kernels share: four rows scored against many, the logistic loss of those scores, and its step.

Pair (target j, input i) is at j * BLOCK + i.
"""

from typing import Any

from numba import float32, uint64

from firth.arrays import Floats, Ints
from trainer.kernels import inline
from trainer.kernels.lanes import LANES, LINE, load, prefetch, splat, store, store_totals

BLOCK = 4
Rows = tuple[Any, Any, Any, Any]


@inline
def next_state(state: Any) -> Any:
    """The next state of Knuth's linear congruential generator."""
    return state * uint64(6364136223846793005) + uint64(1442695040888963407)


@inline
def score(inputs: Floats, rows: Rows, outputs: Floats, targets: Ints, scores: Floats) -> None:
    """Fill scores[0] with the products of 4 input rows x and an even number of targets, y and z at a time."""
    r0, r1, r2, r3 = rows
    for pair in range(len(targets) >> 1):
        s, t = targets[2 * pair], targets[2 * pair + 1]
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = splat(0)
        for d in range(0, inputs.shape[1], LANES):
            y, z = load(outputs, s, d), load(outputs, t, d)
            x0, x1, x2, x3 = load(inputs, r0, d), load(inputs, r1, d), load(inputs, r2, d), load(inputs, r3, d)
            a0, a1, a2, a3 = a0 + x0 * y, a1 + x1 * y, a2 + x2 * y, a3 + x3 * y
            b0, b1, b2, b3 = b0 + x0 * z, b1 + x1 * z, b2 + x2 * z, b3 + x3 * z
        store_totals(scores, 0, 2 * pair * BLOCK, (a0, a1, a2, a3, b0, b1, b2, b3))


@inline
def _eighth_power(x: Any) -> Any:
    """Written out, since an inner loop here makes the compiler vectorise less of `gradients`."""
    square = x * x
    fourth = square * square
    return fourth * fourth


@inline
def gradients(scores: Floats, weights: Floats, signs: Floats) -> Any:
    """Replace each score s with weight · sign · σ(-sign · s), and return Σ weight · -log σ(sign · s).

    A score that is wrong by more than 6 gets a proportionally smaller step (word2vec gives it none):
    otherwise a burst of like words can overshoot by more each time.
    So that the loop vectorises, e^x is (1 + x/64 + x²/8192)^64, and log(1 - u) is a polynomial.
    """
    loss = float32(0)
    for p in range(len(weights)):
        margin = signs[p] * scores[0, p]
        y = min(max(margin, float32(-12)), float32(12)) * float32(1 / 64)
        e = _eighth_power(_eighth_power(float32(1) + y + y * y * float32(0.5)))
        wrong = float32(1) / (float32(1) + e)
        u = min(wrong, float32(1) - wrong)
        log = u * (float32(0.9975) + u * (float32(0.5504) + u * (float32(0.0494) + u * float32(0.8085))))
        loss += weights[p] * (max(-margin, float32(0)) + log)
        scores[0, p] = weights[p] * signs[p] * wrong * float32(6) / max(-margin, float32(6))
    return loss


@inline
def fetch(matrix: Floats, row: int) -> None:
    """Start to bring a row into the cache."""
    for column in range(0, matrix.shape[1], LINE):
        prefetch(matrix, row, column)


@inline
def _splats(gradient: Floats, j: int) -> Rows:
    """Target j's gradient for each of the four words."""
    at = uint64(j * BLOCK)
    g0, g1 = splat(gradient[0, at]), splat(gradient[0, at + uint64(1)])
    return g0, g1, splat(gradient[0, at + uint64(2)]), splat(gradient[0, at + uint64(3)])


@inline
def move(
    inputs: Floats, rows: Rows, outputs: Floats, targets: Ints, gradient: Floats, error: Floats, upcoming: Ints
) -> None:
    """Move the targets, y and z at a time, by their gradients g and h, and add the inputs' steps to `error`.

    The `upcoming` output rows are fetched a few at a time, so that the arithmetic hides the wait.
    """
    r0, r1, r2, r3 = rows
    pairs = len(targets) >> 1
    for pair in range(pairs):
        ahead = pair
        while ahead < len(upcoming):
            fetch(outputs, upcoming[uint64(ahead)])
            ahead += pairs
        s, t = targets[2 * pair], targets[2 * pair + 1]
        g0, g1, g2, g3 = _splats(gradient, 2 * pair)
        h0, h1, h2, h3 = _splats(gradient, 2 * pair + 1)
        for d in range(0, inputs.shape[1], LANES):
            y, z = load(outputs, s, d), load(outputs, t, d)
            store(error, 0, d, load(error, 0, d) + g0 * y + h0 * z)
            store(error, 1, d, load(error, 1, d) + g1 * y + h1 * z)
            store(error, 2, d, load(error, 2, d) + g2 * y + h2 * z)
            store(error, 3, d, load(error, 3, d) + g3 * y + h3 * z)
            x0, x1, x2, x3 = load(inputs, r0, d), load(inputs, r1, d), load(inputs, r2, d), load(inputs, r3, d)
            store(outputs, s, d, y + g0 * x0 + g1 * x1 + g2 * x2 + g3 * x3)
            store(outputs, t, d, load(outputs, t, d) + h0 * x0 + h1 * x1 + h2 * x2 + h3 * x3)
