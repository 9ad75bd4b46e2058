"""Open a file as whichever kind of table it is."""

import logging
from collections.abc import Sequence
from typing import Any

from firth.errors import BadFile, listed
from firth.io.archives import plain_suffix
from firth.io.decoding import check_encoding, decode
from firth.io.files import File
from firth.io.locations import Location
from firth.tables import excel
from firth.tables.delimited import SUFFIXES, Delimited
from firth.tables.json_lines import is_json, open_json
from firth.tables.layout import Hints
from firth.tables.parquet import Parquet
from firth.tables.table import TableFile, places_of

log = logging.getLogger("firth")

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TEXT_SUFFIXES = tuple(SUFFIXES)


def open_table(source: File | Location, names: Sequence[str] = (), **options: Any) -> TableFile:
    """The table in a file. The arguments are those of `open_tables`."""
    table, *others = open_tables(source, names, **options)
    if others:
        labels = listed([each.label.removeprefix(f"{each.file.label}, ") for each in (table, *others)])
        raise BadFile(f"{table.file.label} has several tables: {labels}. Save the one that you mean on its own.")
    return table


def open_tables(
    source: File | Location, names: Sequence[str] = (), *, encoding: str = "utf-8", errors: str = "strict", **hints: Any
) -> list[TableFile]:
    """The table in a file, compressed or not; or in a workbook, each sheet that has the named columns.

    `names` are the columns that will be asked for, if they are known. They show which row is the
    header; but only `TableFile.find` insists on them. Further hints are the fields of `layout.Hints`.
    """
    file = source if isinstance(source, File) else File.at(source)
    encoding = check_encoding(encoding)
    known = Hints(names=names, **hints)
    head = file.head()
    suffix = plain_suffix(file.label)
    if is_binary_table(file, head):
        return [Parquet.open(file)] if head.startswith(b"PAR1") else _data_sheets(file, known)
    start = "".join(decode([head], file.label, encoding, "replace"))
    if suffix in JSON_SUFFIXES or (suffix not in TEXT_SUFFIXES and is_json(start)):
        return [open_json(file, start, names, encoding)]
    return [Delimited.open(file, known, encoding, errors)]


def is_binary_table(file: File, head: bytes) -> bool:
    """Whether a file with these first bytes is Parquet or a workbook."""
    suffix = plain_suffix(file.label)
    if head.startswith(b"PAR1"):
        return b"\0" in head or suffix == ".parquet"
    return suffix in excel.SUFFIXES or (not suffix and head.startswith(b"PK\x03\x04") and b"xl/workbook" in head)


def _data_sheets(file: File, hints: Hints) -> list[TableFile]:
    """The sheets with the names; or failing that, those with more than a column of notes."""
    sheets = excel.open_sheets(file, hints)
    if not sheets:
        raise BadFile(f"{file.label} holds no table.")
    headed = [sheet for sheet in sheets if sheet.has_header and hints.names]
    named = [sheet for sheet in headed if all(places_of(name, sheet.columns) for name in hints.names)]
    chosen = named or [sheet for sheet in sheets if len(sheet.columns) >= hints.least] or sheets
    if len(chosen) < len(sheets):
        others = listed([repr(sheet.sheet) for sheet in sheets if sheet not in chosen])
        log.info("%s: leaving out the sheets %s.", file.label, others)
    return list(chosen)
