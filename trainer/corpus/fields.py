"""See whether a corpus file is a table, and which of its columns to read."""

import logging
import re
from dataclasses import replace
from typing import Any

from firth.io.archives import plain_suffix
from firth.io.files import File
from firth.tables import TableFile, as_list, is_missing, open_tables
from firth.tables.header import numbered_sets, numbers_rows
from firth.tables.json_lines import is_json
from firth.tables.layout import Hints, named_header, plain_rows
from firth.tables.opening import JSON_SUFFIXES, TEXT_SUFFIXES
from firth.tables.separators import Split, best_splits, is_punctuation
from firth.tables.values import is_number
from trainer.corpus import markup
from trainer.corpus.records import Records
from trainer.corpus.strays import stray_column
from trainer.settings import Reading

log = logging.getLogger("firth")

TABLE_SUFFIXES = (*JSON_SUFFIXES, *TEXT_SUFFIXES)
_NAME = re.compile(r"([^\W\d][\w .()-]{0,30})?")
_BARE_SEPARATOR = re.compile(r"\t|[,;|]\S|::")
_YES_OR_NO = {"0", "1", "0.0", "1.0", "true", "false", "t", "f", "yes", "no", "y", "n", "x", "?"}


def is_named_as_table(suffix: str, sample: str, options: Reading) -> bool:
    """Whether a file's extension says so. With --document alone, lines of prose may be in a .csv too."""
    if suffix not in TEXT_SUFFIXES or not options.document or options.names or options.baskets:
        return suffix in TABLE_SUFFIXES
    lines = sample.split("\n", 100)[:100]
    separator = best_splits(lines, Hints(), final=False)[0].dialect.separator
    return not separator or not is_punctuation(separator, lines)


def is_table(sample: str, options: Reading) -> bool:
    """Whether a text whose name says nothing is a table: it has the named fields, or regular rows, or baskets."""
    if options.document and not options.names:  # --document alone says that this is prose
        return options.baskets
    if options.baskets or is_json(sample):
        return True
    if options.names and all(map(str.isdecimal, options.names)):
        return True
    lines = sample.split("\n", 100)[:100]
    if not options.names and not _has_bare_separators(lines):  # this spares prose the trial splits
        return False
    split = best_splits(lines, Hints(names=options.names, spaces=bool(options.group_by)), final=False)[0]
    if options.names:
        return named_header(split.rows, options.names) is not None
    return _is_regular(split, lines, options) or (
        _is_baskets(split, lines, options) and not markup.in_text(sample, options)
    )


def records_of(file: File, options: Reading) -> list[Records]:
    """What to read from each table in a file. Where that is not clear, the error names the option that says."""
    is_text = plain_suffix(file.label) not in TABLE_SUFFIXES
    as_rows = options.baskets and not options.names
    hints: dict[str, Any] = {"encoding": options.encoding, "ragged": as_rows}
    tables = open_tables(file, options.names, spaces=bool(options.group_by) and is_text, **hints)
    if as_rows and is_text and len(tables[0].columns) == 1:
        tables = open_tables(file, spaces=True, **hints)
    return [_row_baskets(table) if as_rows else _chosen(table, options) for table in tables if table.columns]


def _has_bare_separators(lines: list[str]) -> bool:
    """Whether the first line, or many, have a tab or a separator with no space after it."""
    marked = [bool(_BARE_SEPARATOR.search(line, 0, 200)) for line in lines if line]
    return any(marked[:1]) or sum(marked) > len(marked) / 4


def _is_regular(split: Split, lines: list[str], options: Reading) -> bool:
    rows = [row.cells for row in plain_rows(split.rows)]
    regular = [cells for cells in rows if len(cells) == split.dialect.width]
    if split.regularity < 0.9 or len(regular) < 3 or sum(map(bool, regular[0])) < 2 or regular[0] in regular[1:]:
        return False
    if split.dialect.separator == "\t":  # tabs between single tokens may just be spaces
        return options.tokenizer != "whitespace" or any(" " in line for line in lines)
    header = next(lines[row.line - 1] for row in split.rows if row.cells is regular[0])
    return all(map(_NAME.fullmatch, regular[0])) and f"{split.dialect.separator} " not in header


def _is_baskets(split: Split, lines: list[str], options: Reading) -> bool:
    """Whether short cells recur between bare separators. A choice of tokenizer says that this is meant as text."""
    separator = split.dialect.separator
    if options.tokenizer or options.token_pattern or separator in ("", "\t") or is_punctuation(separator, lines):
        return False
    cells = [cell for row in split.rows for cell in row.cells]
    are_short = sum(0 < len(cell.split()) <= 5 and len(cell) < 60 for cell in cells) > len(cells) * 0.9
    return split.share(2) >= 0.5 and split.cells_recur and are_short


