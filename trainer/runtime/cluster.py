"""A Dask cluster as an executor. Workers may come and go, and no wait for them is endless."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from firth.errors import Unavailable
from firth.io.locations import without_secrets
from firth.lazy import import_extra

log = logging.getLogger("firth")
Result = TypeVar("Result")

PATIENCE = 5
"""Seconds to connect to the scheduler, and to take leave of it."""
DEADLINE = 60
"""Seconds that a run waits for a worker, or for an answer from the scheduler."""
POLL = 0.25


class Cluster(Executor):
    """Runs `map` on whichever workers the scheduler has at the time."""

    def __init__(self, client: Any, label: str) -> None:
        self._client = client
        self._label = label

    def worker_threads(self) -> list[int]:
        """Each worker's number of threads. If there is no worker, wait for one."""
        threads = self._ask_for_threads()
        if threads:
            return threads
        log.warning("The %s has no workers. Waiting up to %g seconds for one.", self._label, DEADLINE)
        give_up = time.monotonic() + DEADLINE
        while time.monotonic() < give_up:
            time.sleep(POLL)
            threads = self._ask_for_threads()
            if threads:
                log.info("A worker has joined.")
                return threads
        raise Unavailable(
            f"The {self._label} has had no workers for {DEADLINE:g} seconds. "
            "Start one with `dask worker`; if they stopped, their logs say why."
        )

    def map(self, fn: Callable[..., Result], *iterables: Iterable[Any], **_: Any) -> Iterator[Result]:
        """The results of `fn`, in order."""
        self._check_connected()
        # Tasks write files, so Dask must not take two of them for one. Each is safe to repeat.
        tasks = deque(self._client.map(fn, *iterables, pure=False, retries=1))
        while tasks:
            yield self._result(tasks.popleft())

    def _result(self, task: Any) -> Any:
        """Wait for a task, as long as there are a scheduler and a worker to finish it."""
        distributed = import_extra("distributed", "cluster")
        self._check_connected()
        fetching = self._client.gather(task, asynchronous=True)
        future = asyncio.run_coroutine_threadsafe(fetching, self._client.loop.asyncio_loop)
        try:
            while not wait([future], POLL).done:
                self.worker_threads()
            return future.result()
        except distributed.KilledWorker as error:
            raise Unavailable(
                f"The {self._label} lost every worker that tried one task ({without_secrets(error)}). "
                "They may need more memory."
            ) from None
        except (distributed.comm.CommClosedError, CancelledError):
            raise self._lost() from None

    def _ask_for_threads(self) -> list[int]:
        self._check_connected()
        try:
            return list(self._client.nthreads(callback_timeout=DEADLINE).values())
        except TimeoutError:
            raise Unavailable(
                f"The {self._label} has not answered for {DEADLINE:g} seconds. Check it and the network to it."
            ) from None
        except (OSError, RuntimeError, CancelledError):
            raise self._lost() from None

    def _check_connected(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> Unavailable:
        return Unavailable(f"The {self._label} lost the job: it stopped, or the connection broke. See its log.")


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """The scheduler's cluster, once it has a worker."""
    distributed = import_extra("distributed", "cluster")
    label = f"Dask scheduler at {without_secrets(address)}"
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise Unavailable(f"Cannot reach a {label} ({without_secrets(error)}).") from None
    try:
        cluster = Cluster(client, label)
        cluster.worker_threads()
        yield cluster
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Close quietly, so that Dask's complaints about a scheduler that is gone do not hide how the run ended."""
    dask_log = logging.getLogger("distributed.client")
    level = dask_log.level
    dask_log.setLevel(logging.CRITICAL)
    try:
        with suppress(OSError):
            client.close(timeout=PATIENCE)
    finally:
        dask_log.setLevel(level)
