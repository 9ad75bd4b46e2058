"""Ridge regression on a sparse matrix, for all dimensions at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats
from trainer.methods.svd import Gram


class Move(NamedTuple):
    """One step: x += step · direction. Its arrays are overwritten by the next."""

    step: Floats
    """A size for each column."""
    direction: Floats
    image: Floats
    """K (step · direction)."""


def conjugate_gradients(gram: Gram, targets: Floats, ridge: float, steps: int) -> Iterator[Move]:
    """The moves from 0 towards the x of (K + ridge) x = targets. A caller sums them for x, or for K x.

    `targets` is overwritten.
    """
    residual = targets
    direction = targets.copy()
    error = _column_dots(residual, residual)
    for _ in range(steps):
        image = gram(direction)
        curvature = _column_dots(direction, image) + ridge * _column_dots(direction, direction)
        step = error / (curvature + 1e-30)
        image *= step
        yield Move(step, direction, image)

        # residual -= step · (K + ridge) direction, in place, since each matrix is as large as the model
        residual -= image
        residual -= np.multiply(direction, ridge * step, out=image)

        previous_error = error
        error = _column_dots(residual, residual)
        direction *= error / (previous_error + 1e-30)
        direction += residual


def _column_dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)
