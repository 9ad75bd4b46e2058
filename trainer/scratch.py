"""A run's temporary arrays, in files that every machine of a cluster can reach."""

import math
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from firth.errors import FirthError, Unavailable
from firth.folder import Folder, Location


class Scratch(Folder):
    """Raw arrays in files. They are read, not mapped, so that memory stays flat however large they are."""

    stopped = False

    def check(self) -> None:
        """Tasks pass through here often, so this is how an interrupt reaches them."""
        if self.stopped:
            raise CancelledError

    @contextmanager
    def writer(self, name: str) -> Iterator["ArrayWriter"]:
        with self.create(name, durable=False) as file:
            yield ArrayWriter(self, name, file)

    def save(self, name: str, *arrays: NDArray[Any]) -> list["Saved"]:
        with self.writer(name) as writer:
            return [writer.add(array) for array in arrays]

    def load(self, name: str, dtype: DTypeLike, offset: int, count: int) -> NDArray[Any]:
        self.check()
        array = np.empty(count, dtype)
        if self.is_local:
            with suppress(FileNotFoundError), open(self.path(name), "rb") as file:  # noqa: PTH123 (hot)
                file.seek(offset)
                if file.readinto(array.data) == array.nbytes:
                    return array
        elif (data := self.read(name, offset, offset + array.nbytes) if count else b"") is not None:
            return np.frombuffer(data, dtype).copy()
        raise Unavailable(f"The scratch file {name} is missing. Every machine must see the same --scratch.")


@dataclass(frozen=True)
class Saved:
    """An array in a scratch file. Tasks pass these around, never the data."""

    scratch: Scratch
    name: str
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def load(self, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """The array, or its rows from `start` to `stop`."""
        rows, row = (self.shape[0] if stop is None else stop) - start, math.prod(self.shape[1:])
        offset = self.offset + start * row * np.dtype(self.dtype).itemsize
        return self.scratch.load(self.name, self.dtype, offset, rows * row).reshape(rows, *self.shape[1:])


class ArrayWriter:
    def __init__(self, scratch: Scratch, name: str, file: BinaryIO) -> None:
        self._scratch, self._name, self._file, self._offset = scratch, name, file, 0

    def add(self, array: NDArray[Any]) -> Saved:
        self._scratch.check()
        self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        saved = Saved(self._scratch, self._name, self._offset, array.dtype.str, array.shape)
        self._offset += array.nbytes
        return saved


def discard(arrays: Iterable[Saved]) -> None:
    """Delete the files that hold these arrays."""
    for name, scratch in {saved.name: saved.scratch for saved in arrays}.items():
        scratch.remove(name)


def fresh_name(kind: str) -> str:
    return f"{kind}-{uuid.uuid4().hex[:12]}"


@contextmanager
def scratch_space(parent: Location | None, shared: bool) -> Iterator[Scratch]:
    files = Scratch(f"{str(parent or tempfile.gettempdir()).rstrip('/')}/{fresh_name('firth')}")
    try:
        files.check_writable()
        if files.is_local and not shared:
            Path(files.root).chmod(0o700)
        yield files
    finally:
        with suppress(FirthError):  # the failure that ended the run is the one to report
            files.remove("")
