"""Thin out frequent words at random, as word2vec does (Mikolov et al. 2013)."""

from functools import partial

import numpy as np

from firth.arrays import Floats, Ints
from trainer.corpus.encoded import DROP, EncodedCorpus
from trainer.corpus.stream import END
from trainer.runtime.workspace import Workspace


def keep_probabilities(counts: Ints, sample: float) -> Floats:
    """min(1, √(t/f) + t/f) for a word of frequency f, where t is `sample`. A sample of 0 keeps every word."""
    if not sample:
        return np.ones(len(counts), np.float32)
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def subsampled(corpus: EncodedCorpus, work: Workspace, sample: float, seed: int) -> EncodedCorpus:
    """The corpus with each token kept at its word's probability."""
    keep = keep_probabilities(corpus.counts, sample)
    if keep.min() == 1:
        return corpus
    return corpus.rewritten(work, "Subsampling", partial(_thin, keep, seed), corpus.words)


def _thin(keep: Floats, seed: int, position: int, ids: Ints) -> Ints:
    draws = np.random.default_rng([seed, position]).random(len(ids), np.float32)
    kept = (draws < keep.take(ids)) | (ids == END)
    return np.where(kept, ids, DROP)
