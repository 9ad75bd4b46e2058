"""Read a request's body, within the limits on its size, its time and the worker's memory."""

import asyncio

from starlette.types import Message, Receive, Scope

from app.payloads.status import Problem
from app.serving.admission import Overloaded, Reservation
from app.settings import MAX_BODY

Headers = dict[bytes, bytes]

JSON_TYPE = (b"content-type", b"application/json")
PARSED_GROWTH = 3
"""About how many times its size a body takes up once it is parsed."""


class Refused(Exception):
    """A request that gets an error before it reaches a route."""

    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.problem = Problem(code=code, message=message)


def has_body(headers: Headers) -> bool:
    """Whether a body follows these headers."""
    return headers.get(b"content-length", b"0") != b"0" or b"transfer-encoding" in headers


async def read_body(headers: Headers, receive: Receive, reservation: Reservation, seconds: int) -> bytes:
    """The whole body. Raises `Refused`, or `ConnectionAbortedError` if the client leaves."""
    _check_size(int(headers.get(b"content-length", 0)))
    try:
        async with asyncio.timeout(seconds):
            return await _gather(receive, reservation)
    except TimeoutError:
        raise Refused(408, "timeout", f"The body did not arrive within {seconds} seconds.") from None
    except Overloaded as error:
        raise Refused(503, error.code, str(error)) from None


def hand_on(body: bytes, scope: Scope, receive: Receive) -> Receive:
    """Put a body that has been read in `scope["body"]`, and return a `receive` that gives it again."""
    scope["body"] = body
    if body:  # every body is JSON, also when it comes from a plain `curl -d`
        others = [(name, value) for name, value in scope["headers"] if name != b"content-type"]
        scope["headers"] = [JSON_TYPE, *others]
    unread = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again


async def _gather(receive: Receive, reservation: Reservation) -> bytes:
    """A body takes up memory only as it arrives, so one that stalls takes little."""
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body += message["body"]
        _check_size(len(body))
        reservation.grow(PARSED_GROWTH * len(message["body"]))
        if not message.get("more_body"):
            return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY:
        raise Refused(413, "too_large", f"A request's body may be at most {MAX_BODY >> 20} MiB.")
