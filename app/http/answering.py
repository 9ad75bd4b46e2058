"""What every query's route does: find the model, estimate the work, and run it."""

from collections.abc import Callable, Sequence

from fastapi import Request

from app.http.estimates import SECONDS_PER_BODY_BYTE, Estimate, seconds_to_guess
from app.http.requests import Query, WordQuery
from app.http.responses import Json, Payload
from app.serving.dispatcher import INSTANT, Dispatcher
from app.settings import MAX_GUESSES
from firth import Model
from firth.errors import InvalidInput


def dispatcher_of(request: Request) -> Dispatcher:
    """The dispatcher of the worker that took a request."""
    return request.scope["state"]["dispatcher"]


async def respond(
    request: Request,
    query: Query,
    answer: Callable[[Model], Payload],
    *,
    estimate: Callable[[Model], Estimate] = lambda model: Estimate(),
    words: Sequence[str] = (),
) -> Json[Payload]:
    """Give `answer` one version of the model. `estimate` leaves out reading the request, and guessing its `words`."""
    model = await dispatcher_of(request).model(query.model)
    guess = isinstance(query, WordQuery) and query.guess

    seconds, reply_bytes = estimate(model)
    if guess:
        is_small = seconds + _seconds_to_read(request) <= INSTANT
        unknown = _count_unknown(model, words) if is_small else len(words)
        seconds += seconds_to_guess(model, min(unknown, MAX_GUESSES))

    def work() -> Payload:
        if guess:
            _check_guesses(model, words)
        return answer(model)

    return await run(request, work, Estimate(seconds, reply_bytes))


async def run(request: Request, work: Callable[[], Payload], estimate: Estimate) -> Json[Payload]:
    """Admit the work, and run it. `estimate` leaves out reading the request."""
    request.scope["reservation"].grow(estimate.reply_bytes)
    return await dispatcher_of(request).run(lambda: Json(work()), estimate.seconds + _seconds_to_read(request))


def _seconds_to_read(request: Request) -> float:
    return SECONDS_PER_BODY_BYTE * len(request.scope["body"])


def _count_unknown(model: Model, words: Sequence[str]) -> int:
    return len(model.resolve(words).unknown)


def _check_guesses(model: Model, words: Sequence[str]) -> None:
    unknown = _count_unknown(model, words)
    if unknown > MAX_GUESSES:
        raise InvalidInput(f"A request may guess {MAX_GUESSES} words, and this one has {unknown} unknown words.")
