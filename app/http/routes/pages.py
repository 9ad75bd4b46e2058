"""The explorer and the API reference: static files that load nothing from another host."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parents[2] / "static"
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; img-src 'self' data:; style-src 'self'"
)


class _Files(StaticFiles):
    """Has browsers ask again for each file, so that they never mix the modules of two releases."""

    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


async def _to_docs(_: Request) -> Response:
    return RedirectResponse("../docs")  # relative, to keep a proxy's prefix


def add_to(api: FastAPI, *, explorer: bool) -> None:
    """Serve the API reference at /docs and, if asked, the explorer at /."""

    def page(path: str, file: str, policy: str) -> None:
        async def send(_: Request) -> FileResponse:
            headers = {"Content-Security-Policy": policy, "Cache-Control": "no-cache", "Referrer-Policy": "no-referrer"}
            return FileResponse(STATIC / file, headers=headers)

        api.add_route(path, send, include_in_schema=False)

    page("/docs", "docs.html", f"{POLICY} 'unsafe-inline'")  # Swagger UI sets styles on its elements
    api.add_route("/docs/", _to_docs, include_in_schema=False)
    api.mount("/static/common", _Files(directory=STATIC / "common"))
    api.mount("/static/docs", _Files(directory=STATIC / "docs", packages=[("fastapi_offline", "static")]))
    if explorer:
        page("/", "explorer.html", POLICY)
        api.mount("/static/explorer", _Files(directory=STATIC / "explorer"))
