"""What is being served, and whether all is well."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from app.http.answering import dispatcher_of
from app.http.responses import Json
from app.http.routing import new_router
from app.payloads.status import Status
from app.payloads.versions import Card, Models, Versions, card, every_version, listing
from app.serving import metrics

router = new_router("Operations")


@router.get("/models")
async def models(request: Request) -> Json[Models]:
    """The live version of each model."""
    now = dispatcher_of(request).catalog.now
    manifests = [model.manifest for model in now.models.values()]
    return Json(listing(manifests, now.default))


@router.get("/models/{name}")
async def model_card(request: Request, name: str) -> Json[Card]:
    """The settings, scores and versions of `NAME` or `NAME@3`."""
    dispatcher = dispatcher_of(request)
    manifest = await dispatcher.manifest(name)
    model_name = str(manifest.name)
    versions = await dispatcher.histories.of(model_name)
    live = dispatcher.catalog.now.models.get(model_name)
    return Json(card(manifest, versions or [manifest], live=live.version if live else None))


@router.get("/versions")
async def all_versions(request: Request) -> Json[Versions]:
    """Every version of every model, including those that were never promoted. This reads the store."""
    dispatcher = dispatcher_of(request)
    served = [model.manifest for model in dispatcher.catalog.now.models.values()]
    return Json(every_version([*served, *await dispatcher.stored()]))


@router.get("/healthz")
async def alive() -> Json[Status]:
    """The process answers."""
    return Json({"status": "ok"})


@router.get("/readyz")
async def ready(request: Request) -> Json[Status]:
    """The default model is loaded; otherwise 503."""
    dispatcher_of(request).catalog.check_ready()
    return Json({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
def prometheus() -> Response:
    """Prometheus metrics, over all workers."""
    return Response(metrics.scrape(), media_type=CONTENT_TYPE_LATEST)
