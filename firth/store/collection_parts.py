"""The files of a collection. Beside them lie those of its model, under their usual names."""

from collections.abc import Iterator
from dataclasses import fields, replace

from firth.collection import Collection
from firth.manifest import Manifest
from firth.model import Model
from firth.search.lexical import Postings
from firth.search.matrix import Matrix
from firth.search.table import Table
from firth.store.parts import Content, Stored, search_files, stored_fields, stored_index, vocabulary_files
from firth.text.passages import Passages

_POSTINGS = {part.name: f"postings-{part.name}.npy" for part in fields(Postings)}
_IDS = ("ids.txt", "ids-lookup.npy")
_TERMS = ("terms.txt", "terms-lookup.npy")


def save(collection: Collection) -> Iterator[tuple[str, Content]]:
    """Each file's name and content."""
    table = collection.table
    yield from vocabulary_files(collection.ids, *_IDS)
    yield "passage-starts.npy", table.keys.starts
    yield "passage-vectors.npy", table.matrix.vectors
    yield "passage-lengths.npy", table.matrix.lengths
    yield from search_files(table)
    yield from vocabulary_files(collection.terms, *_TERMS)
    for name, file in _POSTINGS.items():
        yield file, getattr(collection.postings, name)


def load(stored: Stored, model: Model) -> Collection:
    """The collection, mapped."""
    passages = Passages(stored.vocabulary(*_IDS), stored.array("passage-starts.npy"))
    matrix = Matrix(stored.array("passage-vectors.npy"), stored.array("passage-lengths.npy"))
    table = Table(passages, matrix, stored_index(stored), stored_fields(stored))
    postings = Postings(**{name: stored.array(file) for name, file in _POSTINGS.items()})
    return Collection(model, table, stored.vocabulary(*_TERMS), postings, stored.manifest)


def of_its_model(stored: Stored) -> Stored:
    """The version as its model sees it. The index and the fields are the passages'."""
    whole = stored.manifest
    files = {name: entry for name, entry in whole.files.items() if not name.startswith("fields.")}
    manifest = Manifest(whole.method, tokenizer=whole.tokenizer, unicode=whole.unicode, files=files)
    return replace(stored, manifest=manifest)
