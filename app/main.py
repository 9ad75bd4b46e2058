"""Put one worker's app together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Event, Thread

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from app.gateway import Gateway
from app.replies import HANDLERS
from app.routes import openai, operations, pages, queries
from app.schemas import Error
from app.service import Service
from app.settings import Settings


def create_app(settings: Settings, strict: bool = True) -> ASGIApp:
    """If `strict`, a store that cannot be read or a damaged default model is an error."""
    service = Service(settings)
    service.catalog.refresh(strict)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = Event()
        Thread(target=service.catalog.watch, args=[stop], daemon=True).start()
        gc.freeze()  # so that a large batch does not make the collector walk every imported module
        gc.set_threshold(20_000)
        yield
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
    api.state.service = service
    for router in (queries.router, openai.router, operations.router):
        api.include_router(router)
    pages.add_to(api, settings.explorer)

    app = Gateway(api, service.catalog, settings)
    if not (origins := [origin.strip().rstrip("/") for origin in settings.cors_origins.split(",") if origin.strip()]):
        return app
    exposed = ["X-Request-ID", "Retry-After"]
    return CORSMiddleware(app, origins, allow_methods=["GET", "POST"], allow_headers=["*"], expose_headers=exposed)
