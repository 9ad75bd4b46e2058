"""Answers that a worker remembers, until a live version changes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from cachetools import LRUCache
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.bodies import JSON_TYPE
from app.http.responses import own_path
from app.serving import metrics
from app.serving.catalog import Catalog

LONGEST_REQUEST = 2048
LARGEST_ANSWER = 16_384
TYPICAL_BYTES = 700
"""The cache is bounded in bytes as well: this many for each answer that it may hold."""


class _Entry(NamedTuple):
    answer: bytes
    size: int
    """The bytes of the request and the answer."""


class AnswerCache:
    """The `size` most recently used answers, all from one generation of the catalog."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._start(generation=0)

    def get(self, generation: int, request: bytes) -> bytes | None:
        """The answer, if there is one. A new `generation` empties the cache."""
        if generation != self._generation:
            self._start(generation)
        try:
            return self._entries[request].answer
        except KeyError:
            return None

    def put(self, generation: int, request: bytes, answer: bytes) -> None:
        """Keep an answer. `generation` is the one that was current when the request came."""
        size = len(request) + len(answer)
        if generation != self._generation or len(answer) > LARGEST_ANSWER or size > self._entries.maxsize:
            return
        copy = bytes(memoryview(answer))  # orjson's own has room to spare
        self._entries[request] = _Entry(copy, size)
        if len(self._entries) > self._size:
            self._entries.popitem()

    def _start(self, generation: int) -> None:
        self._generation = generation
        most_bytes = self._size * TYPICAL_BYTES + LARGEST_ANSWER
        self._entries: LRUCache[bytes, _Entry] = LRUCache(most_bytes, getsizeof=lambda entry: entry.size)


class Caching:
    """The ASGI app that answers from the cache if it can. `cacheable` has the methods of each path that it may."""

    def __init__(self, app: ASGIApp, catalog: Catalog, cacheable: Mapping[str, Collection[str]], size: int) -> None:
        self._app = app
        self._catalog = catalog
        self._cacheable = cacheable
        self._cache = AnswerCache(size)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = self._key(scope)
        if request is None:
            return await self._app(scope, receive, send)
        generation = self._catalog.generation
        answer = self._cache.get(generation, request)
        if answer is None:
            return await self._ask_and_keep(generation, request, scope, receive, send)
        metrics.CACHE_HITS.inc()
        headers = [JSON_TYPE, (b"content-length", b"%d" % len(answer))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": answer})

    def _key(self, scope: Scope) -> bytes | None:
        """All that the answer depends on, or None if it is not to be cached."""
        if scope["type"] != "http":
            return None
        method = scope["method"]
        path = own_path(scope)
        query = scope["query_string"]
        body = scope["body"]
        if method not in self._cacheable.get(path, ()) or len(query) + len(body) >= LONGEST_REQUEST:
            return None
        return b"%b %b %b %b" % (method.encode(), path.encode(), query, body)

    async def _ask_and_keep(self, generation: int, request: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        status = None

        async def send_and_keep(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            elif status == 200:  # a `Json` response has its body in one piece
                self._cache.put(generation, request, message["body"])
            await send(message)

        await self._app(scope, receive, send_and_keep)
