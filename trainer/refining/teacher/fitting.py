"""Move the teacher's word vectors, so that a passage's pooled vector is the teacher's vector for that passage."""

import numpy as np
from scipy import sparse

from firth.arrays import Floats, spans
from trainer.kernels.lanes import padded
from trainer.methods.svd import Gram
from trainer.refining.ridge import conjugate_gradients
from trainer.refining.teacher.algebra import stretched
from trainer.refining.teacher.sample import stored
from trainer.runtime.progress import Progress
from trainer.runtime.workspace import Workspace

STEPS = 8


def fit_to_passages(words: Floats, pooling: sparse.csr_array, passages: Floats, ridge: float, work: Workspace) -> None:
    """In place, make `words` the X that minimises ‖scale · pooling · X − passages‖² + ridge · scale² · ‖X − words‖².

    `scale` is the one that fits the words best as they are. Only the words in the passages can move,
    so the work does not grow with the rest of the vocabulary.
    """
    targets = stretched(passages - passages.mean(axis=0))
    pooled = pooling @ words
    scale = float(np.vdot(pooled, targets) / max(np.vdot(pooled, pooled), 1e-30))
    if scale < 1e-3:  # too few passages, or too alike, to say anything
        return
    errors = targets / scale - pooled

    seen = np.unique(pooling.indices)
    design = pooling[:, seen]
    dimensions = words.shape[1]
    gradient = padded(len(seen), dimensions)
    gradient[:, :dimensions] = design.T @ errors
    moves = conjugate_gradients(Gram(stored(design, work), gradient, work), gradient, ridge, STEPS)
    for done, move in enumerate(moves, 1):
        for block in spans(len(seen), 4096):
            words[seen[block]] += (move.step * move.direction[block])[:, :dimensions]
        work.report(Progress("Fitting to the teacher", done, STEPS))
