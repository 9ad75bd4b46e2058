"""Where a run does its work: its scratch files, its threads, and perhaps a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

from threadpoolctl import threadpool_limits

from firth.errors import InvalidInput
from firth.io.locations import Location
from firth.options import cpu_count
from trainer.runtime.cluster import Cluster, connect
from trainer.runtime.progress import Progress, Report
from trainer.runtime.scratch import Scratch, scratch_space

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_THREAD = 4
"""A cluster gets more tasks than it can run at once, so that some are left for workers that join meanwhile."""


@dataclass(frozen=True)
class Workspace:
    """What every stage of a run is handed."""

    scratch: Scratch
    report: Report
    threads: int
    pool: Executor
    """Threads on this machine, no more than it has CPUs."""
    cluster: Cluster | None

    @property
    def executor(self) -> Executor:
        """Where shards run."""
        return self.cluster or self.pool

    @property
    def width(self) -> int:
        """How many tasks keep `executor` busy."""
        return TASKS_PER_THREAD * sum(self.cluster.worker_threads()) if self.cluster else self.cores

    @property
    def cores(self) -> int:
        """How many tasks `pool` runs at once."""
        return min(self.threads, cpu_count())

    def map(
        self, stage: str, task: Callable[[Item], Result], items: Sequence[Item], *, local: bool = False
    ) -> Iterator[Result]:
        """The task's result for each item, in order, with progress reported. `local` keeps it off the cluster."""
        self.report(Progress(stage, 0, len(items)))
        executor = self.pool if local else self.executor
        for done, result in enumerate(executor.map(task, items), 1):
            self.report(Progress(stage, done, len(items)))
            yield result


@contextmanager
def workspace(
    threads: int | None, report: Report | None, scheduler: str | None = None, scratch: Location | None = None
) -> Iterator[Workspace]:
    """Lend a workspace. Leaving it stops every task and deletes the scratch files."""
    if scheduler and not scratch:
        raise InvalidInput("--scheduler needs --scratch: a folder or URL that every worker can reach.")
    threads = threads or cpu_count()
    cores = min(threads, cpu_count())
    with ExitStack() as stack:
        files = stack.enter_context(scratch_space(scratch, shared=bool(scheduler)))
        stack.enter_context(threadpool_limits(cores))
        pool = ThreadPoolExecutor(cores)
        stack.callback(pool.shutdown, cancel_futures=True)
        cluster = stack.enter_context(connect(scheduler)) if scheduler else None
        stack.callback(files.stop)
        report = report or (lambda progress: None)
        yield Workspace(files, report, threads, pool, cluster)
