"""Read users' files: local or remote, compressed or not, alone or in an archive."""

import io
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from firth.errors import BadFile
from firth.io.archives import BROKEN, DEEPEST, check_expansion, decompressor, expansion_limit, unpacked
from firth.io.locations import filesystem, is_url, public_name, storage_errors
from firth.io.members import BAD_ARCHIVE, HEADER, TarMember, ZipMember, is_tar, is_zip, tar_members, zip_members
from firth.io.streams import CHUNK, Spool, is_stream, stream

Keep = Callable[[Iterator[bytes], str], "File"]
"""Stores bytes somewhere, and gives them back as a file with the label that it is told."""


def is_hidden(path: str) -> bool:
    """Whether a file, or any folder on the way to it, is one that its owner does not see."""
    names = (part for part in PurePosixPath(path).parts if part != "..")
    return any(name.startswith(".") or name == "__MACOSX" for name in names)


def _spooled(chunks: Iterator[bytes], label: str) -> "File":
    return File(label, label, spool=Spool(chunks))


@dataclass(frozen=True)
class File:
    """A path or URL, or one member of the archive there. `label` is its name in messages.

    Any file can be read many times. A pipe or a download is fetched once, and kept while this object lives.
    """

    location: str
    label: str
    member: TarMember | ZipMember | None = None
    spool: Spool | None = None
    limit: int | None = None
    """For a member: its share of what the outermost archive may unpack to."""
    depth: int = 0
    """How many archives it lies in."""

    @classmethod
    def at(cls, location: object) -> "File":
        """The file at a path or URL. Nothing is read yet."""
        place = str(location)
        return cls(place, public_name(place), spool=Spool(stream(place)) if is_stream(place) else None)

    @property
    def is_archive(self) -> bool:
        """Whether it has `members`. This reads its first bytes."""
        head = self.head(HEADER)
        return is_tar(head) or is_zip(self.label, head)

    @property
    def is_packed(self) -> bool:
        """Whether it is compressed or in an archive, so that `raw` does not give its content."""
        if self.member:
            return True
        with self.raw(ahead=16) as raw:
            return decompressor(raw.read(16)) is not None

    @property
    def is_hidden_member(self) -> bool:
        return self.member is not None and is_hidden(self.member.name)

    @property
    def basename(self) -> str:
        return Path(self.label).name

    def members(self, keep: Keep = _spooled) -> list["File"]:
        """An archive's files, in name order. If it is packed itself, `keep` gets one unpacked copy of it."""
        if self.depth >= DEEPEST:
            raise BadFile(f"{self.label} lies inside {DEEPEST} other archives. Unpack them first.")
        plain = keep(self.chunks(), self.label) if self.is_packed else self
        list_members = tar_members if is_tar(plain.head(HEADER)) else zip_members
        with self._explained():
            members: list[TarMember | ZipMember] = [*list_members(plain._open, self.label)]
        members.sort(key=lambda member: member.name)
        limit = self.limit or expansion_limit(self._stored_size())
        total = sum(member.size for member in members)
        check_expansion(self.label, total, limit)
        return [
            replace(
                plain,
                label=f"{self.label}/{member.name}",
                member=member,
                limit=max(limit * member.size // max(total, 1), CHUNK),
                depth=self.depth + 1,
            )
            for member in members
        ]

    @contextmanager
    def raw(self, ahead: int | None = None) -> Iterator[BinaryIO]:
        """The bytes as they are stored. From a remote file, `ahead` of them are fetched at a time."""
        with self._explained(), self._open(ahead) as file:
            yield file

    def chunks(self, size: int = CHUNK) -> Generator[bytes]:
        """The unpacked bytes, in pieces of `size`."""
        ahead = max(16 * size, CHUNK)
        with self._explained(), self.member.open() if self.member else self._open(ahead) as source:
            yield from unpacked(source, size, self.label, self.limit)

    def head(self, size: int = 1 << 16) -> bytes:
        """The first unpacked bytes."""
        with closing(self.chunks(size)) as chunks:
            return next(chunks, b"")

    def _open(self, ahead: int | None) -> BinaryIO:
        if self.spool:
            return self.spool.open()
        if not is_url(self.location):  # fsspec takes longer to open a small file than to read it
            return open(os.path.expanduser(self.location), "rb")  # noqa: PTH111, PTH123
        fs, path = filesystem(self.location)
        return fs.open(path, "rb", block_size=ahead)

    def _stored_size(self) -> int:
        with self.raw() as raw:
            return raw.seek(0, io.SEEK_END)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with storage_errors(self.label):
            try:
                yield
            except FileNotFoundError:
                raise BadFile(f"{self.label}: there is no such file.") from None
            except IsADirectoryError:
                raise BadFile(f"{self.label} is a folder, not a file.") from None
            except (*BROKEN, *BAD_ARCHIVE) as error:
                raise BadFile(f"{self.label}: the archive is cut short or damaged ({error}).") from None
