"""Temporary folders that do not pile up, even if their owners are killed."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "firth-temporary-"
_OWNER = "owner.lock"
_READY = "in-use"


@contextmanager
def temporary_folder(parent: Path | None = None) -> Iterator[Path]:
    """Lend a private folder in `parent`, or in the system's. Those of dead processes are removed first."""
    parent = parent or Path(tempfile.gettempdir())
    parent.mkdir(parents=True, exist_ok=True)
    for marker in parent.glob(f"{_PREFIX}*/{_READY}"):
        _remove_if_abandoned(marker.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    try:
        with FileLock(folder / _OWNER):
            (folder / _READY).write_text(platform.node())
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    with suppress(OSError):  # it is in use, or someone else's
        # A shared disk may not show this machine the locks of another.
        if (folder / _READY).read_text() == platform.node():
            with FileLock(folder / _OWNER, timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
