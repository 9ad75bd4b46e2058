"""Where a run does its work: scratch files, an executor for shards, local threads, and progress reports."""

import math
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray
from threadpoolctl import threadpool_limits

from firth.errors import FirthError, InvalidInput, Unavailable
from firth.folder import Folder, Location
from firth.options import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    """How far a stage has come. `epoch` and `loss` are set in the report that ends an epoch."""

    stage: str
    done: int
    total: int
    unit: str = ""
    epoch: int | None = None
    loss: float | None = None


Report = Callable[[Progress], None]


class Scratch(Folder):
    """Raw arrays in files. They are read, not mapped, so that memory stays flat however large they are."""

    stopped = False

    def check(self) -> None:
        """Tasks pass through here often, so this is how an interrupt reaches them."""
        if self.stopped:
            raise CancelledError

    @contextmanager
    def writer(self, name: str) -> Iterator["ArrayWriter"]:
        with self.create(name, durable=False) as file:
            yield ArrayWriter(self, name, file)

    def save(self, name: str, *arrays: NDArray[Any]) -> list["Saved"]:
        with self.writer(name) as writer:
            return [writer.add(array) for array in arrays]

    def load(self, name: str, dtype: DTypeLike, offset: int, count: int) -> NDArray[Any]:
        self.check()
        array = np.empty(count, dtype)
        if self.is_local:
            with suppress(FileNotFoundError), open(self.path(name), "rb") as file:  # noqa: PTH123 (hot)
                file.seek(offset)
                if file.readinto(array.data) == array.nbytes:
                    return array
        elif (data := self.read(name, offset, offset + array.nbytes) if count else b"") is not None:
            return np.frombuffer(data, dtype).copy()
        raise Unavailable(f"The scratch file {name} is missing. Every machine must see the same --scratch.")


@dataclass(frozen=True)
class Saved:
    """An array in a scratch file. Tasks pass these around, never the data."""

    scratch: Scratch
    name: str
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def load(self, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """The array, or its rows from `start` to `stop`."""
        rows, row = (self.shape[0] if stop is None else stop) - start, math.prod(self.shape[1:])
        offset = self.offset + start * row * np.dtype(self.dtype).itemsize
        return self.scratch.load(self.name, self.dtype, offset, rows * row).reshape(rows, *self.shape[1:])


class ArrayWriter:
    def __init__(self, scratch: Scratch, name: str, file: BinaryIO) -> None:
        self._scratch, self._name, self._file, self._offset = scratch, name, file, 0

    def add(self, array: NDArray[Any]) -> Saved:
        self._scratch.check()
        self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        saved = Saved(self._scratch, self._name, self._offset, array.dtype.str, array.shape)
        self._offset += array.nbytes
        return saved


def discard(arrays: Iterable[Saved]) -> None:
    """Delete the files that hold these arrays."""
    for name, scratch in {saved.name: saved.scratch for saved in arrays}.items():
        scratch.remove(name)


@dataclass(frozen=True)
class Workspace:
    scratch: Scratch
    report: Report
    threads: int
    pool: Executor
    """Threads on this machine, no more than it has CPUs."""
    executor: Executor
    """`pool`, or a cluster."""
    width: int
    """How many tasks `executor` runs at once."""
    workers: dict[str, int]
    """Each cluster worker's threads; empty on one machine."""

    @property
    def cores(self) -> int:
        return min(self.threads, cpu_count())

    def map(
        self, stage: str, task: Callable[[Item], Result], items: Sequence[Item], local: bool = False
    ) -> Iterator[Result]:
        self.report(Progress(stage, 0, len(items)))
        for done, result in enumerate((self.pool if local else self.executor).map(task, items), 1):
            self.report(Progress(stage, done, len(items)))
            yield result


def fresh_name(kind: str) -> str:
    return f"{kind}-{uuid.uuid4().hex[:12]}"


@contextmanager
def workspace(
    threads: int | None, report: Report | None, scheduler: str | None = None, scratch: Location | None = None
) -> Iterator[Workspace]:
    if scheduler and not scratch:
        raise InvalidInput("--scheduler needs --scratch: a folder or URL that every worker can reach.")
    threads = threads or cpu_count()
    cores = min(threads, cpu_count())
    files = Scratch(f"{str(scratch or tempfile.gettempdir()).rstrip('/')}/{fresh_name('firth')}")
    with ExitStack() as stack:
        stack.callback(_remove, files)
        files.check_writable()
        if files.is_local and not scheduler:
            Path(files.root).chmod(0o700)
        stack.enter_context(threadpool_limits(cores))
        pool = executor = ThreadPoolExecutor(cores)
        stack.callback(pool.shutdown, cancel_futures=True)
        workers: dict[str, int] = {}
        if scheduler:
            from trainer.cluster import connect

            executor, workers = stack.enter_context(connect(scheduler))
        stack.callback(setattr, files, "stopped", True)
        report = report or (lambda progress: None)
        yield Workspace(files, report, threads, pool, executor, sum(workers.values()) or cores, workers)


def _remove(scratch: Scratch) -> None:
    with suppress(FirthError):  # the failure that ended the run is the one to report
        scratch.remove("")
