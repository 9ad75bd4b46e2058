"""Blend each trained vector with what its spelling predicts: fastText's gain, after training.

The prediction is a ridge regression from a word's character 3- to 6-grams to its unit vector,
solved by conjugate gradients for all dimensions at once.
"""

from collections.abc import Sequence

import numpy as np

from firth.arrays import Floats, Ints, lengths, spans
from trainer.kernels.lanes import padded
from trainer.methods.svd import Gram
from trainer.refining.ngrams import ngram_matrix
from trainer.runtime.progress import Progress, Report
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Workspace

RIDGE = 6
STEPS = 8
SHARD_ROWS = 1 << 13


def blend(words: Sequence[str], vectors: Floats, counts: Ints, work: Workspace) -> Floats:
    """For each word, a weighted mean of its unit vector and the one that its n-grams predict."""
    dimensions = vectors.shape[1]
    units = padded(*vectors.shape)
    units[:, :dimensions] = vectors / np.maximum(lengths(vectors), 1e-30)[:, None]

    ngrams = ngram_matrix(words)
    shards = [
        ngrams.take(rows.start, rows.stop).save(work.scratch, fresh_name("spelling"))
        for rows in spans(ngrams.row_count, SHARD_ROWS)
    ]
    predicted = _ridge_predictions(Gram(shards, units, work), units, work.report)
    own = own_share(counts)[:, None]
    return own * units[:, :dimensions] + (1 - own) * predicted[:, :dimensions]


def own_share(counts: Ints) -> Floats:
    """The weight of each word's own vector. A frequent word's is well trained, and needs less help."""
    return np.minimum(0.05 + 0.045 * np.log(counts), 0.75).astype(np.float32)


def _ridge_predictions(gram: Gram, targets: Floats, report: Report) -> Floats:
    """K (K + RIDGE)⁻¹ targets, where K is the words' Gram matrix of n-grams.

    Conjugate gradients solve (K + RIDGE) x = targets, with a step size for each column. Only K x
    is wanted, so that is summed in place of x.
    """
    predictions = np.zeros_like(targets)
    residual = targets.copy()
    direction = targets.copy()
    error = _column_dots(residual, residual)
    for done in range(1, STEPS + 1):
        image = gram(direction)
        curvature = _column_dots(direction, image) + RIDGE * _column_dots(direction, direction)
        step = error / (curvature + 1e-30)

        # residual -= step · (K + RIDGE) direction, in place, since each matrix is as large as the model
        image *= step
        predictions += image
        residual -= image
        residual -= np.multiply(direction, RIDGE * step, out=image)

        previous_error = error
        error = _column_dots(residual, residual)
        direction *= error / (previous_error + 1e-30)
        direction += residual
        report(Progress("Blending subwords", done, STEPS))
    return predictions


def _column_dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)
