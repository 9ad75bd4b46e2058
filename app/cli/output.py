"""Results go to standard output; progress and notes go to standard error."""

import json
import logging
import re
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from firth.formats.spreadsheets import is_formula

if TYPE_CHECKING:
    from trainer.runtime.progress import Progress, Report

# Characters that act on a terminal: C0, and then DEL, C1, Unicode's line breaks and its bidirectional controls.
_BEYOND_C0 = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_CONTROL = re.compile(rf"[\x00-\x1f{_BEYOND_C0}]")
_RAW_IN_JSON = re.compile(f"[{_BEYOND_C0}]")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def show_log() -> None:
    """Show the log, and libraries' warnings, as notes."""
    warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
    logging.basicConfig(handlers=[_Notes()], level=logging.ERROR)
    logging.getLogger("firth").setLevel(logging.INFO)


def note(message: str) -> None:
    """Say one line on standard error."""
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Text whose control characters cannot act on a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def print_json(content: Any) -> None:
    """Print one indented JSON document."""
    print(_printable_json(json.dumps(content, ensure_ascii=False, indent=2)))


def print_json_lines(records: Iterable[Any]) -> None:
    """Print each record as one line of JSON."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    sys.stdout.writelines(_printable_json(encode(record)) + "\n" for record in records)


def _printable_json(text: str) -> str:
    """JSON with the same value, and with escapes for the control characters that it may hold raw."""
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def print_scored_pairs(header: Sequence[str], rows: Iterable[tuple[str, str, float]], verbatim: bool) -> None:
    """Stream tab-separated rows, safe for a terminal and, unless `verbatim`, for a spreadsheet."""
    field = cache(_Fields(verbatim))
    print(*header, sep="\t")
    sys.stdout.writelines(f"{field(first)}\t{field(second)}\t{score}\n" for first, second, score in rows)


class _Fields:
    """Makes tab-separated fields of words, and notes the first word that it has to escape."""

    def __init__(self, verbatim: bool) -> None:
        self._verbatim = verbatim
        self._exact = verbatim and not sys.stdout.isatty()
        self._noted = False

    def __call__(self, word: str) -> str:
        text = word if self._exact else self._escaped(word)
        if '"' in text or "\t" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _escaped(self, word: str) -> str:
        text = printable(word)
        if not self._verbatim and is_formula(word):
            text = f"'{text}"
        if text != word and not self._noted:
            self._noted = True
            note(
                f"Escaping words that a spreadsheet or a terminal would run: {word!r} is written as {text}. "
                "For the exact words, use --verbatim and write to a file or a pipe."
            )
        return text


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

    stage = bars.TextColumn("{task.description}", markup=False)
    columns = stage, bars.BarColumn(), bars.TaskProgressColumn(), "{task.fields[pace]}"
    live, pace, noted = sys.stderr.isatty(), _Pace(), time.monotonic()
    bar = bars.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    task = bar.add_task("Starting", pace="")

    def show(progress: "Progress") -> None:
        nonlocal noted
        speed = pace(progress)
        description = printable(progress.stage)
        bar.update(task, description=description, completed=progress.done, total=progress.total, pace=speed)
        if progress.epoch:
            note(f"Epoch {progress.epoch}: loss {progress.loss:.4f}, {speed}")
            noted = time.monotonic()
        elif not live and time.monotonic() - noted > 30:
            note(f"{progress.stage}: {progress.done / max(progress.total, 1):.0%} {speed}")
            noted = time.monotonic()

    with bar if live else nullcontext():
        yield show
