"""Local copies of a remote store's versions: fetched once per machine, verified, and bounded in size."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from firth import artifact
from firth.errors import DamagedArtifact, InvalidInput
from firth.folder import Folder, reaching
from firth.manifest import Manifest


@contextmanager
def local_copy(store: Folder, prefix: str, manifest: Manifest, names: list[str]) -> Iterator[Path]:
    """Lend a folder that holds the named files. It is not evicted while lent, and mappings outlive it."""
    home = Path(os.environ.get("FIRTH_DOWNLOAD_DIR") or Path.home() / ".cache" / "firth")
    folder = home / f"version-{manifest.checksum}"
    with reaching(home):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(exist_ok=True)
            os.utime(folder)
            _make_room(home, folder, sum(manifest.files[name]["size"] for name in names))
            for name in names:
                try:
                    artifact.verify(folder, manifest, [name])
                except DamagedArtifact:
                    _download(store, f"{prefix}/{name}", folder / name, manifest)
            yield folder


def _download(store: Folder, source: str, target: Path, manifest: Manifest) -> None:
    target.unlink(missing_ok=True)  # never rewrite a file that a process may have mapped
    try:
        with reaching(store.location):
            store.fs.get_file(store.path(source), str(target))
    except FileNotFoundError:
        raise artifact.missing(target.name, manifest) from None
    artifact.verify(target.parent, manifest, [target.name])


def _make_room(home: Path, wanted: Path, needed: int) -> None:
    """Delete the least recently used copies until `needed` more bytes fit."""
    limit = os.environ.get("FIRTH_DOWNLOAD_MB") or "20000"
    if not limit.isdecimal():
        raise InvalidInput(f"FIRTH_DOWNLOAD_MB must be a whole number, not {limit!r}.")
    copies = []
    for folder in set(home.glob("version-*/")) - {wanted}:
        with suppress(OSError):  # another process is deleting it
            copies.append((folder.stat().st_mtime, sum(file.stat().st_size for file in folder.iterdir()), folder))
    for _, size, folder in sorted(copies, reverse=True):
        needed += size
        if needed > int(limit) * 1_000_000:
            with suppress(Timeout), FileLock(folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
