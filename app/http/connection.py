"""One client's connection, and the limits on how long and how much it can make a worker wait."""

import asyncio
import time
from typing import Any, cast

import orjson
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from app.payloads.status import Error, Problem
from app.serving.admission import Memory

KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep theirs, so that they close first."""
MAX_HEAD = 64 << 10
MAX_PIPELINED = 64


class _Waiting:
    """The connections that are in one kind of wait, each with its deadline. Past `limit`, the oldest goes."""

    def __init__(self, limit: int) -> None:
        self.deadlines: dict[Connection, float] = {}
        self._limit = limit

    def add(self, connection: "Connection", seconds: float) -> None:
        if len(self.deadlines) >= self._limit:
            oldest = next(iter(self.deadlines))
            self.discard(oldest)
            oldest.transport.abort()
        self.deadlines[connection] = time.monotonic() + seconds

    def discard(self, connection: "Connection") -> None:
        self.deadlines.pop(connection, None)

    def overdue(self) -> list["Connection"]:
        now = time.monotonic()
        return [connection for connection, deadline in self.deadlines.items() if deadline < now]


class Clients:
    """All of a worker's connections that are waiting for their client.

    `files` is how many the worker may have open, and `patience` how many seconds it waits.
    """

    def __init__(self, memory: Memory, files: int, patience: float) -> None:
        self.patience = patience
        self.memory = memory
        self.idle = _Waiting(min(files // 2, 8192))
        self.sending = _Waiting(min(files // 8, 1024))
        self.not_reading = _Waiting(min(files // 8, 512))

    async def watch(self) -> None:
        """Drop each connection that passes its deadline."""
        while True:
            await asyncio.sleep(1)
            for connection in self.not_reading.overdue():
                connection.drop_unless_reading()
            for connection in [*self.idle.overdue(), *self.sending.overdue()]:
                if connection not in self.not_reading.deadlines:
                    connection.transport.abort()


class _HeadWithBody:
    """The transport of one reply. It sends the head with the body, in one packet where uvicorn would make two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
        else:
            self._transport.write(self._head + data)
            self._head = b""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class Connection(HttpToolsProtocol):
    """uvicorn's own waits for ever for a request to arrive or a reply to be read, and buffers any amount."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        """Start waiting for the first request."""
        super().connection_made(transport)
        self._clients: Clients = self.app_state["clients"]
        self._is_arriving = False
        """Whether a request has begun and is not complete."""
        self._head_bytes: int | None = None
        """How much has come of a request whose headers are not complete."""
        self._request_ended = False
        """Whether the latest data ended a request."""
        self._held_bytes = 0
        self._unsent_bytes = 0
        self._answering: RequestResponseCycle | None = None
        self._clients.idle.add(self, self._clients.patience)

    def connection_lost(self, exc: Exception | None) -> None:
        """End every wait, and tell the request in progress."""
        self._clients.idle.discard(self)
        self._clients.sending.discard(self)
        self._stop_waiting_to_write()
        if self._answering:  # uvicorn tells only the last of several pipelined requests
            self._answering.disconnected = True
        super().connection_lost(exc)

    # Requests

    def data_received(self, data: bytes) -> None:
        """Parse the data. Most requests come whole, and so never wait for their client."""
        self._request_ended = False
        super().data_received(data)
        if self._request_ended and self in self._clients.sending.deadlines:
            self._clients.sending.discard(self)
            self._idle_if_done()
        if self._is_arriving:
            self._wait_for_the_rest(len(data))

    def _wait_for_the_rest(self, received: int) -> None:
        """Start the time that the client has to send this request, and refuse a head that goes on too long."""
        if self not in self._clients.sending.deadlines:
            self._clients.sending.add(self, self._clients.patience + 2)  # a late body gets its 408 first
        if self._head_bytes is None or self._request_ended:  # the data was not all this request's head
            return
        self._head_bytes += received
        if self._head_bytes > MAX_HEAD and not self.transport.is_closing():
            self.send_400_response(f"A request's line and headers may be at most {MAX_HEAD >> 10} KiB.")

    def send_400_response(self, msg: str) -> None:
        """Refuse what cannot be parsed, in the shape that every error has."""
        body = orjson.dumps(Error(error=Problem(code="bad_request", message=msg)))
        head = b"HTTP/1.1 400 Bad Request\r\ncontent-type: application/json\r\nconnection: close\r\n"
        self.transport.write(b"%bcontent-length: %d\r\n\r\n%b" % (head, len(body), body))
        self.transport.close()

    def on_message_begin(self) -> None:
        """Stop being idle."""
        if len(self.pipeline) >= MAX_PIPELINED:
            raise OverflowError  # the parser stops, and uvicorn answers 400
        self._is_arriving = True
        self._head_bytes = 0
        self._clients.idle.discard(self)
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        """Stop counting the head."""
        self._head_bytes = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        """Note that the request is whole."""
        self._is_arriving = False
        self._request_ended = True
        super().on_message_complete()

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        if cycle.scope["method"] != "HEAD" and not cycle.waiting_for_100_continue:
            cycle.transport = cast(asyncio.Transport, _HeadWithBody(self.transport))
        super()._start_asgi_task(cycle, app)

    # Replies

    def on_response_complete(self) -> None:
        """Start the next request, or wait for it. uvicorn would set a timer each time, which `Clients` replaces."""
        if self.pipeline:
            super().on_response_complete()
        else:
            self.flow.resume_reading()
            self._idle_if_done()

    def _idle_if_done(self) -> None:
        if self.cycle.response_complete and not self._is_arriving:
            self._clients.idle.add(self, KEEP_ALIVE_SECONDS)

    def pause_writing(self) -> None:
        """The client has stopped reading: count what is unsent, and start its time."""
        self._held_bytes = self.transport.get_write_buffer_size()
        self._unsent_bytes = self._held_bytes
        self._clients.memory.unread += self._held_bytes
        self._clients.not_reading.add(self, self._clients.patience)
        super().pause_writing()

    def resume_writing(self) -> None:
        """The client has caught up."""
        self._stop_waiting_to_write()
        super().resume_writing()

    def drop_unless_reading(self) -> None:
        """Give more time to a client that has taken some of its reply since the last look."""
        self._clients.not_reading.discard(self)
        unsent = self.transport.get_write_buffer_size()
        if unsent < self._unsent_bytes:
            self._unsent_bytes = unsent
            self._clients.not_reading.add(self, self._clients.patience)
        else:
            self.transport.abort()

    def _stop_waiting_to_write(self) -> None:
        self._clients.not_reading.discard(self)
        self._clients.memory.unread -= self._held_bytes
        self._held_bytes = 0

    def shutdown(self) -> None:
        """uvicorn would close an idle connection at once, though a request may be on its way."""
        # Once every worker has stopped listening, tell the client to leave with its next reply.
        self.loop.call_later(0.4, self.retire, 0)
        self.loop.call_later(1, super().shutdown)
