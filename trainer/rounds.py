"""word2vec on a cluster. In each round every worker trains a copy, and then each merges a share of the rows."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, starmap

import numpy as np

from firth.arrays import Floats, row_blocks, spans
from trainer.kernels.word2vec import trust
from trainer.scratch import Saved, discard
from trainer.sgd import Descent, Plan
from trainer.workspace import Workspace

ROUNDS, ROUNDS_PER_WORKER = 48, 5


def _rounds(jobs: int, workers: int) -> list[range]:
    """Copies drift apart fastest at the start, while the rate is high, so the early rounds are shorter."""
    edges = np.linspace(0, 1, max(ROUNDS, ROUNDS_PER_WORKER * workers) + 1) ** 1.3 * jobs // workers * workers
    return list(starmap(range, pairwise(sorted({*map(int, edges), jobs}))))


def run_on_workers(plan: Plan, matrices: Floats, work: Workspace, watch: Callable[[Floats], None]) -> None:
    """Train `matrices` in place. They travel through scratch files, so that no task's input can be lost."""
    workers, threads = len(work.workers), min(work.workers.values())
    shares = list(spans(matrices.shape[1], -(-matrices.shape[1] // workers)))
    model = [work.scratch.save(f"model-{at}", *matrices[:, rows]) for at, rows in enumerate(shares)]
    tally = np.zeros((plan.epochs, 3))
    for span in _rounds(plan.jobs, workers):
        jobs = [span[first::workers] for first in range(min(workers, len(span)))]
        copies, tallies = zip(*work.executor.map(partial(_train, plan, model, shares, threads), jobs), strict=True)
        merged = list(
            work.executor.map(partial(_merge, span.start), range(len(shares)), model, list(zip(*copies, strict=True)))
        )
        discard(pair[0] for pairs in (model, *copies) for pair in pairs)
        model, tally = merged, tally + sum(tallies)
        watch(tally)
    _load(model, shares, matrices)


def _load(model: list[list[Saved]], shares: list[slice], matrices: Floats) -> None:
    for pair, rows in zip(model, shares, strict=True):
        for saved, matrix in zip(pair, matrices, strict=True):
            for block in row_blocks(matrix[rows], 1 << 21):
                matrix[rows][block] = saved.load(block.start, block.stop)


def _train(
    plan: Plan, model: list[list[Saved]], shares: list[slice], threads: int, jobs: range
) -> tuple[list[list[Saved]], Floats]:
    descent = Descent(plan, model[0][0].shape[1], threads)
    _load(model, shares, descent.matrices)
    descent.run(jobs)
    save = model[0][0].scratch.save
    return [save(f"copy-{jobs.start}-{rows.start}", *descent.matrices[:, rows]) for rows in shares], descent.tally


def _merge(round_start: int, share: int, before: list[Saved], copies: tuple[list[Saved], ...]) -> list[Saved]:
    merged = []
    for side, saved in enumerate(before):
        matrix = saved.load()
        for block in row_blocks(matrix, 1 << 21):
            rows, together, separate = matrix[block], np.zeros_like(matrix[block]), 0
            for copy in copies:
                change = copy[side].load(block.start, block.stop)
                change -= rows
                together += change
                separate += np.vecdot(change, change)
            together *= trust(separate, np.vecdot(together, together))[:, None]
            rows += together
        merged.append(matrix)
    return before[0].scratch.save(f"model-{round_start}-{share}", *merged)
