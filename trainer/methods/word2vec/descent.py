"""word2vec's gradient descent on one machine's threads."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from copy import deepcopy
from dataclasses import dataclass
from threading import Lock
from typing import Self

import numpy as np

from firth.arrays import Floats, Ints
from firth.errors import Diverged
from trainer.corpus.stream import Stream
from trainer.kernels import word2vec as kernels
from trainer.kernels.lanes import padded
from trainer.kernels.word2vec import BLOCK

HOT = 512
"""Two threads would fight over the rows of this many frequent words, so each works on copies of them.

More threads share every row. Each would merge a copy that many others had overtaken, and those
late corrections make the frequent rows swing.
"""


@dataclass(frozen=True)
class Plan:
    """Everything about a run but the matrices. A job is one stretch of the corpus in one epoch."""

    stream: Stream
    keep: Ints
    noise: Ints
    cbow: bool
    window: int
    negative: int
    shared: int
    """Noise words in a block, of which `fresh` are new."""
    fresh: int
    rate: float
    epochs: int
    seed: int
    step: int
    """Ids between two merges of a thread's copies."""
    job: int

    @property
    def words(self) -> int:
        """Rows in each matrix."""
        return len(self.keep)

    @property
    def per_epoch(self) -> int:
        """Jobs in one epoch."""
        return math.ceil(len(self.stream) / self.job)

    @property
    def jobs(self) -> int:
        return self.epochs * self.per_epoch

    def order(self, epoch: int) -> Ints:
        return np.random.default_rng([self.seed, 0, epoch]).permutation(self.per_epoch)


@dataclass(frozen=True)
class Tally:
    """For each epoch: the loss, the weight that it is spread over, and the jobs done."""

    loss: Floats
    weight: Floats
    jobs: Ints

    @classmethod
    def empty(cls, epochs: int) -> Self:
        """The tally before any job."""
        return cls(np.zeros(epochs), np.zeros(epochs), np.zeros(epochs, np.int64))

    def add_job(self, epoch: int, loss: float, weight: float) -> None:
        """Count one finished job."""
        self.loss[epoch] += loss
        self.weight[epoch] += weight
        self.jobs[epoch] += 1

    def mean_loss(self, epoch: int) -> float:
        """An epoch's loss for each unit of weight."""
        return float(self.loss[epoch] / max(self.weight[epoch], 1e-9))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.loss + other.loss, self.weight + other.weight, self.jobs + other.jobs)


class Descent:
    """The word and context matrices, with room after their last word for each thread's copies."""

    def __init__(self, plan: Plan, dimensions: int, threads: int) -> None:
        self.plan = plan
        self.size = plan.words
        self.threads = max(min(threads, plan.per_epoch // 4), 1)
        self.hot = min(HOT, self.size) if self.threads == 2 else 0
        self._rows = padded(2, self.size + self.threads * self.hot, dimensions)
        self.matrices = self._rows[:, : self.size, :dimensions]
        self.tally = Tally.empty(plan.epochs)
        self._sums = padded(2, self.threads + 1, self.hot, dimensions)
        self._squares = np.zeros((2, self.threads + 1, self.hot))
        self._lock, self._stopped = Lock(), False
        true = BLOCK if plan.cbow else BLOCK + 2 * plan.window
        self._signs = np.repeat(np.array([1, -1], np.float32), [true * BLOCK, plan.shared * BLOCK])

    def run(self, jobs: range, watch: Callable[[Tally], None] = lambda tally: None) -> None:
        """Do the jobs, and show `watch` the tally a few times a second."""
        queue = iter(jobs)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                pending = {pool.submit(self._work, thread, queue) for thread in range(self.threads)}
                while pending:
                    done, pending = wait(pending, 0.1, FIRST_EXCEPTION)
                    for future in done:
                        future.result()
                    with self._lock:
                        tally = deepcopy(self.tally)
                    watch(tally)
            finally:
                self._stopped = True

    def _work(self, thread: int, queue: Iterator[int]) -> None:
        plan, offset = self.plan, self.size + thread * self.hot
        reach = 8 * plan.window  # enough to fill the window after subsampling
        before = np.zeros_like(self._sums[:, 0])
        self._exchange(thread, offset, before)
        epoch, order = -1, plan.order(0)
        for job in queue:
            if job // plan.per_epoch != epoch:
                order = plan.order(epoch := job // plan.per_epoch)
                random = np.random.default_rng([plan.seed, 1, job])
            start = int(order[job % plan.per_epoch]) * plan.job
            ids = plan.stream.read(start - reach, min(start + plan.job, len(plan.stream)) + reach)
            rate = np.float32(plan.rate * max(1 - job / plan.jobs, 1e-4))
            loss = weight = 0.0
            for at in range(0, len(ids) - 2 * reach, plan.step):
                if self._stopped:
                    return
                step = self._step(ids[at : at + plan.step + 2 * reach], reach, offset, rate, random)
                loss, weight = loss + step[0], weight + step[1]
                self._exchange(thread, offset, before)
            if not math.isfinite(loss):
                raise Diverged.during(epoch + 1, plan.rate)
            with self._lock:
                self.tally.add_job(epoch, loss, weight)

    def _step(
        self, ids: Ints, reach: int, offset: int, rate: np.float32, random: np.random.Generator
    ) -> tuple[float, float]:
        plan, (first_seed, second_seed) = self.plan, random.bit_generator.random_raw(2)
        words, documents, first, last = kernels.subsample(
            ids, reach, len(ids) - reach, plan.keep, first_seed, plan.window + 2 * BLOCK, self.hot, offset
        )
        draws = plan.shared + ((last - first) // BLOCK + 1) * plan.fresh
        noise = kernels.draw_noise(plan.noise, draws, second_seed, self.hot, offset)
        learn = kernels.cbow if plan.cbow else kernels.skip_gram
        inputs, outputs = self._rows
        shape = plan.window, plan.negative, plan.fresh
        return learn(words, documents, first, last, noise, inputs, outputs, *shape, rate, self._signs)

    def _exchange(self, thread: int, offset: int, before: Floats) -> None:
        with self._lock:
            for side in range(2 if self.hot else 0):
                kernels.exchange(
                    self._rows[side], offset, before[side], self._sums[side], self._squares[side], thread + 1
                )
