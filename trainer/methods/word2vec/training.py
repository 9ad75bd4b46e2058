"""word2vec: choose what was left open, run the descent here or on a cluster, and centre the vectors."""

import logging
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ints, row_blocks
from firth.errors import Diverged
from firth.model import TrainingState
from trainer.corpus.stream import Encoded, Stream, default_epochs, default_sample, keep_probabilities
from trainer.kernels.word2vec import BLOCK, alias_table
from trainer.methods.fit import Fit, output
from trainer.methods.word2vec.descent import Descent, Plan, Tally
from trainer.methods.word2vec.rounds import run_on_workers
from trainer.runtime.workspace import Progress, Workspace
from trainer.settings import Word2Vec

log = logging.getLogger("firth")

RATES = {"skip-gram": 0.06, "cbow": 0.1}


class Start(NamedTuple):
    """Where an update starts from.

    Training on new text alone forgets the old. So each row keeps only `novelty` of its change: the
    share of its word's occurrences that are in the new text.
    """

    state: TrainingState
    novelty: Floats


def fit(corpus: Encoded, settings: Word2Vec, work: Workspace, start: Start | None = None) -> Fit:
    """Train from random vectors, or go on from `start`."""
    sample = default_sample(corpus.counts) if settings.sample is None else settings.sample
    plan = _plan(corpus.stream, corpus.counts, settings, sample)
    size = settings.dimensions
    descent = Descent(plan, size, 1 if work.cluster else work.threads)
    word, context = descent.matrices
    if start:
        word[:], context[:] = start.state.word, start.state.context
    else:
        random = np.random.default_rng(settings.seed)
        for block in row_blocks(word):
            word[block] = (random.random(word[block].shape, np.float32) - 0.5) * (min(8, size**0.5) / size)

    loss: list[float] = []

    def watch(tally: Tally) -> None:
        words = plan.epochs * len(plan.stream)
        progress = Progress("Training", int(words * tally.jobs.sum() / plan.jobs), words, "words")
        while len(loss) < plan.epochs and tally.jobs[len(loss)] == plan.per_epoch:
            loss.append(tally.mean_loss(len(loss)))
            work.report(replace(progress, epoch=len(loss), loss=loss[-1]))
        work.report(progress)

    watch(descent.tally)
    if work.cluster:
        run_on_workers(plan, descent.matrices, work.cluster, work.scratch, watch)
    else:
        descent.run(range(plan.jobs), watch)
    if start:
        for matrix, old in ((word, start.state.word), (context, start.state.context)):
            matrix -= old
            matrix *= start.novelty[:, None].astype(np.float32)
            matrix += old
    vectors = output(word, context, settings.vectors)
    if not np.isfinite(own_mean := vectors.mean(axis=0, dtype=np.float64)).all():
        raise Diverged.during(plan.epochs, plan.rate)
    mean = start.state.mean if start else own_mean.astype(np.float32)
    vectors -= mean
    used = replace(settings, epochs=plan.epochs, sample=sample, learning_rate=plan.rate)
    return Fit(vectors, used, loss, TrainingState(word, context, mean))


def _plan(stream: Stream, counts: Ints, settings: Word2Vec, sample: float) -> Plan:
    cbow, window = settings.architecture == "cbow", settings.window
    keep = keep_probabilities(counts, sample)
    noise = counts.astype(np.float64) ** settings.noise_power
    noise /= noise.sum()

    # Each word meets `load` noise words' worth of weight, spread over the `shared` ones of its block.
    load = settings.negative * (1 if cbow else window + 1)
    shared = max(8 if cbow else 14, 2 * math.ceil(load / 4.5))
    # A block's steps are all taken from the same old values, so one row must not get too many of them.
    stable = 0.25 / ((load + (window + 1) * cbow) * (1 / shared + noise.max()))
    # Likewise where the words of a window are all alike, as in a basket, and pull the same way.
    stable = min(stable, (0.6 if cbow else 0.4) / (window + 1) / max(settings.negative / 5, 1) ** 0.5)
    rate = min(settings.learning_rate or RATES[settings.architecture], float(f"{stable:.2g}"))
    if settings.learning_rate and rate < settings.learning_rate:
        log.warning("The learning rate is lowered to %g, the most that is stable for these settings.", rate)

    # A step is short enough to interrupt, and an epoch has enough of them to shuffle and share out.
    cost = (BLOCK + 2 * window + shared) * settings.dimensions
    step = max(min(1 << 16, len(stream) // 64, (1 << 29) // cost), min(512, (1 << 29) // cost), 16)
    return Plan(
        stream,
        keep=(keep * (1 << 24)).astype(np.uint32),
        noise=alias_table(noise * len(noise)),
        cbow=cbow,
        window=window,
        negative=settings.negative,
        shared=shared,
        fresh=max(shared // 2, 8),
        rate=rate,
        epochs=settings.epochs or default_epochs(counts, 5),
        seed=settings.seed,
        step=step,
        job=step * (1 if stream.parts[0].scratch.is_local else 8),
    )
