"""The size and XXH3-64 of each file of a version: taken as it is written, and checked as it is read."""

from typing import BinaryIO

from xxhash import xxh3_64

from firth.errors import DamagedArtifact
from firth.manifest import Manifest, Record

CHUNK = 1 << 18


class SummingWriter:
    """Passes bytes on to a file, and sums them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._digest = xxh3_64()
        self._size = 0

    def write(self, data: bytes) -> None:
        """Add to the file."""
        self._digest.update(data)
        self._file.write(data)
        self._size += len(data)

    def record(self) -> Record:
        """The file's entry in a manifest."""
        return {"size": self._size, "xxh3": self._digest.hexdigest()}


def check(file: BinaryIO, name: str, manifest: Manifest) -> None:
    """Raise `DamagedArtifact` unless an open file is the one that the manifest lists."""
    expected = manifest.files[name]
    digest = xxh3_64()
    while chunk := file.read(CHUNK):
        digest.update(chunk)
    size = file.tell()
    if size != expected["size"]:
        raise DamagedArtifact(f"{manifest.label} is damaged: {name} has {size:,} bytes, not {expected['size']:,}.")
    if digest.hexdigest() != expected["xxh3"]:
        raise DamagedArtifact(f"{manifest.label} is damaged: {name} does not match its checksum.")


def missing(name: str, manifest: Manifest) -> DamagedArtifact:
    """The error for a listed file that is not there."""
    return DamagedArtifact(f"{manifest.label} is damaged: {name} is missing.")
