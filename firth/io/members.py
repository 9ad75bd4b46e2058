"""Zip and tar archives. Members are read where they lie: nothing is unpacked by name, and no link is followed."""

import logging
import re
import tarfile
import weakref
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, ClassVar

from firth.errors import BadFile, listed
from firth.io.archives import Readable, plain_suffix

log = logging.getLogger("firth")

HEADER = tarfile.BLOCKSIZE
"""So many bytes tell whether a file is an archive."""
BAD_ARCHIVE = (zipfile.BadZipFile, tarfile.TarError, NotImplementedError)
OPEN_ZIPS = 128
_DOCUMENT = re.compile(rb"\[Content_Types\]|_rels/|docProps/|xl/|mimetype")
"""How the first member of an office document or an e-book is named."""

Opener = Callable[[int | None], BinaryIO]
"""Opens an archive. It is told how many bytes are worth fetching at a time, if that is known."""


def is_tar(head: bytes) -> bool:
    """Whether these bytes are a tar header with the right checksum."""
    if b"\0" not in head:
        return False
    try:
        tarfile.TarInfo.frombuf(head[:HEADER], "latin-1", "strict")
    except tarfile.HeaderError:
        return False
    return True


def is_zip(name: str, head: bytes) -> bool:
    """Many formats are zips inside, so the content decides only where the name has no extension."""
    if suffix := plain_suffix(name):
        return suffix == ".zip"
    return head.startswith(b"PK\x03\x04") and not _DOCUMENT.match(head, 30)


@dataclass(frozen=True)
class TarMember:
    """A stretch of an uncompressed tar."""

    name: str
    size: int
    offset: int
    opener: Opener

    @contextmanager
    def open(self) -> Iterator[Readable]:
        """Lend the member's bytes."""
        with self.opener(min(self.size + 1, 8 << 20)) as archive:
            archive.seek(self.offset)
            yield _Limited(archive, self.size)


@dataclass
class _Limited:
    source: BinaryIO
    left: int

    def read(self, size: int) -> bytes:
        wanted = min(size, self.left)
        data = self.source.read(wanted)
        if len(data) < wanted:
            raise EOFError("it ends inside a file")
        self.left -= wanted
        return data


def tar_members(opener: Opener, label: str) -> list[TarMember]:
    """The regular files of an uncompressed tar. Of two with one name, the later one counts, as in unpacking."""
    with opener(None) as file:
        entries = {entry.name.removeprefix("./"): entry for entry in _tar_entries(file) if not entry.isdir()}
    regular = {name: entry for name, entry in entries.items() if entry.isfile() and not entry.issparse()}
    if others := [name for name in entries if name not in regular]:
        log.warning("Skipping links and special files in %s: %s.", label, listed(others))
    return [TarMember(name, entry.size, entry.offset_data, opener) for name, entry in regular.items()]


def _tar_entries(file: BinaryIO) -> Iterator[tarfile.TarInfo]:
    """`tarfile` stops without a word at a damaged header, and at the end of the first of several joined archives."""
    while _find_archive(file):
        with tarfile.TarFile(fileobj=file, encoding="utf-8", errors="backslashreplace") as archive:
            yield from archive
        file.seek(archive.offset)
        if file.read(HEADER) != bytes(HEADER):
            raise tarfile.ReadError(f"no header at byte {archive.offset:,}")


def _find_archive(file: BinaryIO) -> bool:
    """Move past padding, and say whether an archive starts there."""
    block = file.read(HEADER)
    while block == bytes(HEADER):
        block = file.read(HEADER)
    file.seek(file.tell() - len(block))
    return is_tar(block)


class _SharedZip:
    """An archive that its members share, since opening it again for each would be quadratic."""

    _open: ClassVar[deque[weakref.ref["_SharedZip"]]] = deque()
    """The last few to be opened. A folder may hold more archives than a process may have open."""

    def __init__(self, opener: Opener) -> None:
        self._opener = opener

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._opener,)

    @cached_property
    def opened(self) -> zipfile.ZipFile:
        """Threads may read different members of it at once."""
        self._open.append(weakref.ref(self))
        if len(self._open) > OPEN_ZIPS and (oldest := self._open.popleft()()):
            vars(oldest).pop("opened", None)
        file = self._opener(None)
        archive = zipfile.ZipFile(file)
        weakref.finalize(archive, file.close)
        return archive


@dataclass(frozen=True)
class ZipMember:
    """One entry of a zip."""

    name: str
    size: int
    entry: zipfile.ZipInfo
    archive: _SharedZip

    def open(self) -> AbstractContextManager[Readable]:
        """Lend the member's bytes."""
        return self.archive.opened.open(self.entry)


def zip_members(opener: Opener, label: str) -> list[ZipMember]:
    """The files of a zip."""
    with opener(None) as file, zipfile.ZipFile(file) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if locked := [entry.filename for entry in entries if entry.flag_bits & 1]:
        raise BadFile(f"{label}: {locked[0]} is encrypted. Unpack the archive first.")
    shared = _SharedZip(opener)
    return [ZipMember(entry.filename, entry.file_size, entry, shared) for entry in entries]
