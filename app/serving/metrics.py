"""Prometheus metrics, summed over workers through files. Labels hold route templates, never user input."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)

REQUESTS = Counter("firth_requests", "Requests answered.", ["route", "method", "status"])
SECONDS = Histogram("firth_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS)
CACHE_HITS = Counter("firth_cache_hits", "Requests answered from the cache.")
LOAD_FAILURES = Counter("firth_load_failures", "Versions that a worker refused or could not load.", ["model"])
VERSION = Gauge("firth_model_version", "The live version being served.", ["model"], multiprocess_mode="mostrecent")
STALE = Gauge(
    "firth_model_stale", "1 while the live version cannot be loaded.", ["model"], multiprocess_mode="mostrecent"
)
STORE_UP = Gauge("firth_store_up", "0 while the store cannot be read.", multiprocess_mode="mostrecent")


def scrape() -> bytes:
    """The metrics of all workers, in Prometheus's text format."""
    registry = CollectorRegistry()
    MultiProcessCollector(registry)
    return generate_latest(registry)
