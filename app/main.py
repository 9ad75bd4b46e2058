"""Put one worker's app together. A request passes through CORS, the gateway, the cache, the shortcut and FastAPI."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from threading import Event, Thread
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Lifespan

from app.http.access_log import AccessLog
from app.http.cache import Caching
from app.http.connection import Clients
from app.http.error_handlers import HANDLERS
from app.http.gateway import Gateway
from app.http.routes import (
    comparisons,
    documents,
    lookups,
    neighbors,
    openai,
    operations,
    pages,
    predictions,
    reference,
)
from app.http.routing import cacheable_methods
from app.http.shortcut import Shortcut
from app.serving.admission import Memory
from app.serving.dispatcher import Dispatcher
from app.settings import Settings

ROUTERS = (
    neighbors.router,
    predictions.router,
    comparisons.router,
    lookups.router,
    documents.router,
    openai.router,
    operations.router,
)


def create_app(settings: Settings, copies: Path, open_files: int, *, strict: bool = True) -> ASGIApp:
    """If `strict`, a store that cannot be read or a damaged default model is an error.

    `copies` is a folder that the workers share, and `open_files` is how many each may have.
    """
    dispatcher = Dispatcher(settings, copies)
    dispatcher.catalog.start(strict=strict)
    memory = Memory()
    clients = Clients(memory, open_files, settings.client_seconds)
    api = _api(settings, _lifespan(dispatcher, clients))
    cacheable = cacheable_methods(api.routes)

    app: ASGIApp = Shortcut(api, api.routes)
    if settings.cache_size:
        app = Caching(app, dispatcher.catalog, cacheable, settings.cache_size)
    app = Gateway(app, memory, AccessLog(settings, cacheable), settings)
    return _with_cors(app, settings.cors_origins)


def _api(settings: Settings, lifespan: Lifespan[FastAPI]) -> FastAPI:
    api = FastAPI(
        title="Firth",
        summary="Word vectors: neighbours, analogies, similarity and embeddings.",
        version=version("firth"),
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        openapi_url=None,
        redirect_slashes=False,
    )
    for router in ROUTERS:
        api.routes.extend(router.routes)  # `include_router` would have each request matched twice
    reference.add_to(api, wants_key=bool(settings.api_key))
    pages.add_to(api, explorer=settings.explorer)
    return api


def _lifespan(dispatcher: Dispatcher, clients: Clients) -> Lifespan[FastAPI]:
    """Watch the store and the clients while the worker runs, and share both with every request."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        stop = Event()
        Thread(target=dispatcher.catalog.watch, args=[stop], daemon=True).start()
        watching = asyncio.create_task(clients.watch())
        gc.freeze()  # so that a large batch does not make the collector walk every imported module
        gc.set_threshold(20_000)
        yield {"dispatcher": dispatcher, "clients": clients}
        watching.cancel()
        stop.set()

    return lifespan


def _with_cors(app: ASGIApp, listed: str) -> ASGIApp:
    origins = [origin.strip().rstrip("/") for origin in listed.split(",") if origin.strip()]
    if not origins:
        return app
    exposed = ["X-Request-ID", "Retry-After"]
    return CORSMiddleware(app, origins, allow_methods=["GET", "POST"], allow_headers=["*"], expose_headers=exposed)
