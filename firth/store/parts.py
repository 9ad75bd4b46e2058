"""The parts of a stored version. Each turns something of a model into files, and those back again."""

import json
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from firth.manifest import Manifest, Record
from firth.model import Model
from firth.prediction import TrainingState
from firth.search.faiss_index import Effort, Index
from firth.search.fields import Fields
from firth.search.matrix import Matrix
from firth.search.table import Keys, Table
from firth.text.tokenizer import Tokenizer
from firth.text.vocabulary import Vocabulary

Content = bytes | NDArray[Any]
"""A file's bytes, or an array that is written in NumPy's format."""
Fetch = Callable[[list[str]], AbstractContextManager[Path]]
"""Lends a folder on this machine that holds the named files, verified."""

FIELDS_FILES = ("fields.json", "fields.npy")
TRAINING_PREFIX = "state-"
"""Files that only updates and predictions need start with this. They are fetched when those ask."""


@dataclass(frozen=True)
class Stored:
    """A version that is being opened. `folder` holds all but its training files."""

    manifest: Manifest
    folder: Path
    fetch: Fetch

    def has(self, file: str) -> bool:
        """Whether the version has such a file."""
        return file in self.manifest.files

    def array(self, file: str) -> NDArray[Any]:
        """A file in NumPy's format, mapped."""
        return _mapped(self.folder / file)

    def vocabulary(self, lines: str, lookup: str, plain_i: bool = True) -> Vocabulary:
        """What `vocabulary_files` gave, mapped."""
        # Case and composition can differ between Unicode versions, and with them the hashes.
        hashes = self.array(lookup) if self.manifest.unicode == unicodedata.unidata_version else None
        return Vocabulary(np.asarray(np.memmap(self.folder / lines, mode="r")), hashes, plain_i)


class Part(Protocol):
    """One of the parts that `Model.of_table` takes."""

    name: str

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        """Each file's name and content; none if the model lacks this part."""

    def load(self, stored: Stored) -> Any:
        """The part, or its default if the version lacks it."""


class _Table:
    name = "table"

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        yield from vocabulary_files(model.words, "words.txt", "lookup.npy")
        yield "vectors.npy", model.vectors
        yield "lengths.npy", model.table.matrix.lengths
        yield from search_files(model.table)

    def load(self, stored: Stored) -> Table[Vocabulary]:
        words = stored.vocabulary("words.txt", "lookup.npy", Tokenizer.of_record(stored.manifest.tokenizer).plain_i)
        matrix = Matrix(stored.array("vectors.npy"), stored.array("lengths.npy"))
        return Table(words, matrix, stored_index(stored), stored_fields(stored))


def vocabulary_files(words: Vocabulary, lines: str, lookup: str) -> Iterator[tuple[str, Content]]:
    """The two files of a vocabulary, under these names."""
    yield lines, words.text.tobytes()
    yield lookup, words.hashes


def search_files(table: Table[Keys]) -> Iterator[tuple[str, Content]]:
    """The files of a table's index and fields."""
    if table.index:
        yield "index.faiss", table.index.to_bytes()
    if table.fields is not None:
        yield from zip(FIELDS_FILES, table.fields.packed(), strict=True)


def stored_fields(stored: Stored) -> Fields | None:
    """A table's fields, mapped."""
    layout, data = FIELDS_FILES
    if not stored.has(layout):
        return None
    return Fields.unpacked((stored.folder / layout).read_bytes(), _mapped(stored.folder / data))


def stored_records(manifest: Manifest, fetch: Fetch) -> tuple[Vocabulary, Fields]:
    """The words and fields of a model that has fields. Its other files are not fetched."""
    with fetch(["words.txt", "lookup.npy", *FIELDS_FILES]) as folder:
        stored = Stored(manifest, folder, fetch)
        fields = stored_fields(stored)
        assert fields is not None
        return stored.vocabulary("words.txt", "lookup.npy"), fields


def stored_index(stored: Stored) -> Index | None:
    """A table's index, with its efforts."""
    return _index(stored, "index.faiss", stored.manifest.index)


def _index(stored: Stored, file_name: str, record: Record | None) -> Index | None:
    if not record:
        return None
    efforts = {name: Effort(each["candidates"], each["probes"], each.get("gap")) for name, each in record.items()}
    with (stored.folder / file_name).open("rb") as file:
        return Index.read(file, efforts)


@dataclass
class _Array:
    """A number for each word, which a model may lack."""

    name: str

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        array = getattr(model, self.name)
        if array is not None:
            yield f"{self.name}.npy", array

    def load(self, stored: Stored) -> Any:
        file = f"{self.name}.npy"
        return _mapped(stored.folder / file) if stored.has(file) else None


class _Phrases:
    name = "phrases"
    file = "phrases.json"

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        if model.phrases:
            yield self.file, json.dumps(model.phrases).encode()

    def load(self, stored: Stored) -> Any:
        return json.loads((stored.folder / self.file).read_bytes()) if stored.has(self.file) else ()


class _TrainingState:
    name = "training_state"
    files = tuple(f"{TRAINING_PREFIX}{matrix}.npy" for matrix in TrainingState._fields)

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        if model.training_state:
            yield from zip(self.files, model.training_state(), strict=True)

    def load(self, stored: Stored) -> Any:
        return partial(self._fetch, stored.fetch) if stored.has(self.files[0]) else None

    def _fetch(self, fetch: Fetch) -> TrainingState:
        with fetch(list(self.files)) as folder:
            return TrainingState(*(_mapped(folder / file) for file in self.files))


class _PredictionIndex:
    name = "prediction_index"
    file = "prediction.faiss"

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        if model.prediction_index:
            yield self.file, model.prediction_index.to_bytes()

    def load(self, stored: Stored) -> Index | None:
        return _index(stored, self.file, stored.manifest.prediction_index)


class _PendingCounts:
    name = "pending_counts"
    file = f"{TRAINING_PREFIX}pending.json"

    def save(self, model: Model) -> Iterator[tuple[str, Content]]:
        if model.pending_counts:
            yield self.file, json.dumps(model.pending_counts()).encode()

    def load(self, stored: Stored) -> Any:
        return partial(self._fetch, stored.fetch) if stored.has(self.file) else None

    def _fetch(self, fetch: Fetch) -> dict[str, int]:
        with fetch([self.file]) as folder:
            return json.loads((folder / self.file).read_bytes())


PARTS: tuple[Part, ...] = (
    _Table(),
    _Array("counts"),
    _Array("idf"),
    _Phrases(),
    _TrainingState(),
    _PredictionIndex(),
    _PendingCounts(),
)


def _mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))