def _chosen(table: TableFile, options: Reading) -> Records:
    places = table.find(options.names)
    keys = places[len(options.field) :]
    records = Records(table, places[: len(options.field)] or _lone_field(table, keys, options), keys)
    return _with_separator(records) if options.baskets and not keys else records


def _lone_field(table: TableFile, keys: list[int], options: Reading) -> list[int]:
    """The one column that is left. An index without a name, and a column that is always empty, do not count."""
    others = [at for at, name in enumerate(table.columns) if name and at not in keys and not table.is_index(at)]
    sample = table.sample() if table.separator or not table.has_header else []
    filled = {at for row in sample for at, cell in enumerate(row.cells) if not is_missing(cell)}
    if not table.has_header:
        others = [at for at in others if at in filled] or others[:1]
    if len(others) == 1 and max(filled, default=0) < len(table.columns):
        return others
    baskets = "" if keys else ". If each row is a basket of items, say --baskets"
    raise table.unclear(f"is structured. Choose what to read with --field: {table.choices}{baskets}")


def _row_baskets(table: TableFile) -> Records:
    """Every cell is an item, unless the header numbers the items and so sets other columns apart."""
    index = set(filter(table.is_index, range(len(table.columns))))
    rows = [[cell for at, cell in enumerate(row.cells) if at not in index] for row in table.sample()]
    rows = [[cell for cell in row if not is_missing(cell)] for row in rows]
    cells = [cell for row in rows for cell in row]
    filled = [at for at, name in enumerate(table.columns) if name and at not in index]
    if len(filled) == 1 and all(len(row) < 2 for row in rows):
        return _with_separator(Records(table, filled))
    if any(isinstance(cell, list) for cell in cells) or (cells and all(any(map(_is_list, row)) for row in rows)):
        raise table.unclear(f"has lists beside other columns. Choose the baskets with --field: {table.choices}")
    if _is_one_hot(table, rows):
        raise table.unclear("has a column for each item. Write each basket as a row of its items instead")
    return Records(table, _item_columns(table, rows), whole_rows=table.spells_lists)


def _is_one_hot(table: TableFile, rows: list[list[Any]]) -> bool:
    """Whether most cells say yes or no. With no sure header it takes a row that repeats one, as no basket would."""
    rows = rows if table.has_header else rows[1:]
    marks = [[cell for cell in row if str(cell).lower() in _YES_OR_NO] for row in rows]
    repeats = any(len(set(row)) < len(row) for row in marks)
    return sum(map(len, marks)) > sum(map(len, rows)) * 0.6 and (table.has_header or repeats)


def _item_columns(table: TableFile, rows: list[list[Any]]) -> list[int]:
    numbered = max(numbered_sets(table.columns), key=len, default=[]) if table.has_header else []
    if numbered:
        return numbered
    places = [at for at in range(len(table.columns)) if not table.is_index(at)]
    if not table.has_header and _are_numbered(rows):
        places = places[1:]
    stray = stray_column(table, places)
    if stray is not None:
        raise table.unclear(
            f"does not seem to hold items in column {table.name(stray)}. Delete it, or number the columns of items in "
            "a header such as order,item1,item2,remarks. If a row is one item, use --group-by instead"
        )
    if table.has_header:
        log.warning("%s: each row's cells are its items. If a row is one item, use --group-by instead.", table.label)
    return places


def _are_numbered(rows: list[list[Any]]) -> bool:
    """Whether the rows start with 0, 1, 2 or with 1, 2, 3, and hold no other number."""
    firsts = [str(row[0]) for row in rows if row]
    return numbers_rows(firsts) and not any(is_number(cell) for row in rows for cell in row[1:])


def _is_list(cell: Any) -> bool:
    try:
        return isinstance(cell, str) and as_list(cell) is not None
    except ValueError:
        return True


def _with_separator(records: Records) -> Records:
    """A basket of one cell is that cell's items, if most cells list some. Spaces separate only ids."""
    batch = next(records.table.batches(records.fields), None)
    if len(records.fields) > 1 or not batch:
        return records
    texts = [cell for cell in batch.with_lists(0)[:1000] if isinstance(cell, str) and cell]
    separator = max("\t|;,", key=lambda mark: sum(mark in text for text in texts))
    if 2 * sum(separator in text for text in texts) >= max(len(texts), 1):
        return replace(records, separator=separator)
    are_ids = all(re.search(r"\d", piece) for text in texts for piece in text.split())
    return replace(records, separator=" ") if are_ids and any(" " in text for text in texts) else records
