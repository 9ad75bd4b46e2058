"""What every request passes through first: it gets an id, its key and body are checked, and it is recorded.

This is plain ASGI outside FastAPI, so that a refusal or a cached answer costs almost nothing.
"""

import hmac
import random
import re
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.access_log import AccessLog
from app.http.bodies import Headers, Refused, hand_on, has_body, read_body
from app.http.responses import error_response, own_path
from app.serving.admission import Memory, Reservation
from app.settings import Settings

OPEN_PATHS = re.compile(r"/(healthz|readyz|docs/?|static/.*)?")
"""These need no key, and take no body."""
CLIENT_LEFT = 499
"""The status that is recorded for a request that was never answered."""
PIECE = 256 << 10
"""The most bytes of a reply that a connection is handed at once."""

_REQUEST_ID = re.compile(rb"[\w.:=-]{1,128}")
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


class Gateway:
    """The ASGI app that stands before the others. It gives them `scope["body"]` and `scope["reservation"]`."""

    def __init__(self, app: ASGIApp, memory: Memory, access_log: AccessLog, settings: Settings) -> None:
        self._app = app
        self._memory = memory
        self._access_log = access_log
        self._client_seconds = settings.client_seconds
        self._key = (settings.api_key or "").strip().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start = time.perf_counter()
        path = own_path(scope)
        headers = dict(scope["headers"])
        request_id = _request_id(headers)
        reservation = scope["reservation"] = Reservation(self._memory)
        status = CLIENT_LEFT

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id), _NO_SNIFFING]
            elif len(message["body"]) > PIECE:
                return await _send_in_pieces(message, send)
            return await send(message)

        try:
            scope["body"] = b""
            if not OPEN_PATHS.fullmatch(path):
                if self._key:
                    self._check_key(headers)
                if has_body(headers):
                    body = await read_body(headers, receive, reservation, self._client_seconds)
                    receive = hand_on(body, scope, receive)
            await self._app(scope, receive, send_with_id)
        except Refused as refused:
            response = error_response(scope, refused.status, refused.problem)
            await response(scope, receive, send_with_id)
        except ConnectionAbortedError:
            pass
        finally:
            reservation.release()
            self._access_log.record(scope, path, status, time.perf_counter() - start, request_id)

    def _check_key(self, headers: Headers) -> None:
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        if scheme.lower() != b"bearer" or not hmac.compare_digest(key.strip(), self._key):
            raise Refused(401, "unauthorized", "Send the API key in the header 'Authorization: Bearer KEY'.")


async def _send_in_pieces(message: Message, send: Send) -> None:
    """Each piece waits for the client to take the last, so a reply keeps its reservation while it is in memory."""
    body = message["body"]
    for start in range(0, len(body), PIECE):
        more = start + PIECE < len(body) or message.get("more_body", False)
        await send({**message, "body": body[start : start + PIECE], "more_body": more})


def _request_id(headers: Headers) -> bytes:
    """The client's own id if it is harmless, and otherwise a new one."""
    given = headers.get(b"x-request-id", b"")
    return given if given and _REQUEST_ID.fullmatch(given) else b"%016x" % random.getrandbits(64)
