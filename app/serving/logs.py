"""The server's log: one JSON object a line, on standard error."""

import json
import logging
import os
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson


def write(level: str, message: str, **fields: Any) -> None:
    """One write a line, so that the lines of several workers do not mix."""
    line = {"time": datetime.now(UTC), "level": level, "message": message, **fields}
    data = orjson.dumps(line, option=orjson.OPT_UTC_Z)
    if not data.isascii():  # orjson leaves some control characters as they are
        data = json.dumps(orjson.loads(data)).encode()
    with suppress(OSError):  # a full disk or closed pipe must not fail a request
        os.write(2, data + b"\n")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = self.format(record).encode(errors="replace").decode()
        write(record.levelname.lower(), message, pid=record.process)


def configure(level: str) -> None:
    """Send Firth's and uvicorn's messages from `level` up to this log, and other libraries' warnings too."""
    logging.basicConfig(format="%(message)s", handlers=[_Handler()], level=logging.WARNING, force=True)
    for name in ("firth", "uvicorn.error"):
        logging.getLogger(name).setLevel(level.upper())
