"""JSON in and out, and the one shape of every error."""

from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Scope

from app import answers
from firth.errors import DamagedArtifact, FirthError, InvalidInput, Unavailable, UnknownModel, UnknownWord
from firth.manifest import Record

STATUS = {InvalidInput: 422, UnknownWord: 404, UnknownModel: 404, Unavailable: 503, DamagedArtifact: 503}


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


async def handle(request: Request, error: Exception) -> Response:
    path = own_path(request.scope)
    if isinstance(error, UnknownWord):  # its suggestions take a search
        try:
            return error_reply(await request.app.state.service.slow.run(partial(answers.error, error)), 404, path)
        except Unavailable as overloaded:
            error = overloaded
    if isinstance(error, RequestValidationError):  # it must not echo the input, which may not be valid JSON
        faults = (f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}" for fault in error.errors()[:5])
        error = InvalidInput("; ".join(faults).replace("Value error, ", "") + ".")
    if isinstance(error, FirthError):
        status = next((status for kind, status in STATUS.items() if isinstance(error, kind)), 500)
        return error_reply(answers.error(error), status, path)
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        return refusal(error.status_code, code, f"{error.detail.rstrip('.')}.", path, error.headers)
    return refusal(500, "internal_error", "The server failed. Its log has the cause.", path)


HANDLERS: dict[Any, Any] = dict.fromkeys((FirthError, RequestValidationError, HTTPException, Exception), handle)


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
