"""word2vec on a cluster. In each round every worker trains a copy, and then each merges a share of the rows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, row_blocks, spans
from trainer.kernels.word2vec import trust
from trainer.methods.word2vec.descent import Descent, Tally
from trainer.methods.word2vec.plan import Plan
from trainer.runtime.cluster import Cluster
from trainer.runtime.scratch import Scratch, ScratchArray, discard

ROUNDS = 48
ROUNDS_PER_WORKER = 5
BLOCK_SIZE = 1 << 21


class Share(NamedTuple):
    """Some rows of the word and context matrices, in one scratch file."""

    rows: slice
    word: ScratchArray
    context: ScratchArray

    @property
    def matrices(self) -> tuple[ScratchArray, ScratchArray]:
        """The word matrix and the context matrix."""
        return self.word, self.context


class Copy(NamedTuple):
    """What one worker made of the model in one round."""

    shares: list[Share]
    tally: Tally


def run_on_workers(
    plan: Plan, matrices: Floats, cluster: Cluster, scratch: Scratch, watch: Callable[[Tally], None]
) -> None:
    """Train `matrices` in place. They travel through scratch files, so that no task's input can be lost."""
    model = _save(scratch, "model", matrices, _cut(plan.words, len(cluster.worker_threads())))
    tally = Tally.empty(plan.epochs)
    done = 0
    while done < plan.jobs:
        threads = cluster.worker_threads()
        workers = len(threads)
        jobs = _next_round(done, plan.jobs, workers)
        cuts = _cut(plan.words, workers)

        portions = [jobs[first::workers] for first in range(min(workers, len(jobs)))]
        copies = list(cluster.map(partial(_train, plan, model, cuts, min(threads)), portions))
        versions = list(zip(*(copy.shares for copy in copies), strict=True))
        merged = list(cluster.map(partial(_merge, f"merged-{done}", model), versions))
        discard(share.word for shares in (model, *versions) for share in shares)

        model = merged
        done = jobs.stop
        tally = sum((copy.tally for copy in copies), tally)
        watch(tally)
    _load(model, matrices)


def _next_round(done: int, jobs: int, workers: int) -> range:
    """Copies drift apart fastest at the start, while the rate is high, so the early rounds are shorter."""
    rounds = max(ROUNDS, ROUNDS_PER_WORKER * workers)
    ends = np.linspace(0, 1, rounds + 1) ** 1.3 * jobs // workers * workers
    return range(done, int(ends[ends > done].min(initial=jobs)))


def _cut(words: int, workers: int) -> list[slice]:
    return list(spans(words, math.ceil(words / workers)))


def _save(scratch: Scratch, name: str, matrices: Floats, cuts: list[slice]) -> list[Share]:
    return [Share(rows, *scratch.save(f"{name}-{rows.start}", *matrices[:, rows])) for rows in cuts]


def _load(model: list[Share], matrices: Floats, first: int = 0) -> None:
    """Fill `matrices` with the model's rows from `first` on, however the model was cut."""
    for share in model:
        start = max(share.rows.start, first)
        stop = min(share.rows.stop, first + matrices.shape[1])
        if start >= stop:
            continue
        skipped = start - share.rows.start
        for stored, matrix in zip(share.matrices, matrices[:, start - first : stop - first], strict=True):
            for block in row_blocks(matrix, BLOCK_SIZE):
                matrix[block] = stored.load(skipped + block.start, skipped + block.stop)


def _train(plan: Plan, model: list[Share], cuts: list[slice], threads: int, jobs: range) -> Copy:
    """One worker's part of a round."""
    scratch = model[0].word.scratch
    dimensions = model[0].word.shape[1]
    descent = Descent(plan, dimensions, threads)
    _load(model, descent.matrices)
    descent.run(jobs)
    return Copy(_save(scratch, f"copy-{jobs.start}", descent.matrices, cuts), descent.tally)


def _merge(name: str, model: list[Share], versions: Sequence[Share]) -> Share:
    """One share of the next model, from every copy's version of those rows."""
    rows = versions[0].rows
    stored = versions[0].word
    matrices = np.empty((2, *stored.shape), np.float32)
    word, context = matrices
    _load(model, matrices, rows.start)
    _add_changes(word, [version.word for version in versions])
    _add_changes(context, [version.context for version in versions])
    return Share(rows, *stored.scratch.save(f"{name}-{rows.start}", word, context))


def _add_changes(matrix: Floats, versions: list[ScratchArray]) -> None:
    """Add what each version changed, damped where the changes agree."""
    for block in row_blocks(matrix, BLOCK_SIZE):
        rows = matrix[block]
        together = np.zeros_like(rows)
        separate = np.zeros(len(rows), np.float32)
        for version in versions:
            change = version.load(block.start, block.stop)
            change -= rows
            together += change
            separate += np.vecdot(change, change)
        together *= trust(separate, np.vecdot(together, together))[:, None]
        rows += together
