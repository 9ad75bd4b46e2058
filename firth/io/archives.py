"""Compressed files and archives."""

import bz2
import gzip
import lzma
import re
import sys
import weakref
import zipfile
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from firth.errors import BadFile
from firth.io.locations import filesystem

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FREE_EXPANSION = 64 << 20
MAX_EXPANSION = 250
"""Past the first 64 MiB, an archive may not unpack to more than 250 times its size. Text gives 3 to 10."""

COMPRESSORS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.open),
    ".xz": (rb"\xfd7zXZ\x00", lzma.open),
    ".zst": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.open),
}
BROKEN = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


def plain_suffix(name: str) -> str:
    """The lower-case extension under any compression's: `.csv` for `Sales.CSV.gz`."""
    path = PurePosixPath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSORS else path).suffix


def decompressor(head: bytes) -> Callable[..., Any] | None:
    """What opens a file that starts with these bytes, if it is compressed."""
    return next((opener for magic, opener in COMPRESSORS.values() if re.match(magic, head)), None)


def check_expansion(label: str, unpacked: int, packed: int) -> None:
    """Refuse an archive that may never end."""
    if unpacked > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise BadFile(f"{label} expands to over {MAX_EXPANSION} times its size. If that is right, unpack it first.")


class SharedZip:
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
