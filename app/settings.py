"""The server's settings and limits. Each setting is a flag of `firth serve` and a `FIRTH_*` variable."""

from dataclasses import dataclass, field, fields
from typing import Literal

from firth.errors import InvalidInput
from firth.options import Options, option
from firth.search.options import SearchOptions

MAX_K = 1000
MAX_INPUTS = 2048
MAX_QUERY = 10_000
MAX_GUESSES = 32
MAX_FILTER = 100_000
MAX_WHERE = 2048
MAX_RESULTS = 100_000
MAX_BODY = 8 << 20

LIST_OPTIONS = [setting.name for setting in fields(SearchOptions) if setting.type == list[str] | None]
"""The search options that hold words. A request's body can give them; a query string and a flag cannot."""


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """How `firth serve` runs."""

    store: str | None = option(None, "A folder or s3:// URL. Default: ./artifacts.")
    host: str = option("127.0.0.1", "The address to listen on.")
    port: int = option(8000, "The port to listen on.", 0, 65535)
    workers: int | None = option(None, "Processes. Default: the CPUs that the container really has.", 1, 1024)
    starter: bool = option(False, "Serve the starter model while nothing is live in the store, even if it was named.")
    explorer: bool = option(True, "Serve the explorer at /.")
    root_path: str = option("", "The path prefix that a proxy strips, such as /vectors.")
    api_key: str | None = field(default=None, repr=False, metadata={"help": "Require this bearer token."})
    cors_origins: str = option("", "Origins that browsers may call from, separated by commas.")
    cache_size: int = option(50_000, "Answers that each worker remembers; 0 is off.", 0)
    pinned_mb: int = option(4000, "Megabytes of versions that are not live, loaded on demand.", 0)
    poll_seconds: float = option(0.5, "How often to look for new live versions.", 0.01)
    max_requests: int = option(256, "Requests waiting in a worker, past which slow ones get 503.", 1)
    max_queue: int = option(16, "Half-seconds of work waiting in each of a worker's two queues, likewise.", 1)
    client_seconds: int = option(30, "How long a client may take to send a request, or go without reading.", 1)
    drain_seconds: int = option(0, "How long to go on taking connections after SIGTERM.", 0)
    shutdown_seconds: int = option(25, "How long requests in progress may take after that.", 1)
    log_level: Literal["debug", "info", "warning", "error"] = option("info", "Above info, requests are not logged.")
    log_queries: bool = option(False, "Log query strings, which hold users' words.")

    def __post_init__(self) -> None:
        super().__post_init__()
        key = (self.api_key or "").strip()
        if self.api_key is not None and not (key and key.isprintable()):
            raise InvalidInput(
                "FIRTH_API_KEY (or --api-key) is set, but it is empty or not one line of text. "
                "Give a key, or unset it to serve without one."
            )
        if not self.host.strip():
            raise InvalidInput("--host is empty. To listen on every address, give 0.0.0.0.")
