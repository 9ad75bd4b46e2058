"""What a worker takes on: work by its cost in time, and bodies and replies by their bytes.

All of this is used from the event loop alone.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from firth.errors import Unavailable

Result = TypeVar("Result")

MEMORY = 160 << 20
"""Bytes of requests and replies that a worker holds at once, whether they are waiting for it or for a client."""
SMALL_BYTES = 64 << 10
"""A request and reply within this are never refused for memory."""
MODEST_BYTES = 1 << 20
"""One within this may use a quarter more, which large ones therefore cannot take from it."""
SLOT_SECONDS = 0.5
"""Work that takes this long fills a whole place in a queue. Quicker work fills a part of one."""


class Overloaded(Unavailable):
    """The worker has no place or no memory for a request."""

    code = "overloaded"

    def __init__(self) -> None:
        super().__init__("The server has too many requests waiting. Try again in a moment.")


class Memory:
    """The bytes that requests in progress and unread replies hold."""

    def __init__(self) -> None:
        self.in_progress = 0
        self.unread = 0


class Reservation:
    """One request's share of the memory."""

    __slots__ = ("_bytes", "_memory")

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._bytes = 0

    def grow(self, size: int) -> None:
        """Take more, or raise `Overloaded`. However large, a request fits while half is free."""
        memory = self._memory
        others = memory.in_progress + memory.unread - self._bytes
        wanted = self._bytes + size
        limit = MEMORY * 1.25 if wanted <= MODEST_BYTES else MEMORY
        if wanted > SMALL_BYTES and others + min(wanted, MEMORY / 2) > limit:
            raise Overloaded
        memory.in_progress += size
        self._bytes = wanted

    def release(self) -> None:
        """Give it all back."""
        self._memory.in_progress -= self._bytes
        self._bytes = 0


class Queue:
    """A thread, and a line before it that holds `places` slow jobs or many more quick ones."""

    def __init__(self, places: int) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._capacity = (places + 1) * SLOT_SECONDS  # the job that is running has a place too
        self.jobs = 0
        self.seconds = 0.0
        """The estimated work that is waiting, with no job counted for more than one place."""

    async def run(self, work: Callable[[], Result], seconds: float) -> Result:
        """Do the work in its turn, or raise `Overloaded`."""
        seconds = min(seconds, SLOT_SECONDS)
        if self.seconds + seconds > self._capacity + 1e-6:
            raise Overloaded
        self.jobs += 1
        self.seconds += seconds
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            self.jobs -= 1
            self.seconds -= seconds
