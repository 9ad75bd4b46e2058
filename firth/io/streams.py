"""Pipes and downloads, which can be read only once, and the temporary file that lets them be read again."""

import io
import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, BinaryIO

from firth.io.locations import is_url
from firth.io.web import download, is_web

CHUNK = 1 << 20


def is_stream(location: str) -> bool:
    """Whether a location is a web address, or a pipe or device on this machine."""
    if is_url(location):
        return is_web(location)
    try:
        path = Path(location).expanduser()
        return path.exists() and not path.is_file() and not path.is_dir()
    except OSError:  # opening it will name the cause
        return False


def stream(location: str) -> Iterator[bytes]:
    """The bytes of a stream, as they come."""
    if is_web(location):
        yield from download(location)
        return
    with Path(location).expanduser().open("rb") as pipe:
        yield from chunks_of(pipe)


def chunks_of(file: BinaryIO) -> Iterator[bytes]:
    """The rest of an open file."""
    return iter(partial(file.read, CHUNK), b"")


class Spool:
    """Keeps what a stream has given, and takes no more of it than is asked for. It is for one thread."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._failure: Exception | None = None

    def open(self) -> BinaryIO:
        """A file that can seek, with a position of its own."""
        return io.BufferedReader(_SpoolReader(self))

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes from `offset`."""
        self.fill(offset + size)
        self._kept.seek(offset)
        return self._kept.read(size)

    def fill(self, wanted: float) -> int:
        """Take from the stream until it ends or `wanted` bytes are kept, and say how many are."""
        size = self._kept.seek(0, io.SEEK_END)
        while size < wanted and (chunk := self._next()):
            size += self._kept.write(chunk)
        return size

    def _next(self) -> bytes:
        """A stream that has failed must not seem, to the next reader, to have ended."""
        if self._failure:
            raise self._failure
        try:
            return next(self._chunks, b"")
        except Exception as error:
            self._failure = error
            raise

    @cached_property
    def _kept(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        weakref.finalize(self, file.close)
        return file


class _SpoolReader(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._spool.fill(float("inf"))
        elif whence == io.SEEK_CUR:
            offset += self._position
        self._position = max(offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
