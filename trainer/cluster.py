"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from firth.errors import Unavailable
from firth.io.locations import without_secrets
from firth.lazy import import_extra

PATIENCE = 5


@contextmanager
def connect(address: str) -> Iterator[tuple[Any, dict[str, int]]]:
    """An executor on the scheduler's workers, and each worker's number of threads."""
    distributed = import_extra("distributed", "cluster")
    scheduler = f"Dask scheduler at {without_secrets(address)}"
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise Unavailable(f"Cannot reach a {scheduler} ({without_secrets(error)}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise Unavailable(f"The {scheduler} has no workers.") from None
        try:
            # Tasks write files, so Dask must not take two of them for one. Each is safe to repeat.
            yield client.get_executor(pure=False, retries=1), client.nthreads()
        except (distributed.KilledWorker, distributed.comm.CommClosedError, CancelledError) as error:
            raise Unavailable(f"The {scheduler} lost the job ({without_secrets(error)}).") from None
