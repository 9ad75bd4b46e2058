"""A run's temporary arrays, in files that every machine of a cluster can reach."""

import math
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from firth.errors import FirthError, Unavailable
from firth.io.folder import Folder, LocalFolder, open_folder
from firth.io.locations import Location, is_url, storage_errors
from firth.io.temporary import temporary_folder


class Scratch:
    """Raw arrays in files. They are read, not mapped, so that memory stays flat however large they are."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.is_local = folder.is_local
        self._stopped = False

    def stop(self) -> None:
        """Make every later read or write fail, which ends the tasks that still run."""
        self._stopped = True

    def check(self) -> None:
        """Tasks pass through here often, so this is how an interrupt reaches them."""
        if self._stopped:
            raise CancelledError

    @contextmanager
    def writer(self, name: str) -> Iterator["ArrayWriter"]:
        """Lend a new file that arrays can be added to."""
        with self.folder.create(name, durable=False) as file:
            yield ArrayWriter(self, name, file)

    def save(self, name: str, *arrays: NDArray[Any]) -> list["ScratchArray"]:
        """Write arrays to one new file."""
        with self.writer(name) as writer:
            return [writer.add(array) for array in arrays]

    def load(self, name: str, dtype: DTypeLike, offset: int, count: int) -> NDArray[Any]:
        """`count` values, from `offset` bytes into a file."""
        self.check()
        array = np.empty(count, dtype)
        if count and not self.folder.read_into(name, offset, array.view(np.uint8).data):
            raise Unavailable(f"The scratch file {name} is missing. Every machine must see the same --scratch.")
        return array


@dataclass(frozen=True)
class ScratchArray:
    """An array in a scratch file. Tasks pass these around, never the data."""

    scratch: Scratch
    name: str
    offset: int
    dtype: str
    shape: tuple[int, ...]

    def load(self, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """The array, or its rows from `start` to `stop`."""
        rows = (self.shape[0] if stop is None else stop) - start
        width = math.prod(self.shape[1:])
        offset = self.offset + start * width * np.dtype(self.dtype).itemsize
        return self.scratch.load(self.name, self.dtype, offset, rows * width).reshape(rows, *self.shape[1:])

    def section(self, start: int, stop: int) -> "ScratchArray":
        """The values from `start` to `stop` of a flat array, still in its file. They may include later arrays."""
        return replace(self, offset=self.offset + start * np.dtype(self.dtype).itemsize, shape=(stop - start,))


class ArrayWriter:
    """An open scratch file."""

    def __init__(self, scratch: Scratch, name: str, file: BinaryIO) -> None:
        self._scratch = scratch
        self._name = name
        self._file = file
        self._offset = 0

    def add(self, array: NDArray[Any]) -> ScratchArray:
        """Append an array. It can be loaded once the file is closed."""
        self._scratch.check()
        self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
        stored = ScratchArray(self._scratch, self._name, self._offset, array.dtype.str, array.shape)
        self._offset += array.nbytes
        return stored


def discard(arrays: Iterable[ScratchArray]) -> None:
    """Delete the files that hold these arrays."""
    for name, scratch in {array.name: array.scratch for array in arrays}.items():
        scratch.folder.remove(name)


def fresh_name(kind: str) -> str:
    """A name that no other scratch file has."""
    return f"{kind}-{uuid.uuid4().hex[:12]}"


@contextmanager
def scratch_space(parent: Location | None, *, shared: bool) -> Iterator[Scratch]:
    """Lend an empty space in `parent`, or in the system's temporary folder. Unless `shared`, it is private."""
    with ExitStack() as stack:
        if shared or (parent and is_url(parent)):
            folder = open_folder(f"{str(parent).rstrip('/')}/{fresh_name('firth')}")
            stack.callback(_remove, folder)
            folder.check_writable()
        else:
            with storage_errors(parent or "the temporary folder"):
                place = stack.enter_context(temporary_folder(Path(parent).expanduser() if parent else None))
            folder = LocalFolder(place)
        yield Scratch(folder)


def _remove(folder: Folder) -> None:
    with suppress(FirthError):  # the failure that ended the run is the one to report
        folder.remove("")
