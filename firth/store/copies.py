"""Verified copies of versions on this machine: made once, shared between processes, and never rewritten."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from firth.errors import DamagedArtifact, InvalidInput, Unavailable
from firth.io.folder import Folder
from firth.io.locations import storage_errors
from firth.manifest import Manifest
from firth.store import checksums

WAIT_SECONDS = 600
"""How long to wait for another process that is making the same copy."""


@dataclass(frozen=True)
class Copies:
    """A folder of copies. Past `limit` bytes, the least recently used are deleted."""

    home: Path
    limit: float = float("inf")
    _lent: set[Path] = field(default_factory=set)

    @classmethod
    def of_downloads(cls) -> Self:
        """Where this machine keeps the versions of remote stores."""
        megabytes = os.environ.get("FIRTH_DOWNLOAD_MB") or "20000"
        if not megabytes.isdecimal():
            raise InvalidInput(f"FIRTH_DOWNLOAD_MB must be a whole number, not {megabytes!r}.")
        home = os.environ.get("FIRTH_DOWNLOAD_DIR") or Path.home() / ".cache" / "firth"
        return cls(Path(home), int(megabytes) * 1_000_000)

    @contextmanager
    def lend(self, source: Folder, manifest: Manifest, files: list[str]) -> Iterator[Path]:
        """Lend a folder that holds the named files. It is not evicted while lent, and mappings outlive it."""
        folder = self._folder_of(manifest)
        with storage_errors(self.home), _locked(folder, WAIT_SECONDS):
            self._lent.add(folder)
            folder.mkdir(exist_ok=True)
            os.utime(folder)
            self._make_room(folder, sum(manifest.files[file]["size"] for file in files))
            for file in files:
                _ensure(source, manifest, folder / file)
            yield folder

    def release_all_but(self, needed: Iterable[Manifest]) -> None:
        """Delete the other copies that this process has used."""
        for folder in self._lent - {self._folder_of(manifest) for manifest in needed}:
            if _evict(folder):
                self._lent.discard(folder)

    def _folder_of(self, manifest: Manifest) -> Path:
        return self.home / f"version-{manifest.checksum}"

    def _make_room(self, wanted: Path, needed: int) -> None:
        others = []
        for folder in set(self.home.glob("version-*/")) - {wanted}:
            with suppress(OSError):  # another process is deleting it
                size = sum(file.stat().st_size for file in folder.iterdir())
                others.append((folder.stat().st_mtime, size, folder))
        for _, size, folder in sorted(others, reverse=True):
            needed += size
            if needed > self.limit:
                _evict(folder)


def _ensure(source: Folder, manifest: Manifest, copy: Path) -> None:
    with suppress(DamagedArtifact, FileNotFoundError):
        return _check(copy, manifest)
    copy.unlink(missing_ok=True)  # never rewrite a file that a process may have mapped
    try:
        source.download(f"{manifest.name}/{manifest.version}/{copy.name}", copy)
    except FileNotFoundError:
        raise checksums.missing(copy.name, manifest) from None
    return _check(copy, manifest)


def _check(copy: Path, manifest: Manifest) -> None:
    with copy.open("rb") as file:
        checksums.check(file, copy.name, manifest)


@contextmanager
def _locked(folder: Path, seconds: float) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder.with_suffix(".lock")).acquire(timeout=seconds)
    except Timeout:
        raise Unavailable(f"Another process has been writing {folder} for {seconds} seconds.") from None
    with held:
        yield


def _evict(folder: Path) -> bool:
    with suppress(Unavailable), _locked(folder, 0):
        shutil.rmtree(folder, ignore_errors=True)
        return True
    return False
