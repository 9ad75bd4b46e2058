"""What a word2vec run will do: the settings that were left open, and how the corpus is cut into jobs."""

import logging
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.stream import Stream
from trainer.corpus.subsampling import keep_probabilities
from trainer.kernels.baskets import FRESH_NOISE, MOST_NOISE
from trainer.kernels.logistic import BLOCK
from trainer.kernels.word2vec import CERTAIN, alias_table
from trainer.methods.defaults import choose_basket_epochs, choose_epochs, choose_sample
from trainer.settings import Architecture, Word2Vec

log = logging.getLogger("firth")

RATES = {"skip-gram": 0.06, "cbow": 0.1, "basket": 1.0}


@dataclass(frozen=True)
class Plan:
    """Everything about a run but the matrices. A job is one stretch of the corpus in one epoch."""

    stream: Stream
    counts: Ints
    ordered: bool
    """Whether the order within a document means anything."""
    sample: float
    keep: Ints
    """Each word's chance of surviving subsampling, out of CERTAIN."""
    noise_power: float
    noise_table: Ints
    architecture: Architecture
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
    def reach(self) -> int:
        """Ids on each side of a step: enough to fill the window after subsampling."""
        return 8 * self.window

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


class _Choices(NamedTuple):
    """The settings whose defaults differ between text and baskets."""

    sample: float
    epochs: int
    negative: int
    noise_power: float


def make_plan(corpus: EncodedCorpus, settings: Word2Vec) -> Plan:
    """The plan for training on a corpus with these settings."""
    architecture = settings.architecture or ("basket" if corpus.reading.has_items else "skip-gram")
    chosen = _for_baskets(settings, corpus.counts) if architecture == "basket" else _for_text(settings, corpus.counts)
    noise_chances = corpus.counts.astype(np.float64) ** chosen.noise_power
    noise_chances /= noise_chances.sum()

    shared_noise, fresh_noise = _noise_words(architecture, settings.window, chosen.negative)
    limit = _stable_rate(architecture, settings.window, chosen.negative, 1 / shared_noise + noise_chances.max())
    if settings.learning_rate and limit < settings.learning_rate:
        log.warning("The learning rate is lowered to %g, the most that is stable for these settings.", limit)
    step_length = _step_length(len(corpus.stream), settings, shared_noise)
    return Plan(
        corpus.stream,
        corpus.counts,
        ordered=corpus.reading.ordered,
        **chosen._asdict(),
        keep=(keep_probabilities(corpus.counts, chosen.sample) * CERTAIN).astype(np.uint32),
        noise_table=alias_table(noise_chances * len(noise_chances)),
        architecture=architecture,
        window=settings.window,
        shared_noise=shared_noise,
        fresh_noise=fresh_noise,
        rate=min(settings.learning_rate or RATES[architecture], limit),
        seed=settings.seed,
        step_length=step_length,
        job_length=step_length * (1 if corpus.stream.scratch.is_local else 8),
    )


def _for_text(settings: Word2Vec, counts: Ints) -> _Choices:
    return _Choices(
        sample=choose_sample(settings.sample, counts),
        epochs=choose_epochs(settings.epochs, counts, least=5),
        negative=settings.negative or 5,
        noise_power=0.75 if settings.noise_power is None else settings.noise_power,
    )


def _for_baskets(settings: Word2Vec, counts: Ints) -> _Choices:
    """Bestsellers are wanted, so none is thinned out. With noise by count, an untrained model answers with them."""
    return _Choices(
        sample=settings.sample or 0.0,
        epochs=choose_basket_epochs(settings.epochs, counts),
        negative=settings.negative or 25,
        noise_power=1.0 if settings.noise_power is None else settings.noise_power,
    )


def _noise_words(architecture: Architecture, window: int, negative: int) -> tuple[int, int]:
    """How many noise words a block shares, which is an even number, and how many of them are new in each block."""
    if architecture == "basket":
        return MOST_NOISE, FRESH_NOISE
    if architecture == "cbow":
        shared = max(6, negative + negative % 2)
        return shared, shared
    shared = max(14, 2 * math.ceil(negative * (window + 1) / 4.5))
    return shared, max(shared // 2, 8)


def _stable_rate(architecture: Architecture, window: int, negative: int, noise_share: float) -> float:
    """The highest rate that is stable, where one row may have `noise_share` of a block's noise."""
    if architecture == "basket":
        return math.inf
    true_weight = 1 if architecture == "cbow" else window + 1
    # A block's steps are all taken from the same old values, so one row must not get too many of them.
    limit_for_rows = 0.25 / (true_weight * negative * noise_share)
    # Likewise where the words of a window are all alike, as in a basket, and pull the same way.
    more_noise = max(negative / 5, 1)
    limit_for_windows = (1.6 / more_noise if architecture == "cbow" else 0.4 / more_noise**0.5) / (window + 1)
    return float(f"{min(limit_for_rows, limit_for_windows):.2g}")


def _step_length(ids: int, settings: Word2Vec, shared_noise: int) -> int:
    """A step is short enough to interrupt, and an epoch has enough of them to shuffle and share out."""
    cost_per_id = (BLOCK + 2 * settings.window + shared_noise) * settings.own_dimensions
    interruptible = (1 << 29) // cost_per_id
    wanted = min(max(ids // 64, 512), 1 << 16)
    return max(min(wanted, interruptible), 16)
