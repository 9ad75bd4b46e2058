"""Reads of the store that requests wait for. A store that hangs holds up only those requests, and not for long."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread
from typing import Any

from app.serving.admission import Overloaded, Result

MOST_AT_ONCE = 64


@dataclass(frozen=True)
class _Read:
    outcome: asyncio.Future[Any]
    started: float


class StoreReads:
    """Runs each read once, on a thread of its own, however many requests want it."""

    def __init__(self, most_waiting: int) -> None:
        self._running: dict[str, _Read] = {}
        self._free_places = most_waiting

    async def run(self, key: str, read: Callable[[], Result], seconds: float) -> Result:
        """The result of the read named `key`, or `TimeoutError` once it has run for `seconds`. It then goes on."""
        if not self._free_places or (key not in self._running and len(self._running) >= MOST_AT_ONCE):
            raise Overloaded
        running = self._running.get(key) or self._start(key, read)
        self._free_places -= 1
        try:
            async with asyncio.timeout_at(running.started + seconds):
                return await asyncio.shield(running.outcome)
        finally:
            self._free_places += 1

    def _start(self, key: str, read: Callable[[], Result]) -> _Read:
        future: Future[Result] = Future()

        def fulfil() -> None:
            try:
                future.set_result(read())
            except Exception as error:
                future.set_exception(error)

        def finish(outcome: asyncio.Future[Result]) -> None:
            del self._running[key]
            outcome.exception()  # so that asyncio does not report one that nobody waited for

        running = _Read(asyncio.wrap_future(future), asyncio.get_running_loop().time())
        running.outcome.add_done_callback(finish)
        self._running[key] = running
        Thread(target=fulfil, daemon=True).start()  # unlike a pool's, it does not delay the worker's exit
        return running
