"""Put one worker's app together."""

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
from starlette.types import ASGIApp

from app.http.connection import Clients
from app.http.dispatch import Dispatcher
from app.http.errors import HANDLERS
from app.http.gateway import Gateway
from app.http.routes import openai, operations, pages, queries
from app.http.schemas import Error
from app.serving.admission import Memory
from app.settings import Settings


def create_app(settings: Settings, copies: Path, open_files: int, strict: bool = True) -> ASGIApp:
    """If `strict`, a store that cannot be read or a damaged default model is an error.

    `copies` is a folder that the workers share, and `open_files` is how many each may have.
    """
    dispatcher = Dispatcher(settings, copies)
    dispatcher.catalog.start(strict)
    memory = Memory()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        stop = Event()
        Thread(target=dispatcher.catalog.watch, args=[stop], daemon=True).start()
        clients = Clients(memory, open_files, settings.client_seconds)
        watching = asyncio.create_task(clients.watch())
        gc.freeze()  # so that a large batch does not make the collector walk every imported module
        gc.set_threshold(20_000)
        yield {"clients": clients}
        watching.cancel()
        stop.set()

    errors = {"model": Error, "description": "Every error has this shape."}
    api = FastAPI(
        title="Firth",
        summary="Word vectors: neighbours, analogies, similarity and embeddings.",
        version=version("firth"),
        lifespan=lifespan,
        exception_handlers=HANDLERS,
        responses={"4XX": errors, "503": errors},
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    api.state.dispatcher = dispatcher
    for router in (queries.router, openai.router, operations.router):
        api.include_router(router)
    pages.add_to(api, settings.explorer)
    return _with_cors(Gateway(api, dispatcher.catalog, memory, settings), settings.cors_origins)


def _with_cors(app: ASGIApp, listed: str) -> ASGIApp:
    origins = [origin.strip().rstrip("/") for origin in listed.split(",") if origin.strip()]
    if not origins:
        return app
    exposed = ["X-Request-ID", "Retry-After"]
    return CORSMiddleware(app, origins, allow_methods=["GET", "POST"], allow_headers=["*"], expose_headers=exposed)
