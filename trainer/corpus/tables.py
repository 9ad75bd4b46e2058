"""CSV and TSV as spreadsheets and databases save them: any usual separator, and a header below any title."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from firth.errors import BadFile
from firth.io.archives import plain_suffix
from firth.io.decoding import decode, line_blocks
from firth.io.files import File
from trainer.corpus.records import LONGEST_RECORD, Row, as_array, match, place, wanted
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
        if "end of data" not in str(error):  # the lines may just end inside a cell
            return False
    return bool(re.search(r'(^|\t) *"([^"]|"")*+"(\t|$)', "\n".join(lines), re.MULTILINE))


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
            found.append((_Header(separator, at, rows[at]), share))
    return max(found, key=lambda pair: pair[1], default=(_Header(",", 0, []), 0))


def is_table(sample: str, options: Reading) -> bool:
    """Whether a file without a telling extension has the named fields, or else a header over regular rows."""
    lines = sample.split("\n")[:100]
    if options.field:
        return all(map(str.isdecimal, options.field)) or bool(_named_header(lines, options.field, SEPARATORS))
    header, share = _likely_header(lines, SEPARATORS)
    rows = [line for line in lines[header.row + 1 :] if line]
    if share < 0.9 or len(rows) < 2 or sum(map(bool, header.names)) < 2 or lines[header.row] in rows:
        return False
    if header.separator == "\t":  # tabs between single tokens may just be spaces
        return options.tokenizer != "whitespace" or " " in sample
    labels = all(re.fullmatch(r"([^\W\d][\w .()-]{0,30})?", name) for name in header.names)
    return labels and f"{header.separator} " not in lines[header.row]


def rows(file: File, options: Reading) -> Iterator[Row]:
    """The wanted cells of each row. Small numbers choose columns in a table that has no header."""
    blocks = line_blocks(decode(file.chunks(), file.label, options.encoding), file.label, LONGEST_RECORD)
    lines = (line + "\n" for _, block in blocks for line in block)
    head = list(islice(lines, 200))
    if not any(map(str.strip, head)):
        return
    header, places = _layout(head, file.label, options)
    table = numbered(enumerate(chain(head, lines), 1), header.separator, is_quoted(head, header.separator), file.label)
    columns, needed = len(header.names), max(places) + 1
    for line, row in islice(table, header.row + 1, None):
        if not any(row) or (row[:columns] == header.names and not row[0].isdecimal()):  # joined files repeat it
            continue
        if columns == 1:
            row = [f"{header.separator} ".join(row[: width(row)])]
        elif len(row) != columns and (len(row) < needed or width(row) > columns):
            raise _bad_row(file.label, line, f"{width(row)} cells under {columns} columns")
        yield line, [as_array(row[column]) for column in places]


def numbered(
    lines: Iterable[tuple[int, str]], separator: str, quoted: bool, label: str
) -> Iterator[tuple[int, list[str]]]:
    """Each row of numbered lines, with the number of the line on which it starts."""
    numbers: list[int] = []

    def noted() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield line

    try:
        for row in parse(noted(), separator, quoted, strict=True):
            yield numbers[0], row
            numbers.clear()
    except csv.Error as error:
        raise _bad_row(label, numbers[0], str(error)) from None


def _bad_row(label: str, line: int, cause: str) -> BadFile:
    return BadFile(f"{label}, line {line:,}: {cause}. Check the row's quotes and separators.")


def _layout(head: list[str], label: str, options: Reading) -> tuple[_Header, list[int]]:
    separators = SEPARATORS if plain_suffix(label) == ".csv" else "\t,;|"
    likely, _ = _likely_header(head, separators)
    names = wanted(options, likely.names, label)
    numbers = [str(number) for number in range(1, len(likely.names) + 1)]
    if options.field and {*names} <= {*numbers}:
        header = _Header(likely.separator, likely.row - 1, numbers)
    else:
        header = _named_header(head, names, separators) or likely
    return header, [place(name, header.names, label) for name in names]
