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

from app import logs, metrics
from app.cache import AnswerCache
from app.catalog import Catalog
from app.pools import Overloaded
from app.replies import own_path, refusal
from app.settings import MAX_BODY, Settings

OPEN = re.compile(r"/(healthz|readyz|docs|static/.*)?")
CACHED = {"/neighbors", "/analogy", "/similarity", "/vector", "/odd-one-out", "/vocabulary", "/projection"}
BODY_SECONDS = 30
_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}
_JSON = (b"content-type", b"application/json")


class _Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        self.status, self.code, self.message = status, code, message


class Gateway:
    def __init__(self, app: ASGIApp, catalog: Catalog, settings: Settings) -> None:
        self._app, self._catalog, self._settings = app, catalog, settings
        self._key = (settings.api_key or "").strip().encode()
        self._cache = AnswerCache(settings.cache_size)
        self._active = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, headers, status = time.perf_counter(), dict(scope["headers"]), 499
        path = own_path(scope)
        if not _REQUEST_ID.fullmatch(request_id := headers.get(b"x-request-id", b"")):
            request_id = os.urandom(8).hex().encode()

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                marks = (b"x-request-id", request_id), (b"x-content-type-options", b"nosniff")
                message = {**message, "headers": [*message["headers"], *marks]}
            await send(message)

        self._active += 1
        try:
            if not OPEN.fullmatch(path):
                self._admit(path, headers)
            await self._answer(scope, path, await _body(headers, receive), receive, send_marked)
        except _Refused as refused:
            await refusal(refused.status, refused.code, refused.message, path)(scope, receive, send_marked)
        except ConnectionAbortedError:
            pass
        finally:
            self._active -= 1
            self._record(scope, path, status, time.perf_counter() - start, request_id)
        return None

    def _admit(self, path: str, headers: dict[bytes, bytes]) -> None:
        if self._key:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(key.strip(), self._key):
                raise _Refused(401, "unauthorized", "Send the API key in the header 'Authorization: Bearer KEY'.")
        if self._active > self._settings.max_requests and path != "/metrics":
            raise _Refused(503, Overloaded.code, str(Overloaded()))

    async def _answer(self, scope: Scope, path: str, body: bytes, receive: Receive, send: Send) -> None:
        key, generation = None, self._catalog.now.generation
        if self._settings.cache_size and path in CACHED and len(body) + len(scope["query_string"]) < 2048:
            key = b"%b %b %b %b" % (scope["method"].encode(), path.encode(), scope["query_string"], body)
            if answer := self._cache.get(generation, key):
                metrics.CACHE_HITS.inc()
                headers = [_JSON, (b"content-length", b"%d" % len(answer))]
                await send({"type": "http.response.start", "status": 200, "headers": headers})
                return await send({"type": "http.response.body", "body": answer})
        unread, sent = [{"type": "http.request", "body": body}], list[Message]()

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def send_and_keep(message: Message) -> None:
            sent.append(message)
            await send(message)

        if body:  # every body is JSON, also when it comes from a plain `curl -d`
            scope["headers"] = [_JSON, *(header for header in scope["headers"] if header[0] != _JSON[0])]
        await self._app(scope, replay, send_and_keep if key else send)
        if key and len(sent) == 2 and sent[0]["status"] == 200:
            self._cache.put(generation, key, sent[1]["body"])
        return None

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


async def _body(headers: dict[bytes, bytes], receive: Receive) -> bytes:
    size = int(headers.get(b"content-length", 0))
    if not size and b"transfer-encoding" not in headers:
        return b""
    body = bytearray()
    message: Message = {"more_body": True}
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while message.get("more_body") and max(size, len(body)) <= MAX_BODY:
                if (message := await receive())["type"] == "http.disconnect":
                    raise ConnectionAbortedError
                body += message["body"]
    except TimeoutError:
        raise _Refused(408, "timeout", f"The body did not arrive within {BODY_SECONDS} seconds.") from None
    if max(size, len(body)) > MAX_BODY:
        raise _Refused(413, "too_large", f"A request's body may be at most {MAX_BODY >> 20} MiB.")
    return bytes(body)
