"""Compressed files, and how far anything packed may expand."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Generator
from contextlib import ExitStack
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Protocol

from firth.errors import BadFile

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FREE_EXPANSION = 64 << 20
MAX_EXPANSION = 250
"""Past the first 64 MiB, an archive may not unpack to more than 250 times its size. Text gives 3 to 10."""
DEEPEST = 4
"""The most archives, or layers of compression, that may lie inside one another."""

COMPRESSORS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b", gzip.open),
    ".bz2": (rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", bz2.open),
    ".xz": (rb"\xfd7zXZ\x00", lzma.open),
    ".zst": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", zstd.open),
}
BROKEN = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zstd.ZstdError)
_WINDOW = zstd.DecompressionParameter.window_log_max
_open_zstd = partial(zstd.open, options={_WINDOW: _WINDOW.bounds()[1]})
"""By default, zstd refuses what `zstd --long=31` writes."""


class Readable(Protocol):
    """Gives as many bytes as are asked for, until its end."""

    def read(self, size: int, /) -> bytes: ...


def plain_suffix(name: str) -> str:
    """The lower-case extension under any compression's: `.csv` for `Sales.CSV.gz`."""
    path = PurePosixPath(name.lower())
    while path.suffix in COMPRESSORS:
        path = path.with_suffix("")
    return path.suffix


def decompressor(head: bytes) -> Callable[..., Any] | None:
    """What opens a file that starts with these bytes, if it is compressed."""
    opener = next((opener for magic, opener in COMPRESSORS.values() if re.match(magic, head)), None)
    return _open_zstd if opener is zstd.open else opener


def expansion_limit(packed: int) -> int:
    """The most that so many bytes may unpack to."""
    return max(FREE_EXPANSION, MAX_EXPANSION * packed)


def check_expansion(label: str, unpacked: int, limit: int) -> None:
    """Refuse an archive that may never end."""
    if unpacked > limit:
        raise BadFile(f"{label} expands to over {MAX_EXPANSION} times its size. If that is right, unpack it first.")


def unpacked(source: Readable, size: int, label: str, limit: int | None = None) -> Generator[bytes]:
    """The bytes under every layer of compression, in pieces of `size`. The default `limit` follows the bytes read."""
    with ExitStack() as stack:
        stored = innermost = _Counted(source)
        for _ in range(DEEPEST):
            opener = decompressor(innermost.head)
            if not opener:
                break
            innermost = _Counted(stack.enter_context(opener(innermost)))
        while chunk := innermost.read(size):
            check_expansion(label, innermost.total, limit or expansion_limit(stored.total))
            yield chunk


class _Counted:
    """A stream whose first bytes can be looked at, and that counts what it has given."""

    def __init__(self, source: Readable) -> None:
        self._source = source
        self.total = 0
        self.head = source.read(16)

    def read(self, size: int) -> bytes:
        data = self.head[self.total : self.total + size]
        data += self._source.read(size - len(data))
        self.total += len(data)
        return data
