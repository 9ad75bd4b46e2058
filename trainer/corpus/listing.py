"""From the paths that a user names to the files that they hold."""

import logging
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

from firth.arrays import spans
from firth.errors import BadFile, listed
from firth.io.files import File, is_hidden
from firth.io.locations import filesystem, is_url, storage_errors
from firth.io.streams import chunks_of, is_stream, stream
from trainer.runtime.scratch import Scratch, fresh_name
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")

_BOOKKEEPING = re.compile(
    r"(^|/)_(SUCCESS|(common_|spark_)?metadata|delta_log|temporary|(started|committed)_\w+)(/|$)|\.crc$"
)
"""What Spark, Hadoop, Dask and Delta Lake leave beside the data that they write."""
_UNDERSCORED = re.compile("(^|/)_")


class Entry(NamedTuple):
    """A file, its stored size, and whether the user named it."""

    file: File
    size: int
    named: bool


def entries(paths: Sequence[str], work: Workspace) -> list[Entry]:
    """The files in order, with folders and archives replaced by what they hold. Any worker can read them."""
    return _opened([entry for path in paths for entry in _listed(path, work.scratch)], work)


def _listed(location: str, scratch: Scratch) -> list[Entry]:
    if location == "-":
        return [_spooled(scratch, chunks_of(sys.stdin.buffer), "standard input")]
    file = File.at(location)
    with storage_errors(file.label):
        if is_stream(location):
            return [_spooled(scratch, stream(location), file.label)]
        fs, path = filesystem(location)
        if not is_url(location):
            file = replace(file, location=path)  # a worker has another working folder
        try:
            info = fs.info(path)
        except FileNotFoundError:
            hint = " For texts in memory, use Corpus.from_texts." if location.count(" ") > 3 else ""
            raise BadFile(f"{file.label[:200]}: there is no such file or folder.{hint}") from None
        if info["type"] == "directory":
            return _in_folder(file)
    return [Entry(file, info["size"] or 0, named=True)]


def _spooled(scratch: Scratch, chunks: Iterator[bytes], label: str) -> Entry:
    """What can be read only from its start, or only here, becomes a scratch file."""
    name = fresh_name("input")
    with scratch.folder.create(name, durable=False) as copy:
        for chunk in chunks:
            scratch.check()
            copy.write(chunk)
        size = copy.tell()
    return Entry(File(scratch.folder.url(name), label), size, named=True)


def _in_folder(folder: File) -> list[Entry]:
    fs, root = filesystem(folder.location)
    if is_url(folder.location):
        sizes = {path: info["size"] for path, info in fs.find(root, detail=True).items()}
    else:
        sizes = dict(_walk(Path(root), ()))
    found = []
    for path, size in sorted(sizes.items()):
        name = path.removeprefix(root.rstrip("/") + "/")
        file = File(f"{folder.location.rstrip('/')}/{name}", f"{folder.label.rstrip('/')}/{name}")
        found.append(Entry(file, size, named=False))
    return _content(folder, found)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[tuple[str, int]]:
    """Files under a folder, through links but not round them, and without entering hidden folders."""
    real = folder.resolve()
    if real in above:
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


def _opened(found: list[Entry], work: Workspace) -> list[Entry]:
    """The entries, with each archive replaced by what it holds."""
    batches = [found[span] for span in spans(len(found), 256)]
    are_archives = list(chain.from_iterable(work.pool.map(_are_archives, batches)))
    contents = work.pool.map(partial(_in_archive, work.scratch), compress(found, are_archives))
    opened = []
    for entry, is_archive in zip(found, are_archives, strict=True):
        opened += _opened(next(contents), work) if is_archive else [entry]
    return opened


def _are_archives(batch: list[Entry]) -> list[bool]:
    return [entry.file.is_archive for entry in batch]


def _in_archive(scratch: Scratch, archive: Entry) -> list[Entry]:
    """Each member's size is its share of the archive's."""
    files = archive.file.members(lambda chunks, label: _spooled(scratch, chunks, label).file)
    sizes = [file.member.size for file in files if file.member]
    scale = archive.size / max(sum(sizes), 1)
    found = [Entry(file, round(size * scale), named=False) for file, size in zip(files, sizes, strict=True)]
    return _content(archive.file, found)


def _content(container: File, found: list[Entry]) -> list[Entry]:
    """The files of a folder or an archive that hold its data. The rest are named in the log."""
    prefix = container.label.rstrip("/") + "/"

    def name(entry: Entry) -> str:
        return entry.file.label.removeprefix(prefix)

    def without(entries: list[Entry], unwanted: Callable[[str], object], what: str, level: int) -> list[Entry]:
        if skipped := list(filter(unwanted, map(name, entries))):
            log.log(level, "Skipping %s in %s: %s.", what, container.label, listed(skipped))
        return [entry for entry in entries if not unwanted(name(entry))] if skipped else entries

    found = without(found, _BOOKKEEPING.search, "bookkeeping files", logging.INFO)
    found = without(found, is_hidden, "hidden files", logging.WARNING)
    data = [entry.file for entry in found if not _UNDERSCORED.search(name(entry))]
    if 0 < len(data) < len(found) and all(file.head(4) == b"PAR1" for file in data):
        return without(found, _UNDERSCORED.search, "what Parquet readers skip", logging.WARNING)
    return found
