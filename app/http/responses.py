"""Write a payload, or an error, as a response."""

import json
from collections.abc import Mapping
from typing import Generic, TypeVar

import orjson
from fastapi import Response
from starlette.types import Scope

from app.payloads.status import Error, Problem

Payload = TypeVar("Payload")

_USUAL_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Json(Response, Generic[Payload]):
    """A payload as it is. Checking it against its schema would cost as much as a search, so mypy does that."""

    media_type = "application/json"

    def __init__(self, payload: Payload, status: int = 200, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(_encoded(payload), status, headers)


def _encoded(payload: object) -> bytes:
    try:
        return orjson.dumps(payload, option=orjson.OPT_SERIALIZE_NUMPY)
    except orjson.JSONEncodeError:  # a field may hold an integer of more than 64 bits
        return json.dumps(payload, separators=(",", ":")).encode()


def error_response(
    scope: Scope, status: int, problem: Problem, headers: Mapping[str, str] | None = None
) -> Json[Error]:
    """The error, in the form that the request's client expects."""
    if own_path(scope).startswith("/v1/"):  # OpenAI's clients expect two more fields, and 400 for a bad request
        kind = "invalid_request_error" if status < 500 else "server_error"
        problem = {**problem, "type": kind, "param": None}
        status = 400 if status == 422 else status
    return Json(Error(error=problem), status, headers or _USUAL_HEADERS.get(status))


def own_path(scope: Scope) -> str:
    """A request's path without a proxy's prefix."""
    return scope["path"].removeprefix(scope["root_path"])
