"""Answer the neighbour queries that arrive together with one search."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

from firth import Model, Neighbor
from firth.search.options import SearchOptions

Found = list[Neighbor] | None


class _Waiting(NamedTuple):
    word: str
    result: asyncio.Future[Found]


class Batcher:
    """Answers the words that arrive in one turn of the event loop with one search, and delays none.

    The index is read from memory once for several queries, which is what a search mostly waits for.
    """

    def __init__(self) -> None:
        self._batches: dict[tuple[Model, SearchOptions], list[_Waiting]] = defaultdict(list)

    def neighbors(self, model: Model, word: str, options: SearchOptions) -> asyncio.Future[Found]:
        """The word's neighbours, or None if it is unknown or has a zero vector. The options name no words."""
        loop = asyncio.get_running_loop()
        if not self._batches:
            loop.call_soon(self._search_all)
        result = loop.create_future()
        self._batches[model, options].append(_Waiting(word, result))
        return result

    def _search_all(self) -> None:
        while self._batches:
            (model, options), batch = self._batches.popitem()
            _search(model, options, [waiting for waiting in batch if not waiting.result.cancelled()])


def _search(model: Model, options: SearchOptions, batch: list[_Waiting]) -> None:
    try:
        results = model.neighbors_of([waiting.word for waiting in batch], **options.keywords())
    except Exception as error:
        for waiting in batch:
            waiting.result.set_exception(error)
    else:
        for waiting, found in zip(batch, results, strict=True):
            waiting.result.set_result(found)
