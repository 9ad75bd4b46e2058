"""Answer the neighbour queries that arrive together with one search."""

import asyncio
from collections import defaultdict

from firth.model import Model
from firth.search.searcher import Neighbor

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
