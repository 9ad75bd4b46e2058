"""CSV and TSV as spreadsheets and databases save them: any usual separator, and a header below any title."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from firth.errors import BadFile
from firth.files import File, decode, line_blocks, plain_suffix
from trainer.reading.records import LONGEST_RECORD, Row, as_array, match, place, wanted
from trainer.settings import Reading

SEPARATORS = ",\t;|"
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))


def parse(lines: Iterable[str], separator: str, quoted: bool = True, strict: bool = False) -> Iterator[list[str]]:
    """Each row's cells without their padding."""
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    for row in csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=strict):
        yield [cell.strip() for cell in row]


def width(row: list[str]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def is_quoted(lines: list[str], separator: str) -> bool:
    """Tab-separated files often have no quoting, and then a quotation mark is just text."""
    if separator != "\t":
        return True
    try:
        list(parse(lines, separator, strict=True))
    except csv.Error as error:
        # The lines may end inside a cell. That is no fault if other cells are properly quoted.
        return "end of data" in str(error) and any(re.search(r'(^|\t)"[^"]*"(\t|$)', line) for line in lines)
    return True


@dataclass(frozen=True)
class _Header:
    separator: str
    row: int
    names: list[str]


def _named_header(lines: list[str], names: list[str], separators: str) -> _Header | None:
    """The widest early row that holds every name."""
    found = [
        _Header(separator, at, row[: width(row)])
        for separator in separators
        for at, row in enumerate(islice(parse(lines, separator, is_quoted(lines, separator)), 50))
        if all(match(name, row) for name in names)
    ]
    return max(found, key=lambda header: len(header.names), default=None)


def _likely_header(lines: list[str], separators: str) -> tuple[_Header, float]:
    """The first row of the commonest width, by the separator that gives most rows that width; and their share."""
    found = []
    for separator in separators:
        rows = list(islice(parse(lines, separator, is_quoted(lines, separator)), 50))
        if widths := Counter(len(row) for row in rows if any(row)):
            [(usual, count)] = widths.most_common(1)
            at = next(at for at, row in enumerate(rows) if len(row) == usual and any(row))
            share = count / widths.total() if usual > 1 else 0.5
            found.append((_Header(separator, at, rows[at][: width(rows[at])]), share))
    return max(found, key=lambda pair: pair[1], default=(_Header(",", 0, []), 0))


def is_table(sample: str, options: Reading) -> bool:
    """Whether a file without a telling extension has the named fields, or else a header over regular rows."""
    lines = sample.split("\n")[:100]
    if options.field:
        return all(map(str.isdecimal, options.field)) or bool(_named_header(lines, options.field, SEPARATORS))
    header, share = _likely_header(lines, SEPARATORS)
    rows = [line for line in lines[header.row + 1 :] if line]
    if share < 0.9 or len(rows) < 2 or len(header.names) < 2 or lines[header.row] in rows:
        return False
    if header.separator == "\t":  # tabs between single tokens may just be spaces
        return options.tokenizer != "whitespace" or " " in sample
    labels = all(re.fullmatch(r"([^\W\d][\w .()-]{0,30})?", name) for name in header.names)
    return labels and f"{header.separator} " not in lines[header.row]


def rows(file: File, options: Reading) -> Iterator[Row]:
    """The wanted cells of each row. Numbers that are not names choose columns in a table without a header."""
    blocks = line_blocks(decode(file.chunks(), file.label, options.encoding), file.label, LONGEST_RECORD)
    lines = (line + "\n" for _, block in blocks for line in block)
    head = list(islice(lines, 200))
    if not any(map(str.strip, head)):
        return
    header, places = _layout(head, file.label, options)
    read = 0

    def counted() -> Iterator[str]:
        nonlocal read
        for read, line in enumerate(chain(head, lines), 1):  # noqa: B007
            yield line

    table = parse(counted(), header.separator, is_quoted(head, header.separator), strict=True)
    columns, needed, line = len(header.names), max(places) + 1, 1
    try:
        for at, row in enumerate(table):
            if at > header.row and any(row) and row[:columns] != header.names:
                if columns == 1:
                    row = [f"{header.separator} ".join(row[: width(row)])]
                elif len(row) != columns and (len(row) < needed or width(row) > columns):
                    raise csv.Error(f"{width(row)} cells under {columns} columns")
                yield line, [as_array(row[column]) for column in places]
            line = read + 1
    except csv.Error as error:
        raise BadFile(f"{file.label}, line {line:,}: {error}. Check the row's quotes and separators.") from None


def _layout(head: list[str], label: str, options: Reading) -> tuple[_Header, list[int]]:
    separators = SEPARATORS if plain_suffix(label) == ".csv" else "\t" + SEPARATORS
    likely, _ = _likely_header(head, separators)
    names = wanted(options, likely.names, label)
    if all(map(str.isdecimal, names)):
        numbers = [str(number) for number in range(1, len(likely.names) + 1)]
        header = _Header(likely.separator, likely.row - 1, numbers)
    else:
        header = _named_header(head, names, separators) or likely
    return header, [place(name, header.names, label) for name in names]
