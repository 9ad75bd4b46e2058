"""Record each finished request, in the metrics and in the log."""

from collections.abc import Collection
from functools import cache

from prometheus_client import Counter, Histogram
from starlette.types import Scope

from app.serving import logs, metrics
from app.settings import Settings

_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}


class AccessLog:
    """Names a request by its route. `cached_paths` are the routes that may be answered without routing."""

    def __init__(self, settings: Settings, cached_paths: Collection[str]) -> None:
        self._cached_paths = cached_paths
        self._logs_all = settings.log_level in ("debug", "info")
        self._logs_queries = settings.log_queries

    def record(self, scope: Scope, path: str, status: int, seconds: float, request_id: bytes) -> None:
        """Count a request, and log it if the level asks for that or the server failed."""
        route = path if path in self._cached_paths else getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        counter, histogram = _series(route, method, status)
        counter.inc()
        histogram.observe(seconds)
        if self._logs_all or status == 500:
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
            if self._logs_queries:
                fields["query"] = scope["query_string"].decode("latin-1")
            logs.write("error" if status == 500 else "info", "request", request_id=request_id.decode(), **fields)


@cache
def _series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return metrics.REQUESTS.labels(route, method, status), metrics.SECONDS.labels(route)
