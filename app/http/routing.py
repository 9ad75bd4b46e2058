"""How a route is declared: what it reads, what it gives, and whether that may be cached."""

import inspect
import json
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar, get_args, get_origin

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute

from app.http.responses import Json
from app.payloads.status import Error

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
Handler = Callable[[Request], Coroutine[Any, Any, Response]]

_DIGITS = bytes(ord("0") if byte in b"0123456789" else byte if byte in b'."' else ord(" ") for byte in range(256))
_LONG_INTEGER = b" " + b"0" * 19
"""What a whole number that may not fit in 64 bits becomes under `_DIGITS`."""


def new_router(tag: str) -> APIRouter:
    """A group of routes, under one heading of the API reference."""
    errors = {"model": Error, "description": "Every error has this shape."}
    return APIRouter(route_class=Route, tags=[tag], responses={"4XX": errors, "503": errors})


def cacheable(endpoint: Endpoint) -> Endpoint:
    """Declare that a route's answer depends only on the request and the version. Its path must be fixed."""
    vars(endpoint)["cacheable"] = True
    return endpoint


def cacheable_methods(routes: Iterable[object]) -> dict[str, set[str]]:
    """Each path that has a `cacheable` route, with the methods of those routes."""
    methods: dict[str, set[str]] = {}
    for route in routes:
        if isinstance(route, APIRoute) and hasattr(route.endpoint, "cacheable"):
            methods.setdefault(route.path, set()).update(route.methods or ())
    return methods


class Route(APIRoute):
    """A route that is documented by its return type, `Json[Payload]`."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        returned = inspect.signature(endpoint).return_annotation
        if get_origin(returned) is Json:
            [options["response_model"]] = get_args(returned)
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Handler:
        """FastAPI's handler, reading a body as `parsed_json` does."""
        handler = super().get_route_handler()

        async def handle(request: Request) -> Response:
            return await handler(_OrjsonRequest(request.scope, request.receive))

        return handle


class _OrjsonRequest(Request):
    async def json(self) -> Any:
        return parsed_json(await self.body())


def parsed_json(body: bytes) -> Any:
    """By orjson, which is quick and refuses NaN and half characters."""
    parsed = orjson.loads(body)
    return json.loads(body) if _LONG_INTEGER in body.translate(_DIGITS) else parsed  # orjson would round it
