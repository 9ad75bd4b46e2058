"""The `firth` command. Commands import what they need when they run, so that `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from app.cli import annotate, diff, evaluate, export, manage, query, search, serve, train
from app.cli.terminal import note, printable, show_log
from firth.errors import FirthError

cli = typer.Typer(
    help="Word vectors, from raw text to a production API.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for module in (train, annotate, query, search, evaluate, diff, manage, export, serve):
    cli.add_typer(module.commands)


def main() -> None:
    """Run a command. Whatever a user can get wrong ends in one line, not a traceback."""
    _prepare_process()
    show_log()
    try:
        sys.exit(cli(prog_name="firth", standalone_mode=False))
    except typer.TyperException as error:
        _show_usage_error(error)
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit("Aborted!")
    except (FirthError, OSError) as error:
        sys.exit(printable(f"Error: {error}"))
    except MemoryError:
        sys.exit("Error: There is not enough memory. Try fewer --dimensions or words.")


def _prepare_process() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for stop in (signal.SIGINT, signal.SIGTERM):  # either one cleans up, also in a background job
        signal.signal(stop, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup leaves it
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    # Kubernetes sets this to a URL in every pod that can see a Service named "firth".
    if "://" in os.environ.get("FIRTH_PORT", ""):
        del os.environ["FIRTH_PORT"]
    gc.set_threshold(100_000)  # importing Numba or FastAPI would otherwise run the collector hundreds of times
    atexit.register(gc.freeze)  # and exiting would walk all of it again


def _show_usage_error(error: typer.TyperException) -> None:
    """Typer's own display lets some of an argument's control characters through."""
    shown = io.StringIO()
    error.show(shown)  # type: ignore[attr-defined]
    for line in shown.getvalue().removesuffix("\n").split("\n"):
        note(line)
