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
from trainer.kernels import baskets, cbow, skip_gram
from trainer.kernels import word2vec as kernels
from trainer.kernels.lanes import padded
from trainer.kernels.logistic import BLOCK
from trainer.methods.word2vec.copies import HOT, RowCopies
from trainer.methods.word2vec.plan import Plan
from trainer.methods.word2vec.steps import steps

Text = tuple[Ints, Ints, int, int]
"""The words of a step, their documents, and the range of those to learn from."""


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
    """The word and context matrices, and the threads that train them."""

    def __init__(self, plan: Plan, dimensions: int, threads: int) -> None:
        self.plan = plan
        self.threads = max(min(threads, plan.jobs_per_epoch // 4), 1)
        self.tally = Tally.empty(plan.epochs)
        self._hot = min(HOT, plan.words) if self.threads == 2 else 0  # the rows that each thread copies
        self._rows = padded(2, plan.words + self.threads * self._hot, dimensions)
        self.matrices = self._rows[:, : plan.words, :dimensions]
        self._copies = RowCopies(self._rows, self._hot, self.threads)
        self._lock = Lock()
        self._stopped = False
        self._squares = np.ones(self._rows.shape[:2], np.float32)
        self._pair_weights = skip_gram.pair_weights(plan.window)

    def run(self, jobs: range, watch: Callable[[Tally], None] = lambda tally: None) -> None:
        """Do the jobs, and show `watch` the tally a few times a second."""
        self._estimate_squares(jobs.start)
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
        """One thread's loop: take jobs until there are none."""
        plan = self.plan
        self._copies.merge(thread)
        current_epoch = None
        for job in queue:
            epoch, turn = divmod(job, plan.jobs_per_epoch)
            if epoch != current_epoch:
                current_epoch = epoch
                order = plan.order(epoch)
                random = np.random.default_rng([plan.seed, 1, job])
            rate = plan.rate_of(job)
            loss = weight = 0.0
            for ids in steps(plan, int(order[turn]), random):
                if self._stopped:
                    return
                step_loss, step_weight = self._learn(thread, ids, rate, random)
                loss += step_loss
                weight += step_weight
                self._copies.merge(thread)
            if not math.isfinite(loss):
                raise Diverged.during(epoch + 1, plan.rate)
            with self._lock:
                self.tally.add_job(epoch, loss, weight)

    def _learn(self, thread: int, ids: Ints, rate: np.float32, random: np.random.Generator) -> tuple[float, float]:
        """Take one step. Returns its loss, and the weight that this is spread over."""
        plan = self.plan
        offset = self._copies.offset(thread)
        margin = plan.window + 2 * BLOCK
        words, documents, first, last = kernels.subsample(
            ids, plan.reach, len(ids) - plan.reach, plan.keep, _seed(random), margin, self._hot, offset
        )
        if plan.architecture == "basket":
            return self._learn_baskets(words[first:last], documents[first:last], offset, rate, random)
        learn = self._learn_cbow if plan.architecture == "cbow" else self._learn_skip_gram
        blocks = (last - first) // BLOCK + 2
        draws = plan.shared_noise + blocks * plan.fresh_noise
        noise = kernels.draw_noise(plan.noise_table, draws, _seed(random), self._hot, offset)
        loss, weight = learn((words, documents, first, last), noise, rate, random)
        return loss / float(rate), weight / float(rate)

    def _learn_skip_gram(
        self, text: Text, noise: Ints, rate: np.float32, random: np.random.Generator
    ) -> tuple[float, float]:
        plan = self.plan
        inputs, outputs = self._rows
        error = padded(BLOCK, inputs.shape[1])
        phase = int(random.integers(BLOCK))
        shape = (plan.negative, plan.shared_noise, plan.fresh_noise)
        return skip_gram.learn(*text, phase, noise, inputs, outputs, error, rate * self._pair_weights, *shape)

    def _learn_cbow(
        self, text: Text, noise: Ints, rate: np.float32, random: np.random.Generator
    ) -> tuple[float, float]:
        plan = self.plan
        inputs, outputs = self._rows
        hidden, error = padded(2, BLOCK, inputs.shape[1])
        phase = int(random.integers(plan.window))
        sets = noise.reshape(-1, plan.shared_noise)
        return cbow.learn(*text, phase, sets, inputs, outputs, hidden, error, plan.window, plan.negative, rate)

    def _learn_baskets(
        self, items: Ints, documents: Ints, offset: int, rate: np.float32, random: np.random.Generator
    ) -> tuple[float, float]:
        plan = self.plan
        cutting_seed, noise_seed, splitting_seed = random.bit_generator.random_raw(3)
        longest = min(plan.window + 1, baskets.LONGEST) if plan.ordered else baskets.LONGEST
        starts = baskets.cut(documents, longest, plan.ordered, cutting_seed)
        draws = baskets.MOST_NOISE + len(starts) * baskets.FRESH_NOISE
        noise = kernels.draw_noise(plan.noise_table, draws, noise_seed, self._hot, offset)
        inputs, outputs = self._rows
        return baskets.learn(items, starts, noise, inputs, outputs, self._squares, plan.negative, rate, splitting_seed)

    def _estimate_squares(self, job: int) -> None:
        """AdaGrad's sums by that job: about 1 for each time an item has been seen. A cluster's rounds start there."""
        counts = self.plan.counts
        of_rows = np.concatenate([counts, np.tile(counts[: self._hot], self.threads)])
        self._squares[:] = 1 + of_rows * (job / self.plan.jobs_per_epoch)


def _seed(random: np.random.Generator) -> np.uint64:
    return np.uint64(random.bit_generator.random_raw())
