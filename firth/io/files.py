"""Read users' files: local or remote, compressed or not, as bytes and as text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import weakref
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from firth.errors import BadFile, InvalidInput
from firth.io.locations import filesystem, public_name, storage_errors

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 1 << 20
MAX_EXPANSION, FREE_EXPANSION = 250, 64 << 20
"""Past the first 64 MiB, an archive may not unpack to more than 250 times its size. Text gives 3 to 10."""

COMPRESSORS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.open),
    ".xz": (rb"\xfd7zXZ\x00", lzma.open),
    ".zst": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.open),
}
_BROKEN = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


def plain_suffix(name: str) -> str:
    """The lower-case extension under any compression's: `.csv` for `Sales.CSV.gz`."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSORS else path).suffix


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(path).parts)


def decompressor(head: bytes) -> Callable[..., Any] | None:
    return next((opener for magic, opener in COMPRESSORS.values() if re.match(magic, head)), None)


@dataclass(frozen=True)
class File:
    """A path or URL, or one member of the zip archive there. `label` is its name in messages."""

    location: str
    label: str
    member: zipfile.ZipInfo | None = None
    archive: "_Zip | None" = None

    @classmethod
    def at(cls, location: object) -> "File":
        return cls(str(location), public_name(str(location)))

    @property
    def is_zip(self) -> bool:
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
            self._check_expansion(sum(entry.file_size for entry in entries), file.seek(0, io.SEEK_END))
        entries.sort(key=lambda entry: entry.filename)
        shared = _Zip(self.location)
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
            except (*_BROKEN, NotImplementedError) as error:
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
                self._check_expansion(unpacked, counted.total)
                yield chunk

    def head(self, size: int = 1 << 16) -> bytes:
        with closing(self.chunks(size)) as chunks:
            return next(chunks, b"")

    def _check_expansion(self, unpacked: int, packed: int) -> None:
        if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
            raise BadFile(
                f"{self.label} expands to over {MAX_EXPANSION} times its size. If that is right, unpack it first."
            )


class _Zip:
    """An archive that its members share, since opening it again for each would be quadratic."""

    def __init__(self, location: str) -> None:
        self._location = location

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._location,)

    @cached_property
    def opened(self) -> zipfile.ZipFile:
        """Threads may read different members of it at once."""
        fs, path = filesystem(self._location)
        file = fs.open(path, "rb")
        weakref.finalize(self, file.close)
        return zipfile.ZipFile(file)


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


def check_encoding(encoding: str) -> str:
    """The encoding's usual name."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InvalidInput(f"--encoding {encoding!r} is not a known text encoding.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


class Undecodable(BadFile):
    def __init__(self, label: str, line: int, encoding: str) -> None:
        super().__init__(label, line, encoding)
        self.line = line

    def __str__(self) -> str:
        label, line, encoding = self.args
        return f"{label}, line {line:,}: not valid {encoding.upper()}. Name the file's encoding with --encoding."


def decode(chunks: Iterable[bytes], label: str, encoding: str, errors: str = "strict") -> Iterator[str]:
    """Text without a byte-order mark, and with `\\n` for every kind of line end."""
    codec = codecs.getincrementaldecoder("utf-8-sig" if encoding == "utf-8" else encoding)(errors)
    decoder, line = io.IncrementalNewlineDecoder(codec, translate=True), 1
    try:
        for chunk in chunks:
            yield (text := decoder.decode(chunk))
            line += text.count("\n")
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        raise Undecodable(label, line + before.count(b"\n"), encoding) from None


def line_blocks(texts: Iterable[str], label: str, longest: int) -> Iterator[tuple[int, list[str]]]:
    """Whole lines, a list at a time, each list with the number of its first line."""
    number, rest = 1, ""
    for text in texts:
        *lines, rest = (rest + text).split("\n")
        yield number, lines
        number += len(lines)
        if len(rest) > longest:
            raise BadFile(f"{label}, line {number:,}: longer than the limit of {longest:,} characters.")
    yield number, [rest] if rest else []
