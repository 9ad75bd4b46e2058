"""What is being served, and whether all is well."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from app import answers, metrics, schemas
from app.replies import reply
from app.service import Service
from firth.errors import Unavailable
from firth.manifest import Record
from firth.store import parse_reference

router = APIRouter(tags=["Operations"])


@router.get("/models", response_model=schemas.Models)
async def models(request: Request) -> Response:
    """The live version of each model."""
    now = Service.of(request).catalog.now
    return reply(answers.models((model.manifest for model in now.models.values()), now.default))


@router.get("/models/{name}", response_model=schemas.Card)
async def model_card(request: Request, name: str) -> Response:
    """The settings, scores and versions of `NAME` or `NAME@3`."""
    service, (plain, _) = Service.of(request), parse_reference(name)
    live = service.catalog.now.models.get(plain)

    def describe() -> Record:
        held = service.catalog.held(name)
        manifest = held.manifest if held else service.catalog.store_of(name).manifest(name)
        try:
            versions = answers.history(service.catalog.store_of(plain), plain)
        except Unavailable:
            versions = []
        return answers.card(manifest, versions or [manifest], live.version if live else None)

    return reply(await service.store_reads.run(describe))


@router.get("/healthz", response_model=schemas.Status)
async def alive() -> Response:
    """The process answers."""
    return reply({"status": "ok"})


@router.get("/readyz", response_model=schemas.Status)
async def ready(request: Request) -> Response:
    """The default model is loaded; otherwise 503."""
    Service.of(request).catalog.held(None)
    return reply({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus() -> Response:
    """Prometheus metrics, over all workers."""
    return Response(metrics.scrape(), media_type=CONTENT_TYPE_LATEST)
