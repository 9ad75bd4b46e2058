"""Start and stop the server's processes. This one only supervises, so it imports no model code."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from app.http.connection import Connection
from app.serving import logs
from app.settings import Settings
from firth.errors import FirthError, Unavailable
from firth.io.temporary import temporary_folder
from firth.options import cpu_count

log = logging.getLogger("firth")

OPEN_FILES = 16_384


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """Let go of the port too, so that new connections are refused rather than left waiting."""
        self.sockets[0].close()
        super().terminate_all()


def serve(settings: Settings) -> None:
    """Serve until a signal says to stop."""
    logs.configure(settings.log_level)
    # Workers are the parallelism. Set before NumPy and FAISS are imported, here and in each worker.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with _listener(settings) as listener, temporary_folder() as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(shared)
        started = shared / "started"
        config = _config(settings, partial(_start_worker, settings, started, listener.getsockname()[1]))
        if config.workers > 1:
            _Supervisor(config, [listener]).run()
        else:
            _serve_here(config, listener, started)
        if not started.exists():
            raise Unavailable("The server did not start. The cause is logged above.")


def _config(settings: Settings, start_worker: Callable[[], Any]) -> uvicorn.Config:
    return uvicorn.Config(
        start_worker,
        factory=True,
        http=Connection,
        workers=settings.workers or cpu_count(),
        root_path=f"/{settings.root_path.strip('/')}".rstrip("/"),
        timeout_lame_duck=settings.drain_seconds,
        timeout_graceful_shutdown=settings.shutdown_seconds,
        timeout_worker_healthcheck=10,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
    )


def _serve_here(config: uvicorn.Config, listener: socket.socket, started: Path) -> None:
    """One worker needs no other process."""
    for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn raises these again once it has drained
        signal.signal(stop, partial(_stop_early, started))
    with suppress(SystemExit):
        uvicorn.Server(config).run([listener])


def _stop_early(started: Path, number: int, _: object) -> None:
    if not started.exists():
        sys.exit(128 + number)


def _listener(settings: Settings) -> socket.socket:
    """Bound now, so that a busy port is found at once. Workers listen on it once they are ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        raise Unavailable(f"Cannot listen on {settings.host}:{settings.port} ({error.strerror}).") from None
    return listener


def _start_worker(settings: Settings, started: Path, port: int) -> Any:
    """A bad store stops a new server. It does not stop a worker that replaces one, which keeps trying."""
    logs.configure(settings.log_level)
    sys.setswitchinterval(0.0005)  # a batch on another thread may hold up small requests only this long
    supervisor = multiprocessing.parent_process()
    if supervisor:
        Thread(target=_stop_with, args=[supervisor], daemon=True).start()
    try:
        from app.main import create_app

        app = create_app(settings, started.with_name("copies"), _allow_open_files(), strict=not started.exists())
    except Exception as error:
        log.error("%s", error, exc_info=not isinstance(error, FirthError))
        if supervisor:  # go at once, since it would wait out the ping of a worker that lingers
            os._exit(STARTUP_FAILURE)
        sys.exit(STARTUP_FAILURE)
    started.touch()
    log.info("Serving on http://%s:%d", settings.host, port)
    return app


def _stop_with(supervisor: multiprocessing.process.BaseProcess) -> None:
    """A worker whose supervisor was killed would otherwise keep the port."""
    supervisor.join()
    log.error("The supervisor has gone, so this worker stops.")
    os.kill(os.getpid(), signal.SIGTERM)


def _allow_open_files() -> int:
    """Raise the limit on open files, which is often only 1,024, and return it."""
    if sys.platform == "win32":
        return OPEN_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        wanted = min(OPEN_FILES, hard) if hard > 0 else OPEN_FILES
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return soft if soft > 0 else OPEN_FILES
