"""Take a well-formed query straight to its route. FastAPI's way there costs a third as much as a search."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, get_args, get_origin
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.error_handlers import firth_error, unexpected
from app.http.responses import own_path
from app.http.routing import parsed_json
from firth.errors import FirthError


class _Way(NamedTuple):
    route: APIRoute
    schema: type[BaseModel]
    read: Callable[[Scope], Any]


class Shortcut:
    """The ASGI app that serves the routes which take only a `query` or a `body`, at a fixed path.

    Any other request goes on to FastAPI. So does one that is not valid, and FastAPI reports its faults.
    """

    def __init__(self, app: ASGIApp, routes: Iterable[object]) -> None:
        self._app = app
        ways = (_way_to(route) for route in routes if isinstance(route, APIRoute))
        self._ways = {(method, way.route.path): way for way in ways if way for method in way.route.methods or ()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        way = self._ways.get((scope["method"], own_path(scope))) if scope["type"] == "http" else None
        given = way and _validated(way, scope)
        if way is None or given is None:
            return await self._app(scope, receive, send)
        scope["route"] = way.route
        request = Request(scope)
        try:
            response = await _answer(way, request, given)
        except Exception as error:
            response = await unexpected(request, error)
            await response(scope, receive, send)
            raise  # for the server to log
        return await response(scope, receive, send)


async def _answer(way: _Way, request: Request, given: BaseModel) -> Response:
    try:
        return await way.route.endpoint(request, given)
    except FirthError as error:
        return await firth_error(request, error)


def _way_to(route: APIRoute) -> _Way | None:
    parameters = inspect.signature(route.endpoint).parameters
    if list(parameters) == ["request", "body"]:
        return _Way(route, parameters["body"].annotation, lambda scope: parsed_json(scope["body"]))
    if list(parameters) == ["request", "query"]:
        schema, _ = get_args(parameters["query"].annotation)
        repeatable = {name for name, field in schema.model_fields.items() if get_origin(field.annotation) is list}
        return _Way(route, schema, partial(_query_fields, repeatable))
    return None


def _validated(way: _Way, scope: Scope) -> BaseModel | None:
    try:
        return way.schema.model_validate(way.read(scope))
    except (ValueError, RecursionError):
        return None


def _query_fields(repeatable: set[str], scope: Scope) -> dict[str, Any]:
    pairs = parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
    given: dict[str, Any] = dict(pairs)
    for name in repeatable.intersection(given):
        given[name] = [value for key, value in pairs if key == name]
    return given
