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
from trainer.refining.ridge import conjugate_gradients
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
    """K (K + RIDGE)⁻¹ targets, where K is the words' Gram matrix of n-grams."""
    predictions = np.zeros_like(targets)
    for done, move in enumerate(conjugate_gradients(gram, targets.copy(), RIDGE, STEPS), 1):
        predictions += move.image
        report(Progress("Blending subwords", done, STEPS))
    return predictions
