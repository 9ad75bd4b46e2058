"""Texts with ids: the documents that a search finds, and the queries that test it."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from firth.errors import BadFile, InvalidInput
from firth.io.decoding import decode
from firth.io.files import File
from firth.tables import TableFile, as_id, open_tables
from firth.tables.opening import is_binary_table
from trainer.corpus import extraction, listing
from trainer.corpus.corpus import Corpus
from trainer.runtime.workspace import workspace

log = logging.getLogger("firth")

_ID_NAME = re.compile(r"_?(doc(ument)?|query|topic|passage|corpus|q|p)?[ _-]?(id|no|number)", re.IGNORECASE)
_TEXT_NAME = re.compile(r"title|text|contents?|body|abstract|query|question", re.IGNORECASE)
_TREC_RECORD = re.compile(r"<(DOC|top)[ >].*?</\1>", re.IGNORECASE | re.DOTALL)
_TREC_ID = re.compile(r"<(?:DOCNO|num)>\s*(?:Number:)?\s*([^<\s]+)", re.IGNORECASE)
_TOPIC_TITLE = re.compile(r"<title>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)


class Document(NamedTuple):
    """A text, its id, and where it stands."""

    id: str
    text: str
    file: str
    line: int


def texts_by_id(corpus: Corpus, id_field: str | None = None) -> dict[str, str]:
    """Each record's text, from tables or TREC files. Several of the corpus's fields make one text."""
    found: dict[str, Document] = {}
    with workspace(1, None) as work:
        for entry in listing.entries(corpus.paths, work):
            for document in _in_file(entry.file, corpus, id_field):
                _check_id(document, found.setdefault(document.id, document))
    if not found:
        raise InvalidInput(f"{corpus} holds no texts.")
    return {id: document.text for id, document in found.items()}


def _check_id(document: Document, first: Document) -> None:
    place = f"{document.file}, line {document.line:,}"
    if not document.id:
        raise BadFile(f"{place}: the id is missing.")
    if first is not document:
        raise BadFile(f"{place}: the id {document.id[:60]!r} is also that of {first.file}, line {first.line:,}.")


def _in_file(file: File, corpus: Corpus, id_field: str | None) -> Iterator[Document]:
    options = corpus.options
    head = file.head()
    start = "" if is_binary_table(file, head) else "".join(decode([head], file.label, options.encoding, "replace"))
    if re.match(r"\s*<(DOC|top)[ >]", start, re.IGNORECASE):
        yield from _in_trec(file, options.encoding)
        return
    names = [*filter(None, [id_field]), *options.field]
    for table in open_tables(file, names, encoding=options.encoding):
        yield from _in_table(table, id_field, options.field)


def _in_trec(file: File, encoding: str) -> Iterator[Document]:
    content = "".join(decode(file.chunks(), file.label, encoding))
    line = 1
    position = 0
    for record in _TREC_RECORD.finditer(content):
        line += content.count("\n", position, record.start())
        position = record.start()
        id = _TREC_ID.search(record[0])
        is_topic = record[1].lower() == "top"
        text = " ".join(_TOPIC_TITLE.findall(record[0])) if is_topic else extraction.trec(record[0])
        yield Document(id[1] if id else "", text, file.label, line)


def _in_table(table: TableFile, id_field: str | None, fields: list[str]) -> Iterator[Document]:
    [id_place] = table.find([id_field]) if id_field else [_id_column(table)]
    places = [id_place, *(table.find(fields) if fields else _text_columns(table, id_place))]
    log.info("%s.", table.describe(places))
    for batch in table.batches(places):
        parts = [batch.converted(column, as_id) for column in range(1, len(places))]
        for line, id, *texts in zip(batch.lines, batch.ids(0), *parts, strict=True):
            yield Document(id, extraction.without_html("\n".join(texts)), table.label, line)


def _id_column(table: TableFile) -> int:
    named = [at for at, name in enumerate(table.columns) if _ID_NAME.fullmatch(name)]
    if len(named) == 1:
        return named[0]
    if not named and len(table.columns) == 2:
        return 0
    raise table.unclear(f"does not show which column holds the ids. Call it id, or choose with --id: {table.choices}")


def _text_columns(table: TableFile, id_place: int) -> list[int]:
    others = [at for at, name in enumerate(table.columns) if name and at != id_place]
    places = others if len(others) == 1 else [at for at in others if _TEXT_NAME.fullmatch(table.columns[at])]
    if not places:
        raise table.unclear(f"does not show which column holds the text. Call it text, or use --field: {table.choices}")
    return places
