"""The vectors that `Model.embed` gives, for whole blocks of passages at once."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from firth.arrays import Floats, Ints, unit
from firth.model import Model
from trainer.indexing.cutting import Block
from trainer.runtime.workspace import Workspace

GAP = np.iinfo(np.int32).max
"""Stands between passages, so that no phrase joins two."""


def passage_vectors(model: Model, words: list[str], blocks: list[Block], work: Workspace) -> Floats:
    """A unit vector for each passage, or zeros where the model has none of its words."""
    numbers = np.fromiter(map(model.reader.number, words), np.int32, len(words))
    pool = partial(_pool, model, model.vectors.astype(np.float32, copy=False), numbers)
    vectors = np.empty((sum(len(block.ends) - 1 for block in blocks), model.dimensions), np.float32)
    filled = 0
    for pooled in work.map("Embedding", pool, blocks):
        vectors[filled : filled + len(pooled)] = pooled
        filled += len(pooled)
    return vectors


def _pool(model: Model, word_vectors: Floats, numbers: Ints, block: Block) -> Floats:
    rows = model.reader.joined(np.insert(numbers[block.ids], block.ends[1:], GAP))
    is_word = (rows >= 0) & (rows < len(model))
    ends = np.append(0, is_word.cumsum()[rows == GAP])
    counts = csr_array((np.ones(ends[-1], np.float32), rows[is_word], ends), (len(ends) - 1, len(model)))
    by_word = counts.tocsc()  # its cells are in order, and each vector is then read once
    by_word.sum_duplicates()
    by_word.data = model.pooler.shares(np.repeat(np.arange(len(model)), np.diff(by_word.indptr)), by_word.data)
    return unit(by_word @ word_vectors).astype(np.float32)
