"""A folder on any fsspec filesystem, with the few operations that a store and a scratch space need."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import fsspec

from firth.errors import FirthError, InvalidInput, Unavailable
from firth.lazy import import_extra

Location = str | os.PathLike[str]
ABANDONED = 15
"""Seconds after which a lock is taken to belong to a process that was killed."""


def without_secrets(text: object) -> str:
    """Text with the credentials and query strings of its URLs left out."""
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://", str(text)))


def filesystem(location: Location) -> tuple[Any, str]:
    """The filesystem of a path or URL, set to fail within seconds, and the path on it."""
    url, options = os.fspath(location), {}
    if "://" not in url:
        return fsspec.filesystem("file"), Path(url).expanduser().absolute().as_posix()
    if url.startswith("s3://"):
        if "@" in url.split("/")[2] or ":" in url.split("/")[2]:
            raise InvalidInput("Put S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not the URL.")
        import_extra("s3fs", "s3").S3FileSystem.retries = 2
        patience = {"connect_timeout": 2, "read_timeout": 8, "retries": {"total_max_attempts": 1}}
        options = {"use_listings_cache": False, "config_kwargs": patience}
    try:
        return fsspec.core.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        raise Unavailable(without_secrets(f"Cannot open {url} ({error}).")) from None


@contextmanager
def reaching(location: Location) -> Iterator[None]:
    """Report a filesystem's failures, whose classes differ from one to the next, as `Unavailable`."""
    try:
        yield
    except (FirthError, FileNotFoundError):
        raise
    except Exception as error:
        if not isinstance(error, OSError) and not type(error).__module__.startswith(("boto", "aio", "fsspec")):
            raise
        hint = " Check the credentials." if isinstance(error, PermissionError) and "://" in str(location) else ""
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise Unavailable(without_secrets(f"Cannot use {location} ({cause.rstrip('.')}).{hint}")) from None


class Folder:
    def __init__(self, location: Location) -> None:
        self.fs, self.root = filesystem(location)
        self.location = os.fspath(location)
        self.is_local = "file" in self.fs.protocol

    def path(self, name: str) -> str:
        return f"{self.root.rstrip('/')}/{name}"

    def children(self, name: str = "") -> list[str]:
        with reaching(self.location), suppress(FileNotFoundError):
            if self.is_local:  # unlike fsspec, this does not stat each entry, so one may vanish meanwhile
                return sorted(path.name for path in Path(self.path(name)).iterdir())
            return sorted(path.rstrip("/").rpartition("/")[2] for path in self.fs.ls(self.path(name), detail=False))
        return []

    def is_file(self, name: str) -> bool:
        """Only a local folder fails when a file is listed or read through as if it were a folder."""
        return self.is_local and Path(self.path(name)).is_file()

    def read(self, name: str, start: int | None = None, stop: int | None = None) -> bytes | None:
        with reaching(self.location), suppress(FileNotFoundError, NotADirectoryError):
            return self.fs.cat_file(self.path(name), start=start, end=stop)
        return None

    @contextmanager
    def create(self, name: str, durable: bool = True) -> Iterator[BinaryIO]:
        with reaching(self.location), self.fs.open(self._with_parent(name), "wb") as file:
            yield file
            if self.is_local and durable:
                file.flush()
                os.fsync(file.fileno())

    def put(self, name: str, data: bytes) -> None:
        """Write a small file durably, so that readers see all of it or what was there before."""
        if not self.is_local:
            with reaching(self.location):
                self.fs.pipe_file(self.path(name), data)
            return
        draft, path = f"{name}.{uuid.uuid4().hex}.tmp", Path(self.path(name))
        try:
            with self.create(draft) as file:
                file.write(data)
            with reaching(self.location):
                Path(self.path(draft)).replace(path)
        finally:
            self.remove(draft)
        with suppress(OSError):  # not every system can sync a folder
            handle = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(handle)
            finally:
                os.close(handle)

    def claim(self, name: str) -> bool:
        """Create a marker only if there is none. Of any number of callers, one gets True."""
        token = uuid.uuid4().hex.encode()
        with reaching(self.location):
            path = self._with_parent(name)
            try:
                if self.is_local:
                    with Path(path).open("xb") as file:
                        file.write(token)
                else:
                    self.fs.pipe_file(path, token, mode="create")
            except OSError as error:
                if not isinstance(error, FileExistsError) and error.errno not in (errno.EINVAL, errno.EBUSY):
                    raise
                return self.read(name) == token  # a request that was sent again may have won the first time
        return True

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Exclude other processes, on any machine, for the moment that it takes to move a pointer."""
        holder, since = None, time.monotonic()
        while not self.claim(name):
            if (current := self.read(name)) != holder:
                holder, since = current, time.monotonic()
            elif time.monotonic() - since > ABANDONED:
                if holder is None:
                    raise Unavailable(f"Cannot use {self.location} (it refuses to create files exclusively).")
                self.remove(name)
            time.sleep(0.05)
        try:
            yield
        finally:
            self.remove(name)

    def remove(self, name: str) -> None:
        with reaching(self.location), suppress(FileNotFoundError, NotADirectoryError):
            if self.is_local:
                path = Path(self.path(name))
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            else:
                self.fs.rm(self.path(name), recursive=True)

    def check_writable(self) -> None:
        probe = f".probe-{uuid.uuid4().hex}"
        try:
            self.claim(probe)
        except FileNotFoundError as error:
            raise Unavailable(f"Cannot use {self.location} ({error}).") from None
        self.remove(probe)

    def _with_parent(self, name: str) -> str:
        if self.is_local:
            Path(self.path(name)).parent.mkdir(parents=True, exist_ok=True)
        return self.path(name)
