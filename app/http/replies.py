"""JSON in and out, and the one shape of every error."""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.types import Scope

from firth.manifest import Record


def own_path(scope: Scope) -> str:
    """The path without a proxy's prefix."""
    return scope["path"].removeprefix(scope["root_path"])


def reply(content: Record, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Routes return this directly: checking each reply against its schema would cost as much as the search."""
    return Response(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, "application/json")


def error_reply(content: Record, status: int, path: str, headers: Mapping[str, str] | None = None) -> Response:
    if path.startswith("/v1/"):  # OpenAI's clients expect two more fields, and 400 for a bad request
        content["error"] |= {"type": "invalid_request_error" if status < 500 else "server_error", "param": None}
        status = 400 if status == 422 else status
    usual = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
    return reply(content, status, headers or usual.get(status))


def refusal(status: int, code: str, message: str, path: str, headers: Mapping[str, str] | None = None) -> Response:
    return error_reply({"error": {"code": code, "message": message}}, status, path, headers)


class _StrictRequest(Request):
    async def json(self) -> Any:
        return orjson.loads(await self.body())


class Route(APIRoute):
    """Parses bodies with orjson, which is quick and refuses NaN and half characters."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        if "POST" not in (self.methods or ()):
            return handler

        async def strictly(request: Request) -> Response:
            return await handler(_StrictRequest(request.scope, request.receive))

        return strictly
