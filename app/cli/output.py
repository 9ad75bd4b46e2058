"""Results go to standard output; progress and notes go to standard error."""

import json
import logging
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trainer.workspace import Progress, Report


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def show_log() -> None:
    logging.basicConfig(handlers=[_Notes()], level=logging.ERROR)
    logging.getLogger("firth").setLevel(logging.INFO)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Text whose control characters cannot act on a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def print_json(content: Any) -> None:
    print(json.dumps(content, ensure_ascii=False, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.cells import cell_len

    lines = [[printable(_cell(value)) for value in row] for row in (header, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


class _Pace:
    """The speed of the current stage, and the time that it has left."""

    def __init__(self) -> None:
        self._stage, self._start = "", 0.0

    def __call__(self, progress: "Progress") -> str:
        if progress.stage != self._stage or not progress.done:
            self._stage, self._start = progress.stage, time.monotonic()
        if not (progress.done and progress.unit):
            return ""
        speed = progress.done / max(time.monotonic() - self._start, 1e-3)
        left = timedelta(seconds=round((progress.total - progress.done) / speed))
        return f"{speed:,.0f} {progress.unit}/s, {left} left"


@contextmanager
def progress_display() -> Iterator["Report"]:
    """A line for each epoch, and between them a live bar on a terminal or a line now and then in a log."""
    from rich import progress as bars
    from rich.console import Console

    columns = "{task.description}", bars.BarColumn(), bars.TaskProgressColumn(), "{task.fields[pace]}"
    live, pace, noted = sys.stderr.isatty(), _Pace(), time.monotonic()
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    task = bar.add_task("Starting", pace="")

    def show(progress: "Progress") -> None:
        nonlocal noted
        speed = pace(progress)
        bar.update(task, description=progress.stage, completed=progress.done, total=progress.total, pace=speed)
        if progress.epoch:
            note(f"Epoch {progress.epoch}: loss {progress.loss:.4f}, {speed}")
            noted = time.monotonic()
        elif not live and time.monotonic() - noted > 30:
            note(f"{progress.stage}: {progress.done / max(progress.total, 1):.0%} {speed}")
            noted = time.monotonic()

    with bar if live else nullcontext():
        yield show
