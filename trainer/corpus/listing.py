"""From the paths that a user names to the files that they hold."""

import logging
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from firth.errors import BadFile, listed
from firth.io.files import File, is_hidden
from firth.io.locations import filesystem, storage_errors
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")


class Entry(NamedTuple):
    """A file, its stored size, and whether the user named it."""

    file: File
    size: int
    named: bool


def entries(paths: Sequence[str], work: Workspace) -> list[Entry]:
    """The files in order, with folders and archives replaced by what they hold."""
    return [inner for path in paths for entry in _listed(path, work) for inner in _opened(entry)]


def _opened(entry: Entry) -> list[Entry]:
    if not entry.file.is_archive:
        return [entry]
    members = entry.file.members()
    return [Entry(member, entry.size // len(members), named=False) for member in members]


def _listed(location: str, work: Workspace) -> list[Entry]:
    if location == "-":
        return [_spooled(sys.stdin.buffer, "standard input", work)]
    file, (fs, path) = File.at(location), filesystem(location)
    if "://" not in location:
        file = replace(file, location=path)  # a worker has another working folder
    with storage_errors(file.label):
        try:
            info = fs.info(path)
        except FileNotFoundError:
            hint = " For texts in memory, use Corpus.from_texts." if location.count(" ") > 3 else ""
            raise BadFile(f"{file.label[:200]}: there is no such file or folder.{hint}") from None
        if info["type"] == "directory":
            return _in_folder(file)
        if "://" not in location and not Path(path).is_file():
            with file.raw() as pipe:
                return [_spooled(pipe, file.label, work)]
    return [Entry(file, info["size"] or 0, named=True)]


def _in_folder(folder: File) -> list[Entry]:
    fs, root = filesystem(folder.location)
    if "://" in folder.location:
        sizes = {path: info["size"] for path, info in fs.find(root, detail=True).items()}
    else:
        sizes = dict(_walk(Path(root), ()))
    sizes = {path.removeprefix(root.rstrip("/") + "/"): size for path, size in sorted(sizes.items())}
    if hidden := [name for name in sizes if is_hidden(name)]:
        log.warning("Skipping hidden files in %s: %s.", folder.label, listed(hidden))
    return [
        Entry(File(f"{folder.location.rstrip('/')}/{name}", f"{folder.label.rstrip('/')}/{name}"), size, False)
        for name, size in sizes.items()
        if not is_hidden(name)
    ]


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[tuple[str, int]]:
    """Files under a folder, through links but not round them, and without entering hidden folders."""
    if (real := folder.resolve()) in above:
        return
    for path in folder.iterdir():
        if is_hidden(path.name):
            yield path.as_posix(), 0
        elif path.is_dir():
            yield from _walk(path, (*above, real))
        elif path.is_file():
            yield path.as_posix(), path.stat().st_size
        else:
            log.warning("Skipping %s: it is a broken link or not a regular file.", path)


def _spooled(pipe: BinaryIO, label: str, work: Workspace) -> Entry:
    """A pipe can be read only once and only here, so it becomes a scratch file."""
    with work.scratch.folder.create(name := fresh_name("input"), durable=False) as copy:
        shutil.copyfileobj(pipe, copy)
        size = copy.tell()
    return Entry(File(work.scratch.folder.url(name), label), size, named=True)
