"""Blend each trained vector with what its spelling predicts: fastText's gain, after training.

The prediction is a ridge regression from a word's character 3- to 6-grams to its unit vector,
solved by conjugate gradients for all dimensions at once.
"""

from collections.abc import Sequence

import numpy as np

from firth.arrays import Floats, Ints, lengths, spans
from trainer.corpus.cooccurrence import Cells
from trainer.kernels.lanes import padded
from trainer.methods.svd import Gram
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Progress, Workspace

RIDGE, STEPS = 6, 8
RARITY = 0.3
"""An n-gram is weighted by the number of words that have it, to minus this power."""


def blend(words: Sequence[str], vectors: Floats, counts: Ints, work: Workspace) -> Floats:
    size = vectors.shape[1]
    units = padded(*vectors.shape)
    units[:, :size] = vectors / np.maximum(lengths(vectors), 1e-30)[:, None]
    ends, columns, values = spelling(words)
    shards = []
    for rows in spans(len(ends) - 1, 1 << 13):
        cells = slice(ends[rows.start], ends[rows.stop])
        part = ends[rows.start : rows.stop + 1] - cells.start, columns[cells], values[cells]
        shards.append(work.scratch.save(fresh_name("spelling"), *part))
    predicted = _ridge(Gram(shards, units, work), units, work)[:, :size]
    keep = own_share(counts)[:, None]
    return keep * units[:, :size] + (1 - keep) * predicted


def own_share(counts: Ints) -> Floats:
    """A frequent word's own vector is well trained, and needs less help."""
    return np.minimum(0.05 + 0.045 * np.log(counts), 0.75).astype(np.float32)


def spelling(words: Sequence[str]) -> Cells:
    """A row for each n-gram that two words share. Each word's column has length 1, or 0."""
    text = np.frombuffer(f"\n{chr(10).join(words)}\n".encode("utf-32-le"), np.uint32).astype(np.uint64)
    owner = np.cumsum(text == 10, dtype=np.uint64) - np.uint64(1)
    bits, keys, digest = np.uint64(len(words).bit_length()), [], text
    for extra in range(1, 6):
        digest = (digest[:-1] * np.uint64(0x9E3779B97F4A7C15)) ^ text[extra:]
        if extra >= 2:  # a line break may open or close an n-gram, but not lie within it
            within = owner[:-extra] == owner[extra - 1 : -1]
            keys.append(((digest * np.uint64(0xD6E8FEB86659FD93)) >> bits << bits | owner[:-extra])[within])
    cells = np.sort(np.concatenate(keys))
    cells = cells[np.append(True, cells[1:] != cells[:-1])]
    sizes = np.diff(np.flatnonzero(np.concatenate([[True], np.diff(cells >> bits) > 0, [True]])))
    columns = (cells[np.repeat(sizes > 1, sizes)] & (np.uint64(1) << bits) - np.uint64(1)).astype(np.int32)
    values = np.repeat(sizes[sizes > 1].astype(np.float32) ** -RARITY, sizes[sizes > 1])
    values /= np.sqrt(np.bincount(columns, values * values)).astype(np.float32).take(columns)
    return Cells(np.append(0, np.cumsum(sizes[sizes > 1])), columns, values)


def _ridge(gram: Gram, targets: Floats, work: Workspace) -> Floats:
    """K (K + ridge)⁻¹ targets, where K is the words' Gram matrix of n-grams."""
    fitted, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    size = np.einsum("ij,ij->j", residual, residual)
    for done in range(1, STEPS + 1):
        image = gram(direction)
        curvature = np.einsum("ij,ij->j", direction, image) + RIDGE * np.einsum("ij,ij->j", direction, direction)
        step = size / (curvature + 1e-30)
        image *= step
        fitted += image
        residual -= image
        residual -= np.multiply(direction, RIDGE * step, out=image)
        size, previous = np.einsum("ij,ij->j", residual, residual), size
        direction *= size / (previous + 1e-30)
        direction += residual
        work.report(Progress("Blending subwords", done, STEPS))
    return fitted
