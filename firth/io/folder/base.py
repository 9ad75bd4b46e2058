"""What every folder can do. Names are literal, never patterns, and every failure is `Unavailable`."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, Protocol, TypeVar

from firth.errors import Unavailable
from firth.io.locations import Location, public_name

Result = TypeVar("Result")


class Lease(Protocol):
    """The changes that a lock's holder may make. They fail, however late they come, once the lock is lost."""

    def put(self, name: str, data: bytes) -> None:
        """Write a small file in one step."""

    def remove(self, name: str) -> None:
        """Remove a small file in one step."""


class Folder(ABC):
    """Files under one root, named by relative paths with `/` in them."""

    is_local: bool

    def __init__(self, location: Location, root: str) -> None:
        self.location = location
        self.root = root

    def __str__(self) -> str:
        return public_name(self.location)

    def path(self, name: str) -> str:
        """Where a file is, in its filesystem's own terms."""
        return f"{self.root.rstrip('/')}/{name}"

    @abstractmethod
    def url(self, name: str) -> str:
        """Where a file is, for a process with any working folder."""

    @abstractmethod
    def children(self, name: str = "") -> list[str]:
        """The sorted names in a subfolder; none if it is missing."""

    @abstractmethod
    def modified(self, name: str) -> float | None:
        """When a file was written, in Unix seconds; None if it is missing."""

    @abstractmethod
    def read(self, name: str) -> bytes | None:
        """A small file; None if it is missing."""

    @abstractmethod
    def read_into(self, name: str, offset: int, buffer: memoryview) -> bool:
        """Fill a buffer of bytes from a part of a file, and say whether the file had that part."""

    @abstractmethod
    def scan(self, name: str, use: Callable[[BinaryIO], Result]) -> Result:
        """Call `use` on the open file, and again from the start if reading fails. May raise `FileNotFoundError`."""

    @abstractmethod
    def download(self, name: str, target: Path) -> None:
        """Copy a file to this machine. May raise `FileNotFoundError`."""

    @abstractmethod
    def create(self, name: str, durable: bool = True) -> AbstractContextManager[BinaryIO]:
        """Lend a new file of any size to write to."""

    @abstractmethod
    def put(self, name: str, data: bytes) -> None:
        """Write a small file durably, so that readers see all of it or what was there before."""

    @abstractmethod
    def claim(self, name: str) -> bool:
        """Create a marker, which is not empty, only if there is none. Of any number of callers, one gets True."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Remove a file, or a subfolder with all in it, if it is there."""

    @abstractmethod
    def lock(self) -> AbstractContextManager[Lease]:
        """Exclude other processes, on any machine, for the moment that it takes to move a pointer."""

    def check_writable(self) -> None:
        """Raise `Unavailable` now if writing would fail later."""
        probe = f".probe-{uuid.uuid4().hex}"
        try:
            self.claim(probe)
            if self.claim(probe):
                raise Unavailable(f"Cannot use {self} (it does not honour If-None-Match, so writers could collide).")
        except FileNotFoundError as error:
            raise Unavailable(f"Cannot use {self} ({error}).") from None
        finally:
            self.remove(probe)
