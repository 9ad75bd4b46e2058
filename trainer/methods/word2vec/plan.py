"""What a word2vec run will do: the settings that were left open, and how the corpus is cut into jobs."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from firth.arrays import Ints
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.stream import Stream
from trainer.corpus.subsampling import keep_probabilities
from trainer.kernels.word2vec import BLOCK, CERTAIN, alias_table
from trainer.methods.defaults import choose_epochs, choose_sample
from trainer.settings import Word2Vec

log = logging.getLogger("firth")

RATES = {"skip-gram": 0.06, "cbow": 0.1}


@dataclass(frozen=True)
class Plan:
    """Everything about a run but the matrices. A job is one stretch of the corpus in one epoch."""

    stream: Stream
    sample: float
    keep: Ints
    """Each word's chance of surviving subsampling, out of CERTAIN."""
    noise_table: Ints
    cbow: bool
    window: int
    negative: int
    shared_noise: int
    """The noise words that the words of a block share."""
    fresh_noise: int
    """How many of those are replaced for the next block."""
    rate: float
    epochs: int
    seed: int
    step_length: int
    """Ids for one call of the kernel."""
    job_length: int

    @property
    def words(self) -> int:
        """Rows in each matrix."""
        return len(self.keep)

    @property
    def jobs_per_epoch(self) -> int:
        """Jobs in one epoch."""
        return math.ceil(len(self.stream) / self.job_length)

    @property
    def jobs(self) -> int:
        """Jobs in the whole run."""
        return self.epochs * self.jobs_per_epoch

    def order(self, epoch: int) -> Ints:
        """The order in which an epoch takes the stretches of the corpus."""
        return np.random.default_rng([self.seed, 0, epoch]).permutation(self.jobs_per_epoch)

    def rate_of(self, job: int) -> np.float32:
        """The learning rate, which falls linearly almost to zero."""
        return np.float32(self.rate * max(1 - job / self.jobs, 1e-4))


def make_plan(corpus: EncodedCorpus, settings: Word2Vec) -> Plan:
    """The plan for training on a corpus with these settings."""
    cbow = settings.architecture == "cbow"
    sample = choose_sample(settings.sample, corpus.counts)
    noise_chances = corpus.counts.astype(np.float64) ** settings.noise_power
    noise_chances /= noise_chances.sum()

    # Each word meets this many noise words' worth of weight, spread over the shared ones of its block.
    noise_weight = settings.negative * (1 if cbow else settings.window + 1)
    shared_noise = max(8 if cbow else 14, 2 * math.ceil(noise_weight / 4.5))
    step_length = _step_length(len(corpus.stream), settings, shared_noise)
    return Plan(
        corpus.stream,
        sample=sample,
        keep=(keep_probabilities(corpus.counts, sample) * CERTAIN).astype(np.uint32),
        noise_table=alias_table(noise_chances * len(noise_chances)),
        cbow=cbow,
        window=settings.window,
        negative=settings.negative,
        shared_noise=shared_noise,
        fresh_noise=max(shared_noise // 2, 8),
        rate=_stable_rate(settings, noise_weight, shared_noise, noise_chances.max()),
        epochs=choose_epochs(settings.epochs, corpus.counts, least=5),
        seed=settings.seed,
        step_length=step_length,
        job_length=step_length * (1 if corpus.stream.scratch.is_local else 8),
    )


def _stable_rate(settings: Word2Vec, noise_weight: int, shared_noise: int, top_noise_chance: float) -> float:
    """The learning rate, lowered if it would not be stable."""
    cbow = settings.architecture == "cbow"
    context_weight = settings.window + 1
    # A block's steps are all taken from the same old values, so one row must not get too many of them.
    weight = noise_weight + (context_weight if cbow else 0)
    limit_for_rows = 0.25 / (weight * (1 / shared_noise + top_noise_chance))
    # Likewise where the words of a window are all alike, as in a basket, and pull the same way.
    limit_for_windows = (0.6 if cbow else 0.4) / context_weight / max(settings.negative / 5, 1) ** 0.5
    limit = float(f"{min(limit_for_rows, limit_for_windows):.2g}")

    if settings.learning_rate and limit < settings.learning_rate:
        log.warning("The learning rate is lowered to %g, the most that is stable for these settings.", limit)
    return min(settings.learning_rate or RATES[settings.architecture], limit)


def _step_length(ids: int, settings: Word2Vec, shared_noise: int) -> int:
    """A step is short enough to interrupt, and an epoch has enough of them to shuffle and share out."""
    cost_per_id = (BLOCK + 2 * settings.window + shared_noise) * settings.own_dimensions
    interruptible = (1 << 29) // cost_per_id
    wanted = min(max(ids // 64, 512), 1 << 16)
    return max(min(wanted, interruptible), 16)
