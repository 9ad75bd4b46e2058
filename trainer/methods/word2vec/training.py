"""word2vec: start or resume the descent, run it here or on a cluster, and centre the vectors."""

from dataclasses import replace

import numpy as np

from firth.arrays import Floats, row_blocks
from firth.errors import Diverged
from firth.prediction import TrainingState
from trainer.corpus.encoded import EncodedCorpus
from trainer.methods.fit import Checkpoint, Fit, output_vectors
from trainer.methods.word2vec.descent import Descent, Tally
from trainer.methods.word2vec.plan import make_plan
from trainer.methods.word2vec.rounds import run_on_workers
from trainer.runtime.progress import Progress
from trainer.runtime.workspace import Workspace
from trainer.settings import Update, Word2Vec


def fit(corpus: EncodedCorpus, settings: Word2Vec, work: Workspace) -> Fit:
    """Train from random word vectors, and context vectors of zero."""
    descent = _new_descent(corpus, settings, work)
    word, _context = descent.matrices
    random = np.random.default_rng(settings.seed)
    scale = min(8, settings.own_dimensions**0.5) / settings.own_dimensions
    for block in row_blocks(word):
        word[block] = (random.random(word[block].shape, np.float32) - 0.5) * scale
    loss = _run(descent, work)
    return _centred(descent, settings, loss)


def resume(corpus: EncodedCorpus, original: Word2Vec, update: Update, start: Checkpoint, work: Workspace) -> Fit:
    """Go on training, with the original settings except where the update has its own.

    Training on new text alone forgets the old. So each row keeps only a share of its change: its novelty.
    """
    rate = update.learning_rate or original.learning_rate
    settings = replace(original, epochs=update.epochs, learning_rate=rate, seed=update.seed)
    noise = np.random.default_rng(settings.seed).random((start.unplaced.sum(), settings.own_dimensions)) - 0.5
    start.state.word[start.unplaced] = noise / settings.own_dimensions

    descent = _new_descent(corpus, settings, work)
    word, context = descent.matrices
    word[:] = start.state.word
    context[:] = start.state.context
    loss = _run(descent, work)
    _scale_change(word, start.state.word, start.novelty)
    _scale_change(context, start.state.context, start.novelty)
    return _centred(descent, settings, loss, mean=start.state.mean)


def _new_descent(corpus: EncodedCorpus, settings: Word2Vec, work: Workspace) -> Descent:
    threads = 1 if work.cluster else work.threads
    return Descent(make_plan(corpus, settings), settings.own_dimensions, threads)


def _run(descent: Descent, work: Workspace) -> list[float]:
    """Do every job, here or on the cluster, and return each epoch's mean loss."""
    plan = descent.plan
    words = plan.epochs * len(plan.stream)
    loss: list[float] = []

    def watch(tally: Tally) -> None:
        progress = Progress("Training", int(words * tally.jobs.sum() / plan.jobs), words, "words")
        for epoch in range(len(loss), plan.epochs):
            if tally.jobs[epoch] != plan.jobs_per_epoch:
                break
            loss.append(tally.mean_loss(epoch))
            work.report(replace(progress, epoch=epoch + 1, loss=loss[epoch]))
        work.report(progress)

    watch(descent.tally)
    if work.cluster:
        run_on_workers(plan, descent.matrices, work.cluster, work.scratch, watch)
    else:
        descent.run(range(plan.jobs), watch)
    return loss


def _scale_change(matrix: Floats, old: Floats, shares: Floats) -> None:
    """matrix = old + shares · (matrix - old), in place."""
    matrix -= old
    matrix *= shares[:, None].astype(np.float32)
    matrix += old


def _centred(descent: Descent, settings: Word2Vec, loss: list[float], mean: Floats | None = None) -> Fit:
    """The trained vectors less `mean`, which is by default their own."""
    plan = descent.plan
    word, context = descent.matrices
    vectors = output_vectors(word, context, settings.vectors)
    own_mean = vectors.mean(axis=0, dtype=np.float64)
    if not np.isfinite(own_mean).all():
        raise Diverged.during(plan.epochs, plan.rate)
    if mean is None:
        mean = own_mean.astype(np.float32)
    vectors -= mean
    used = replace(
        settings,
        architecture=plan.architecture,
        negative=plan.negative,
        noise_power=plan.noise_power,
        epochs=plan.epochs,
        sample=plan.sample,
        learning_rate=plan.rate,
    )
    return Fit(vectors, used, loss, TrainingState(word, context, mean))
