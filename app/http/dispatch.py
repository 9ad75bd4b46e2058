"""Find a request's model, and run its work where that holds up the fewest others."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from fastapi import Request, Response

from app.http.cost import SECONDS_PER_BODY_BYTE, SECONDS_PER_SUGGESTION, Cost, seconds_to_guess
from app.http.replies import reply
from app.http.schemas import Query
from app.serving.admission import Overloaded, Queue
from app.serving.catalog import Catalog
from app.serving.errands import Errands, Result
from app.serving.joiner import Joiner
from app.settings import MAX_GUESSES, Settings
from firth.errors import InvalidInput, Unavailable, UnknownWord
from firth.manifest import Manifest, Record
from firth.model import Model

INSTANT = 0.003
"""Seconds of work that run on the event loop. For less, a thread would cost more than it saves."""
SHORT = 0.05
"""Seconds of work that do not have to queue behind batches."""
SUGGESTING_BACKLOG = 0.2
"""With more seconds of short work than this waiting, a 404 goes without suggestions."""
LOAD_SECONDS = 15
HISTORY_SECONDS = 0.5


class Dispatcher:
    """What the routes of one worker share."""

    def __init__(self, settings: Settings, copies: Path) -> None:
        self.catalog = Catalog(settings, copies)
        self.joiner = Joiner()
        self._short = Queue(settings.max_queue)
        self._long = Queue(settings.max_queue)
        self._max_requests = settings.max_requests
        self._errands = Errands(settings.max_requests)
        self._histories: dict[str, list[Manifest]] = {}

    @staticmethod
    def of(request: Request) -> "Dispatcher":
        """The dispatcher of the worker that took a request."""
        return request.app.state.dispatcher

    async def model(self, reference: str | None) -> Model:
        """The version that a request names. Only one that is not loaded waits on the store."""
        held = self.catalog.held(reference)
        return held or await self._from_store(f"{reference}", partial(self.catalog.load_pinned, str(reference)))

    async def manifest(self, reference: str) -> Manifest:
        """As `model`, but without loading a version."""
        if held := self.catalog.held(reference):
            return held.manifest

        def read() -> Manifest:
            return self.catalog.store.source_of(reference).manifest(reference)

        return await self._from_store(f"the manifest of {reference}", read)

    async def history(self, name: str) -> list[Manifest]:
        """A model's versions; as they were last seen, if the store does not answer at once."""

        def read() -> None:
            self._histories[name] = self.catalog.store.source_of(name).manifests(name)

        if not self.catalog.outage:
            with suppress(TimeoutError, Unavailable):
                await self._errands.run(f"history of {name}", read, HISTORY_SECONDS)
        return self._histories.get(name, [])

    async def run(self, work: Callable[[], Response], seconds: float) -> Response:
        """Do work of about that length at once, or in the queue that suits it."""
        if seconds <= INSTANT:
            return work()
        if self._short.jobs + self._long.jobs >= self._max_requests:
            raise Overloaded
        return await (self._short if seconds <= SHORT else self._long).run(work, seconds)

    async def suggest(self, error: UnknownWord) -> UnknownWord:
        """The error with its suggestions found, or without any if the worker is too busy to look."""
        if self._short.seconds < SUGGESTING_BACKLOG:
            with suppress(Overloaded):
                await self._short.run(lambda: error.suggestions, SECONDS_PER_SUGGESTION * len(error.words[:5]))
                return error
        return UnknownWord(error.words, error.model, lambda word: [])

    async def _from_store(self, key: str, read: Callable[[], Result]) -> Result:
        try:
            return await self._errands.run(key, read, LOAD_SECONDS)
        except TimeoutError:
            raise Unavailable(f"The server is still waiting for the store to give it {key}. Try again.") from None


async def respond(
    request: Request,
    query: Query,
    answer: Callable[[Model], Record],
    cost: Callable[[Model], Cost] = lambda model: Cost(),
    words: Sequence[str] = (),
) -> Response:
    """Give `answer` one version of the model. `cost` leaves out reading the request, and guessing its `words`."""
    dispatcher = Dispatcher.of(request)
    model = await dispatcher.model(query.model)
    guess = getattr(query, "guess", False)
    seconds, reply_bytes = cost(model)
    seconds += SECONDS_PER_BODY_BYTE * request.scope["body_size"]
    if guess:
        unknown = len(model.resolve(words).unknown) if seconds <= INSTANT else len(words)
        seconds += seconds_to_guess(model, min(unknown, MAX_GUESSES))
    request.scope["reservation"].grow(reply_bytes)

    def work() -> Response:
        if guess and (count := len(model.resolve(words).unknown)) > MAX_GUESSES:
            raise InvalidInput(f"A request may guess {MAX_GUESSES} words, and this one has {count} unknown words.")
        return reply(answer(model))

    return await dispatcher.run(work, seconds)
