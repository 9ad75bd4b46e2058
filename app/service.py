"""What the routes of one worker share."""

from collections.abc import Callable, Sequence
from functools import partial

from fastapi import Request, Response

from app.catalog import Catalog
from app.pools import Joiner, Queue
from app.replies import reply
from app.schemas import Query
from app.settings import MAX_GUESSES, Settings
from firth.errors import InvalidInput
from firth.manifest import Record
from firth.model import Model

FEW = 8


class Service:
    def __init__(self, settings: Settings) -> None:
        self.catalog, self.joiner = Catalog(settings), Joiner()
        # Apart, so that one misspelt word waits neither for batches nor for a slow store.
        self.slow, self.batches = Queue(settings.max_queue), Queue(settings.max_queue)
        self.store_reads = Queue(settings.max_requests)

    @staticmethod
    def of(request: Request) -> "Service":
        return request.app.state.service

    async def model(self, reference: str | None) -> Model:
        return self.catalog.held(reference) or await self.store_reads.run(
            partial(self.catalog.load_pinned, str(reference))
        )


async def respond(
    request: Request,
    query: Query,
    answer: Callable[[Model], Record],
    words: Sequence[str] = (),
    *,
    size: int = 0,
    k: int | None = None,
    quick: bool = True,
) -> Response:
    """Give `answer` one version of the model, on the event loop if that is quick and otherwise off it.

    `size` counts inputs other than `words`, and `k` is given if the answer takes a search.
    """
    service, guess = Service.of(request), getattr(query, "guess", False)
    model = await service.model(query.model)

    def work() -> Response:
        if guess and (count := len(model.resolve(words).unknown)) > MAX_GUESSES:
            raise InvalidInput(f"A request may guess {MAX_GUESSES} words, and this one has {count} unknown words.")
        return reply(answer(model))

    if len(words) + size > FEW:
        return await service.batches.run(work)
    if quick and not guess and (k is None or model.searcher.is_quick(k)):
        return work()
    return await service.slow.run(work)
