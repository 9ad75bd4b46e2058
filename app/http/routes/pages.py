"""The explorer and the API reference: static files that load nothing from another host."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parents[2] / "static"
POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; img-src 'self' data:; style-src 'self'"
)


def add_to(api: FastAPI, *, explorer: bool) -> None:
    """Serve the API reference at /docs and, if asked, the explorer at /."""

    def page(path: str, file: str, policy: str) -> None:
        async def send(_: Request) -> FileResponse:
            headers = {"Content-Security-Policy": policy, "Cache-Control": "no-cache", "Referrer-Policy": "no-referrer"}
            return FileResponse(STATIC / file, headers=headers)

        api.add_route(path, send, include_in_schema=False)

    page("/docs", "docs.html", f"{POLICY} 'unsafe-inline'")  # Swagger UI sets styles on its elements
    api.mount("/static/docs", StaticFiles(directory=STATIC / "docs", packages=[("fastapi_offline", "static")]))
    if explorer:
        page("/", "explorer.html", POLICY)
        api.mount("/static/explorer", StaticFiles(directory=STATIC / "explorer"))
