"""Texts with ids: the documents that a search finds, and the queries that test it."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from firth.errors import BadFile, InvalidInput
from firth.io.decoding import decode
from firth.io.files import File
from firth.tables import TableFile, as_id, open_tables
from firth.tables.opening import is_binary_table
from firth.text.tokenizer import MAX_WORD
from trainer.corpus import extraction, listing
from trainer.corpus.corpus import Corpus
from trainer.corpus.kept_fields import FieldReader
from trainer.runtime.workspace import workspace
from trainer.settings import Reading

log = logging.getLogger("firth")

_ID_NAME = re.compile(r"_?(doc(ument)?|query|topic|passage|corpus|q|p)?[ _-]?(id|no|number)", re.IGNORECASE)
_TEXT_NAME = re.compile(r"title|(\w+[ _-])?text|contents?|body|abstract|query|question", re.IGNORECASE)
_TREC_RECORD = re.compile(r"<(DOC|top)[ >].*?(?:</\1>|(?=<\1[ >])|\Z)", re.IGNORECASE | re.DOTALL)
_TAGS_AND_ID = re.compile(r"<DOCNO>[^<]*|</?\w[^<>]*>", re.IGNORECASE)
_TREC_ID = re.compile(r"<(?:DOCNO|num)>\s*(?:Number:)?\s*([^<\s]+)", re.IGNORECASE)
_TOPIC_TITLE = re.compile(r"<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)


class Document(NamedTuple):
    """A text, its id, and where it stands."""

    id: str
    text: str
    file: str
    line: int


class Ids:
    """The ids of the documents so far, in order, each with the place where it stood."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[str, int]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def add(self, document: Document) -> None:
        """Refuse an id that is missing, repeated, or not one short line."""
        id, _, file, line = document
        if not id.strip():
            raise BadFile(f"{file}, line {line:,}: the id is missing.")
        if len(id) > MAX_WORD or "\n" in id:
            raise BadFile(
                f"{file}, line {line:,}: the id {id[:60]!r} is not one line of up to {MAX_WORD:,} characters."
            )
        if id in self._places:
            first = "{}, line {:,}".format(*self._places[id])
            raise BadFile(f"{file}, line {line:,}: the id {id[:60]!r} is also that of {first}.")
        self._places[id] = (file, line)


def texts_by_id(corpus: Corpus, id_field: str | None = None) -> dict[str, str]:
    """Each record's text, from tables or TREC files. Several of the corpus's fields make one text."""
    ids = Ids()
    texts = []
    with workspace(1, None) as work:
        for entry in listing.entries(corpus.paths, work):
            for document in _in_file(entry.file, corpus.options, id_field):
                ids.add(document)
                texts.append(document.text)
    if not texts:
        raise InvalidInput(f"{corpus} holds no texts.")
    return dict(zip(ids, texts, strict=True))


def _in_file(file: File, options: Reading, id_field: str | None) -> Iterator[Document]:
    if is_trec(start_of(file, options.encoding)):
        return in_trec(file, options.encoding)
    return in_tables(file, options, id_field, FieldReader([]))


def start_of(file: File, encoding: str) -> str:
    """A file's first characters; none if it is a binary table."""
    head = file.head()
    return "" if is_binary_table(file, head) else "".join(decode([head], file.label, encoding, "replace"))


def is_trec(start: str) -> bool:
    """Whether a file that starts like this holds TREC's documents or topics."""
    return bool(re.match(r"\s*<(DOC|top)[ >]", start, re.IGNORECASE) and _TREC_ID.search(start))


def in_trec(file: File, encoding: str) -> Iterator[Document]:
    """Each document, or the title of each topic."""
    content = "".join(decode(file.chunks(), file.label, encoding))
    line = 1
    position = 0
    for record in _TREC_RECORD.finditer(content):
        line += content.count("\n", position, record.start())
        position = record.start()
        found = _TREC_ID.search(record[0])
        id = found[1] if found else ""
        if not record[0].lower().endswith(f"</{record[1].lower()}>"):
            raise BadFile(f"{file.label}, line {line:,}: this <{record[1]}> is never closed. Is the file whole?")
        if record[1].lower() == "top":
            id = re.sub(r"^0+(?=\d+$)", "", id)  # topic 051 is judged as 51
            text = " ".join(_TOPIC_TITLE.findall(record[0]))
        else:
            text = extraction.trec(record[0]) or _TAGS_AND_ID.sub(" ", record[0])
        yield Document(id, text, file.label, line)


def in_tables(
    file: File, options: Reading, id_field: str | None, kept: FieldReader, name: str | None = None
) -> Iterator[Document]:
    """Each row. With no `id_field`, an id is the file's `name` and the line, or with no name, from a column of ids."""
    names = [*filter(None, [id_field]), *options.field, *kept.names]
    tables = open_tables(file, names, encoding=options.encoding)
    for table in tables:
        sheet = table.label.removeprefix(file.label) if len(tables) > 1 else ""
        id_places = table.find([id_field]) if id_field else [] if name else [_id_column(table)]
        places = [*id_places, *(table.find(options.field) if options.field else _text_columns(table, id_places))]
        log.info("%s.", table.describe(places))
        for batch in table.batches([*places, *table.find(kept.names)]):
            kept.add(batch)
            ids = batch.ids(0) if id_places else [f"{name}{sheet}:{line}" for line in batch.lines]
            parts = [batch.converted(column, _as_text) for column in range(len(id_places), len(places))]
            for line, id, *texts in zip(batch.lines, ids, *parts, strict=True):
                yield Document(id, extraction.without_html("\n".join(texts)), table.label, line)


def _as_text(cell: Any) -> str:
    return " ".join(map(as_id, cell)) if isinstance(cell, list) else as_id(cell)


def _id_column(table: TableFile) -> int:
    named = [at for at, name in enumerate(table.columns) if _ID_NAME.fullmatch(name)]
    if len(named) == 1:
        return named[0]
    if not named and len(table.columns) == 2:
        return 0
    raise table.unclear(f"does not show which column holds the ids. Call it id, or choose with --id: {table.choices}")


def _text_columns(table: TableFile, id_places: list[int]) -> list[int]:
    others = [at for at, name in enumerate(table.columns) if name and at not in id_places]
    if len(others) == 1:
        return others
    rows = [row.cells for row in table.sample()]
    words = {at: sum(len(str(cell).split()) for cells in rows for cell in cells[at : at + 1]) for at in others}
    places = [at for at in others if _TEXT_NAME.fullmatch(table.columns[at])]
    unnamed_prose = [at for at in others if at not in places and words[at] > 3 * len(rows)]
    if not places:
        raise table.unclear(f"does not show which column holds the text. Call it text, or use --field: {table.choices}")
    if any(words[at] > sum(words[place] for place in places) for at in unnamed_prose):
        raise table.unclear(f"has prose in several columns. Choose what to read with --field: {table.choices}")
    return places
