"""The basket kernel against a plain NumPy version."""

import numpy as np
import pytest

from trainer.kernels import baskets
from trainer.kernels.lanes import padded
from trainer.kernels.logistic import BLOCK


def plain_step(word, context, squares, items, splits, noise, negative, rate):
    """One step in place, and its loss. `items` are in their shuffled order."""
    size, targets = len(items), [*items, *noise]
    pooling = np.array([(np.arange(size) < m) / m**0.5 for m in splits])
    hidden = pooling @ word[items]
    true = np.array([(np.arange(size) >= m) / (size - m) ** 0.5 for m in splits])
    false = np.array([~np.isin(noise, items[:m]) * (size - m) ** 0.5 * negative / len(noise) for m in splits])
    weights, signs = np.hstack([true, false]), np.repeat([1, -1], [size, len(noise)])
    margins = signs * (hidden @ context[targets].T - np.log(negative))
    gradient = weights * signs / (1 + np.exp(margins))
    errors = pooling.T @ gradient @ context[targets]

    for j, row in enumerate(targets):
        squares[1, row] += gradient[:, j] ** 2 @ (hidden**2).sum(axis=1)
        step = gradient[:, j] @ hidden - baskets.DECAY * context[row] * (j < size)
        context[row] += rate / squares[1, row] ** 0.5 * step
    for row, error in zip(items[: splits[-1]], errors, strict=False):
        squares[0, row] += error @ error
        word[row] += rate / squares[0, row] ** 0.5 * (error - baskets.DECAY * word[row])
    return (weights * np.logaddexp(0, -margins)).sum(), true.sum()


def dealt(items, state):
    """The order and the splits that the kernel draws from this random state."""
    order, splits = np.zeros(len(items), np.uint32), np.zeros(BLOCK, np.int64)

    def below(limit):
        nonlocal state
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (state >> 32) * limit >> 32

    for j, item in enumerate(items):
        place = below(j + 1)
        order[j], order[place] = order[place], item
    splits[:] = [1, *(1 + (i * (len(items) - 1) + below(len(items) - 1)) // 3 for i in range(3))]
    return order, splits


@pytest.mark.parametrize("size", [2, 3, 9, 35, 64])
def test_a_step_follows_the_gradient(size):
    random = np.random.default_rng(size)
    matrices = padded(2, 120, 20)
    matrices[:, :, :20] = random.normal(0, 0.3, (2, 120, 20))
    squares = random.uniform(1, 9, (2, 120)).astype(np.float32)
    rows = random.permutation(120).astype(np.uint32)
    items, noise = rows[:size], rows[size : size + baskets.MOST_NOISE + baskets.FRESH_NOISE]
    count = (size + min(size + baskets.LEAST_NOISE, baskets.MOST_NOISE)) // 2 * 2 - size
    expected, expected_squares = matrices.astype(float), squares.astype(float)
    used_noise = noise[: baskets.MOST_NOISE][::-1][:count]
    loss = plain_step(*expected, expected_squares, *dealt(items, 7), used_noise, 25, 0.5)

    found = baskets.learn(items, np.array([0, size]), noise, *matrices, squares, 25, np.float32(0.5), np.uint64(7))

    assert found == pytest.approx(loss, rel=5e-3)
    np.testing.assert_allclose(matrices, expected, atol=2e-3)
    np.testing.assert_allclose(squares, expected_squares, rtol=1e-2)


def test_pieces_keep_to_their_documents_and_weigh_distances_as_a_window_does():
    documents = np.repeat(np.arange(4000, dtype=np.int32), 9)
    assert baskets.cut(documents[:18], 4, False, np.uint64(1)).tolist() == [0, 4, 8, 9, 13, 17, 18]
    starts = baskets.cut(documents, 4, True, np.uint64(1))
    assert set(range(0, len(documents) + 1, 9)) <= set(starts)
    pieces = np.repeat(np.arange(len(starts) - 1), np.diff(starts)).reshape(-1, 9)
    together = [(pieces[:, 2] == pieces[:, 2 + distance]).mean() for distance in range(1, 6)]
    assert together == pytest.approx([0.75, 0.5, 0.25, 0, 0], abs=0.03)
