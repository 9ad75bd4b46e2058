"""What every request passes through: an id, the key, the limits, the cache, the metrics and the log.

It is plain ASGI outside FastAPI, so that a refusal or a cached answer costs almost nothing.
"""

import asyncio
import hmac
import os
import re
import time
from functools import cache
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.cache import AnswerCache
from app.http.replies import own_path, refusal
from app.serving import logs, metrics
from app.serving.admission import Memory, Overloaded, Reservation
from app.serving.catalog import Catalog
from app.settings import MAX_BODY, Settings

OPEN = re.compile(r"/(healthz|readyz|docs|static/.*)?")
CACHED = {"/neighbors", "/analogy", "/similarity", "/vector", "/odd-one-out", "/vocabulary", "/projection"}
LONGEST_CACHED_REQUEST = 2048
PARSED_GROWTH = 3
"""About how many times its size a body takes up once it is parsed."""

_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}
_JSON = (b"content-type", b"application/json")
Headers = dict[bytes, bytes]


class _Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status = status
        self.code = code
        self.message = message


class Gateway:
    """The ASGI app that stands before FastAPI's."""

    def __init__(self, app: ASGIApp, catalog: Catalog, memory: Memory, settings: Settings) -> None:
        self._app = app
        self._catalog = catalog
        self._memory = memory
        self._settings = settings
        self._key = (settings.api_key or "").strip().encode()
        self._cache = AnswerCache(settings.cache_size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start = time.perf_counter()
        headers = dict(scope["headers"])
        path = own_path(scope)
        request_id = _request_id(headers)
        reservation = scope["reservation"] = Reservation(self._memory)
        status = 499  # the client left before it was answered

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = (b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")
                message = {**message, "headers": [*message["headers"], *marks]}
            await send(message)

        try:
            body = b""
            if not OPEN.fullmatch(path):  # an open route takes no body
                self._check_key(headers)
                body = await _body(headers, receive, reservation, self._settings.client_seconds)
            await self._answer(scope, path, body, receive, send_marked)
        except _Refused as refused:
            await refusal(refused.status, refused.code, refused.message, path)(scope, receive, send_marked)
        except ConnectionAbortedError:
            pass
        finally:
            reservation.release()
            self._record(scope, path, status, time.perf_counter() - start, request_id)
        return None

    def _check_key(self, headers: Headers) -> None:
        if self._key:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(key.strip(), self._key):
                raise _Refused(401, "unauthorized", "Send the API key in the header 'Authorization: Bearer KEY'.")

    async def _answer(self, scope: Scope, path: str, body: bytes, receive: Receive, send: Send) -> None:
        """From the cache if it can be, and otherwise from the app."""
        query = scope["query_string"]
        if not self._settings.cache_size or path not in CACHED or len(body) + len(query) >= LONGEST_CACHED_REQUEST:
            return await self._ask_app(scope, body, receive, send)
        generation = self._catalog.generation
        request = b"%b %b %b %b" % (scope["method"].encode(), path.encode(), query, body)
        if answer := self._cache.get(generation, request):
            metrics.CACHE_HITS.inc()
            headers = [_JSON, (b"content-length", b"%d" % len(answer))]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            return await send({"type": "http.response.body", "body": answer})
        sent: list[Message] = []

        async def send_and_keep(message: Message) -> None:
            sent.append(message)
            await send(message)

        await self._ask_app(scope, body, receive, send_and_keep)
        if len(sent) == 2 and sent[0]["status"] == 200:
            self._cache.put(generation, request, sent[1]["body"])
        return None

    async def _ask_app(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        scope["body_size"] = len(body)
        if body:  # every body is JSON, also when it comes from a plain `curl -d`
            scope["headers"] = [_JSON, *(header for header in scope["headers"] if header[0] != _JSON[0])]
        await self._app(scope, replay, send)

    def _record(self, scope: Scope, path: str, status: int, seconds: float, request_id: bytes) -> None:
        route = path if path in CACHED else getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        counter, histogram = _series(route, method, status)
        counter.inc()
        histogram.observe(seconds)
        if self._settings.log_level in ("debug", "info") or status == 500:
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
            if self._settings.log_queries:
                fields["query"] = scope["query_string"].decode("latin-1")
            logs.write("error" if status == 500 else "info", "request", request_id=request_id.decode(), **fields)


@cache
def _series(route: str, method: str, status: int) -> tuple[Any, Any]:
    return metrics.REQUESTS.labels(route, method, status), metrics.SECONDS.labels(route)


def _request_id(headers: Headers) -> bytes:
    given = headers.get(b"x-request-id", b"")
    return given if _REQUEST_ID.fullmatch(given) else os.urandom(8).hex().encode()


async def _body(headers: Headers, receive: Receive, reservation: Reservation, seconds: int) -> bytes:
    """The whole body. It takes up memory only as it arrives, so one that stalls takes little."""
    declared = int(headers.get(b"content-length", 0))
    if not declared and b"transfer-encoding" not in headers:
        return b""
    _check_size(declared)
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ConnectionAbortedError
                body += message["body"]
                _check_size(len(body))
                reservation.grow(PARSED_GROWTH * len(message["body"]))
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise _Refused(408, "timeout", f"The body did not arrive within {seconds} seconds.") from None
    except Overloaded as error:
        raise _Refused(503, error.code, str(error)) from None


def _check_size(size: int) -> None:
    if size > MAX_BODY:
        raise _Refused(413, "too_large", f"A request's body may be at most {MAX_BODY >> 20} MiB.")
