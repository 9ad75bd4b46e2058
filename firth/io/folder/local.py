"""A folder on this machine."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from firth.errors import Unavailable
from firth.io.folder.base import Folder, Lease, Result
from firth.io.locations import Location, filesystem, storage_errors

LOCK_SECONDS = 10
"""How long to wait for the lock. It is held for milliseconds, and the system frees it when its holder dies."""

_MISSING = (FileNotFoundError, NotADirectoryError)


class LocalFolder(Folder):
    """See `Folder` for what each method does."""

    is_local = True

    def __init__(self, location: Location) -> None:
        super().__init__(location, root=filesystem(location)[1])

    def url(self, name: str) -> str:
        return self.path(name)

    def children(self, name: str = "") -> list[str]:
        absent = _MISSING if name else (FileNotFoundError,)  # a root that is a file is a mistake
        with storage_errors(self.location), suppress(*absent):
            return sorted(path.name for path in Path(self.path(name)).iterdir())
        return []

    def modified(self, name: str) -> float | None:
        with storage_errors(self.location), suppress(*_MISSING):
            return Path(self.path(name)).stat().st_mtime
        return None

    def read(self, name: str) -> bytes | None:
        with storage_errors(self.location), suppress(*_MISSING):
            return Path(self.path(name)).read_bytes()
        return None

    def read_into(self, name: str, offset: int, buffer: memoryview) -> bool:
        with suppress(FileNotFoundError), open(self.path(name), "rb") as file:  # noqa: PTH123 (hot)
            file.seek(offset)
            return file.readinto(buffer) == len(buffer)
        return False

    def scan(self, name: str, use: Callable[[BinaryIO], Result]) -> Result:
        with storage_errors(self.location), Path(self.path(name)).open("rb") as file:
            return use(file)

    def download(self, name: str, target: Path) -> None:
        with storage_errors(f"a copy of {self.path(name)} at {target}"):
            shutil.copyfile(self.path(name), target)

    @contextmanager
    def create(self, name: str, durable: bool = True) -> Iterator[BinaryIO]:
        with storage_errors(self.location), self._with_parent(name).open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())

    def put(self, name: str, data: bytes) -> None:
        path = Path(self.path(name))
        draft = f"{name}.{uuid.uuid4().hex}.tmp"
        try:
            with self.create(draft) as file:
                file.write(data)
            with storage_errors(self.location):
                Path(self.path(draft)).replace(path)
        finally:
            self.remove(draft)
        _sync(path.parent)

    def claim(self, name: str) -> bool:
        with storage_errors(self.location):
            path = self._with_parent(name)
            with suppress(FileExistsError), path.open("xb") as file:
                file.write(uuid.uuid4().hex.encode())
                return True
        return False

    def remove(self, name: str) -> None:
        path = Path(self.path(name))
        with storage_errors(self.location):
            while os.path.lexists(path):  # another process may be removing it too
                with suppress(FileNotFoundError):
                    if path.is_dir() and not path.is_symlink():
                        shutil.rmtree(path)
                    else:
                        path.unlink()

    @contextmanager
    def lock(self) -> Iterator[Lease]:
        """The system's own lock. Nobody can take it from a holder, so the folder is its own lease."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path(".lock"))
        with storage_errors(self.location):
            try:
                held = lock.acquire(timeout=LOCK_SECONDS, poll_interval=0.01)
            except Timeout:
                raise Unavailable(
                    f"Another command has held the lock of {self} for {LOCK_SECONDS} seconds. "
                    "If it is suspended, resume or end it."
                ) from None
        with held:
            yield self

    def _with_parent(self, name: str) -> Path:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _sync(folder: Path) -> None:
    with suppress(OSError):  # not every system can sync a folder
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
