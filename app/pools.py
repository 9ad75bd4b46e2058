"""Where a request's work runs: joined with others on the event loop, or in a bounded queue off it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from firth.errors import Unavailable
from firth.model import Model
from firth.neighbors import Neighbor

Result = TypeVar("Result")


class Overloaded(Unavailable):
    code = "overloaded"

    def __init__(self) -> None:
        super().__init__("The server has too many requests waiting. Try again in a moment.")


class Queue:
    """A thread with a waiting line of bounded length."""

    def __init__(self, length: int) -> None:
        self._thread, self._room = ThreadPoolExecutor(1), length + 1

    async def run(self, work: Callable[[], Result]) -> Result:
        if not self._room:
            raise Overloaded
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            self._room += 1


_Waiting = list[tuple[str, "asyncio.Future[list[Neighbor] | None]"]]


class Joiner:
    """Answers the words that arrive in one turn of the event loop with one search, and delays none.

    The index is read from memory once for several queries, which is what a search mostly waits for.
    """

    def __init__(self) -> None:
        self._waiting: dict[tuple[Model, int, float | None], _Waiting] = defaultdict(list)

    def neighbors(
        self, model: Model, word: str, k: int, min_score: float | None
    ) -> "asyncio.Future[list[Neighbor] | None]":
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._search)
        self._waiting[model, k, min_score].append((word, future := loop.create_future()))
        return future

    def _search(self) -> None:
        while self._waiting:
            (model, k, min_score), waiting = self._waiting.popitem()
            try:
                results = model.neighbors_of([word for word, _ in waiting], k, min_score=min_score)
            except Exception as error:
                for _, future in waiting:
                    if not future.done():
                        future.set_exception(error)
                continue
            for (_, future), result in zip(waiting, results, strict=True):
                if not future.done():
                    future.set_result(result)
