"""Move the teacher's word vectors, so that a passage's pooled vector is the teacher's vector for that passage."""

import numpy as np
from scipy import sparse

from firth.arrays import Floats
from trainer.kernels.lanes import padded
from trainer.methods.svd import Gram
from trainer.refining.ridge import conjugate_gradients
from trainer.refining.teacher.algebra import stretched
from trainer.refining.teacher.sample import stored
from trainer.runtime.progress import Progress
from trainer.runtime.workspace import Workspace

STEPS = 8


def fit_to_passages(
    words: Floats, pooling: sparse.csr_array, passages: Floats, ridge: float, work: Workspace
) -> Floats:
    """argmin ‖pooling · X − passages‖² + ridge ‖X − scale · words‖², with the `scale` that fits best.

    Only the words in the passages can move, so the work does not grow with the rest of the vocabulary.
    """
    targets = stretched(passages - passages.mean(axis=0))
    pooled = pooling @ words
    scale = np.vdot(pooled, targets) / max(np.vdot(pooled, pooled), 1e-30)
    if scale < 1e-3:  # too few passages, or too alike, to say anything
        return words

    seen = np.unique(pooling.indices)
    fitted = words.copy()
    fitted[seen] += _ridge(pooling[:, seen], targets - scale * pooled, ridge, work) / scale
    return fitted


def _ridge(design: sparse.csr_array, targets: Floats, ridge: float, work: Workspace) -> Floats:
    dimensions = targets.shape[1]
    gradient = padded(design.shape[1], dimensions)
    gradient[:, :dimensions] = design.T @ targets
    solution = np.zeros_like(gradient)
    moves = conjugate_gradients(Gram(stored(design, work), gradient, work), gradient, ridge, STEPS)
    for done, move in enumerate(moves, 1):
        solution += move.step * move.direction
        work.report(Progress("Fitting to the teacher", done, STEPS))
    return solution[:, :dimensions]
