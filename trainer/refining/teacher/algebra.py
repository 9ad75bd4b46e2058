"""Small operations on matrices with a row for each word. They keep to float32, since each is as large as a model."""

import numpy as np

from firth.arrays import Floats, lengths


def directions(rows: Floats) -> Floats:
    """Rows scaled to length 1. Zero rows stay zero."""
    return rows / np.maximum(lengths(rows), np.float32(1e-20))[:, None]


def centred(rows: Floats, weights: Floats) -> Floats:
    """The rows less their weighted mean."""
    shares = weights / max(weights.sum(dtype=np.float64), 1e-30)
    return rows - shares.astype(np.float32) @ rows


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """The sum of squares along each axis, largest first, and the axes as columns."""
    squares, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    return squares[::-1].astype(np.float32), axes[:, ::-1].astype(np.float32)


def stretched(rows: Floats) -> Floats:
    """Unit rows, in the same space, but halfway to white: what sets these rows apart counts for more."""
    squares, axes = principal_axes(rows)
    scales = np.maximum(squares / (squares.mean() + 1e-30), 0.1) ** -0.25
    return directions(rows @ (axes * scales @ axes.T))


def spread(rows: Floats, dimensions: int, seed: int) -> Floats:
    """The rows in as many dimensions or more, with the same cosines. Each dimension gets a like share of them.

    The index spends the same bits on every dimension, so it does better this way than on principal axes.
    """
    noise = np.random.default_rng(seed).normal(size=(dimensions, rows.shape[1]))
    basis, _ = np.linalg.qr(noise)
    return rows @ basis.T.astype(np.float32)
