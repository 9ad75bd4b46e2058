"""What is being served, and whether all is well."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from app import payloads as answers
from app.http import schemas
from app.http.dispatch import Dispatcher
from app.http.replies import reply
from app.serving import metrics

router = APIRouter(tags=["Operations"])


@router.get("/models", response_model=schemas.Models)
async def models(request: Request) -> Response:
    """The live version of each model."""
    now = Dispatcher.of(request).catalog.now
    return reply(answers.models((model.manifest for model in now.models.values()), now.default))


@router.get("/models/{name}", response_model=schemas.Card)
async def model_card(request: Request, name: str) -> Response:
    """The settings, scores and versions of `NAME` or `NAME@3`."""
    dispatcher = Dispatcher.of(request)
    manifest = await dispatcher.manifest(name)
    versions = await dispatcher.history(str(manifest.name))
    live = dispatcher.catalog.now.models.get(str(manifest.name))
    return reply(answers.card(manifest, versions or [manifest], live.version if live else None))


@router.get("/healthz", response_model=schemas.Status)
async def alive() -> Response:
    """The process answers."""
    return reply({"status": "ok"})


@router.get("/readyz", response_model=schemas.Status)
async def ready(request: Request) -> Response:
    """The default model is loaded; otherwise 503."""
    Dispatcher.of(request).catalog.check_ready()
    return reply({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus() -> Response:
    """Prometheus metrics, over all workers."""
    return Response(metrics.scrape(), media_type=CONTENT_TYPE_LATEST)
