"""Read users' files: local or remote, compressed or not, alone or in an archive."""

import io
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from firth.errors import BadFile
from firth.io.archives import BROKEN, SharedZip, check_expansion, decompressor
from firth.io.locations import filesystem, public_name, storage_errors

CHUNK = 1 << 20


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(path).parts)


@dataclass(frozen=True)
class File:
    """A path or URL, or one member of the zip archive there. `label` is its name in messages."""

    location: str
    label: str
    member: zipfile.ZipInfo | None = None
    archive: "SharedZip | None" = None

    @classmethod
    def at(cls, location: object) -> "File":
        return cls(str(location), public_name(str(location)))

    @property
    def is_archive(self) -> bool:
        return self.member is None and self.label.lower().endswith(".zip")

    @property
    def is_hidden_member(self) -> bool:
        return self.member is not None and is_hidden(self.member.filename)

    @property
    def basename(self) -> str:
        return Path(self.label).name

    def members(self) -> list["File"]:
        with self.raw() as file, zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if locked := [entry.filename for entry in entries if entry.flag_bits & 1]:
                raise BadFile(f"{self.label}: {locked[0]} is encrypted. Unpack the archive first.")
            check_expansion(self.label, sum(entry.file_size for entry in entries), file.seek(0, io.SEEK_END))
        entries.sort(key=lambda entry: entry.filename)
        shared = SharedZip(self.location)
        return [File(self.location, f"{self.label}/{entry.filename}", entry, shared) for entry in entries]

    @contextmanager
    def raw(self) -> Iterator[BinaryIO]:
        """The bytes as they are stored."""
        fs, path = filesystem(self.location)
        with storage_errors(self.label):
            try:
                with fs.open(path, "rb") as file:
                    yield file
            except FileNotFoundError:
                raise BadFile(f"{self.label}: there is no such file.") from None
            except IsADirectoryError:
                raise BadFile(f"{self.label} is a folder, not a file.") from None
            except (*BROKEN, NotImplementedError) as error:
                raise BadFile(f"{self.label}: the archive is cut short or damaged ({error}).") from None

    def chunks(self, size: int = CHUNK) -> Generator[bytes]:
        """The unpacked bytes, in pieces of `size`. It never seeks in a plain file, which may be a pipe."""
        with self.raw() as raw, ExitStack() as stack:
            source: Any = raw
            if self.member and self.archive:
                source = stack.enter_context(self.archive.opened.open(self.member))
            stream = counted = _Counted(source)
            if opener := decompressor(counted.head):
                stream = stack.enter_context(opener(counted))
            unpacked = 0
            while chunk := stream.read(size):
                unpacked += len(chunk)
                check_expansion(self.label, unpacked, counted.total)
                yield chunk

    def head(self, size: int = 1 << 16) -> bytes:
        with closing(self.chunks(size)) as chunks:
            return next(chunks, b"")


class _Counted:
    """A stream whose first bytes can be looked at, and that counts what it has given."""

    def __init__(self, source: BinaryIO) -> None:
        self._source, self.total = source, 0
        self.head = source.read(16)

    def read(self, size: int) -> bytes:
        data = self.head[self.total : self.total + size]
        data += self._source.read(size - len(data))
        self.total += len(data)
        return data
