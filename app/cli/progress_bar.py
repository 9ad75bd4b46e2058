"""Show a training run's progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import timedelta
from typing import TYPE_CHECKING

from app.cli.terminal import note, printable

if TYPE_CHECKING:
    import rich.progress

    from trainer.runtime.progress import Progress, Report

SECONDS_BETWEEN_NOTES = 30


@contextmanager
def progress_display() -> Iterator["Report"]:
    """A line for each epoch, and between them a live bar on a terminal or a line now and then in a log."""
    on_terminal = sys.stderr.isatty()
    bar = _new_bar()
    task = bar.add_task("Starting", pace="")
    pace = _Pace()
    last_note = time.monotonic()

    def show(progress: "Progress") -> None:
        nonlocal last_note
        speed = pace(progress)
        description = printable(progress.stage)
        bar.update(task, description=description, completed=progress.done, total=progress.total, pace=speed)
        if progress.epoch:
            note(f"Epoch {progress.epoch}: loss {progress.loss:.4f}, {speed}")
            last_note = time.monotonic()
        elif not on_terminal and time.monotonic() - last_note > SECONDS_BETWEEN_NOTES:
            note(f"{progress.stage}: {progress.done / max(progress.total, 1):.0%} {speed}")
            last_note = time.monotonic()

    with bar if on_terminal else nullcontext():
        yield show


def _new_bar() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        "{task.fields[pace]}",
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    )


class _Pace:
    """The speed of the current stage, and the time that it has left."""

    def __init__(self) -> None:
        self._stage = ""
        self._start = 0.0

    def __call__(self, progress: "Progress") -> str:
        if progress.stage != self._stage or not progress.done:
            self._stage = progress.stage
            self._start = time.monotonic()
        if not (progress.done and progress.unit):
            return ""
        speed = progress.done / max(time.monotonic() - self._start, 1e-3)
        left = timedelta(seconds=round((progress.total - progress.done) / speed))
        return f"{speed:,.0f} {progress.unit}/s, {left} left"
