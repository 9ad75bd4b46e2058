"""Text that is safe to show, and notes on standard error."""

import logging
import re
import sys
import warnings

# Characters that act on a terminal: C0, and then DEL, C1, Unicode's line breaks and its bidirectional controls.
_BEYOND_C0 = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"
_CONTROL = re.compile(rf"[\x00-\x1f{_BEYOND_C0}]")
_RAW_IN_JSON = re.compile(f"[{_BEYOND_C0}]")


def printable(text: str) -> str:
    """Text whose control characters cannot act on a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_json(text: str) -> str:
    """JSON with the same value, and with escapes for the control characters that it may hold raw."""
    return _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def note(message: str) -> None:
    """Say one line on standard error."""
    print(printable(message), file=sys.stderr)


def show_log() -> None:
    """Show the log, and libraries' warnings, as notes."""
    warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
    logging.basicConfig(handlers=[_Notes()], level=logging.ERROR)
    logging.getLogger("firth").setLevel(logging.INFO)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        note(prefix + record.getMessage())
