"""`FieldReader`: the columns of tables that are to be kept, as typed fields."""

import logging
import math
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import regex

from firth.errors import BadFile
from firth.search.fields import Fields
from firth.search.fields.kinds import is_date
from firth.tables import Batch, TableFile, as_list, as_number
from firth.tables.header import is_filled
from firth.tables.values import GAPS, is_number, plain_ids

log = logging.getLogger("firth")

TEXT = "text"
"""The one field of a document that is not a table's row."""
_TEXT_GAPS = GAPS - {"NA", "None", "nan", "null"} | {""}
"""Among text, those four may be meant: NA is Namibia."""
_TRUTHS = {"true": True, "false": False}
_CODE_NAME = re.compile(
    r"(^|_)(id|sku|zip|plz|ean|upc|gtin|isbn|issn|(tele)?phone|tel|fax|version)s?(_?(number|no|nr|\d+))?$|codes?$"
)
_CODE = re.compile(r"0\d+|\+\d[\d ]{6,}")
"""A leading zero, or the plus of a telephone number."""
_WHOLE = re.compile(r"\d+(\.0+)?|\d(\.\d+)?[eE]\+\d\d")
"""A whole number as pandas, R and spreadsheets write it."""
_CURRENCY = regex.compile(r"(?<=^[-+−]?)\p{Sc}\s?|\s?\p{Sc}$")
Reading = dict[str, Any]
"""What the cells of a column mean. One that is not listed is its own text."""


class _Cells(NamedTuple):
    """A batch's part of a column."""

    table: TableFile | None
    lines: Sequence[int]
    cells: list[Any]
    are_spelt: bool = False
    """Whether strings may stand for numbers, gaps and lists, as in CSV and spreadsheets."""


class FieldReader:
    """Gathers rows from any number of tables. A column's kind is decided at the end, from all its cells.

    reader = FieldReader(["title", "price"])
    for batch in table.batches([id_place, *table.find(reader.names)]):
        reader.add(batch)
    fields = reader.fields()
    """

    def __init__(self, names: Sequence[str], exact: Collection[str] = ()) -> None:
        """The columns in `exact` hold ids, which are text whatever they look like."""
        self._exact = exact
        self.names = list(dict.fromkeys(names))
        self._parts: list[list[_Cells]] = [[] for _ in self.names]

    def add(self, batch: Batch) -> None:
        """Add the rows of a batch whose last columns are those of `names`."""
        first = len(batch.columns) - len(self.names)
        for at, (name, parts) in enumerate(zip(self.names, self._parts, strict=True), first):
            if name in self._exact:
                parts.append(_Cells(None, (), batch.ids(at)))
            else:
                parts.append(_Cells(batch.table, batch.lines, batch.columns[at], batch.table.spells_lists))

    def add_texts(self, texts: list[str]) -> None:
        """Add rows that are not from a table. Their only field is `text`."""
        for name, parts in zip(self.names, self._parts, strict=True):
            parts.append(_Cells(None, (), [text.strip() if name == TEXT else None for text in texts]))

    def fields(self) -> Fields | None:
        """A row of fields for each row that was added; None if there are no names."""
        if not self.names:
            return None
        columns = [_Column(name, parts) for name, parts in zip(self.names, self._parts, strict=True)]
        proven = {column.marks[0] for column in columns if len(column.marks) == 1}
        fields = Fields.of({column.name: column.values(proven) for column in columns})
        log.info("Fields: %s.", ", ".join(f"{name} ({kind})" for name, kind in fields.kinds.items()))
        return fields


class _Column:
    """A column's cells. `marks` are the decimal marks under which all that are spelt out are numbers."""

    def __init__(self, name: str, parts: list[_Cells]) -> None:
        self.name = name
        if _mixes_text_and_values(parts):
            parts = [part._replace(are_spelt=part.table is not None) for part in parts]
        self._parts = parts
        spelt = dict.fromkeys(chain.from_iterable(part.cells for part in parts if part.are_spelt))
        self._gaps = {cell for cell in spelt if isinstance(cell, str) and not is_filled(cell)}
        self._filled = [cell for cell in spelt if isinstance(cell, str) and cell not in self._gaps]
        self._is_code = _is_code_name(name) or any(map(_CODE.fullmatch, self._filled))
        self._numbers = {} if self._is_code else _numbers(self._filled)
        self.marks = list(self._numbers)

    def values(self, proven_marks: set[str]) -> Iterator[Any]:
        """Each row's value. `proven_marks` are those that the table's other columns must have."""
        reading = self._reading(proven_marks)
        meanings = dict.fromkeys(_TEXT_GAPS) if reading is None else reading | dict.fromkeys(self._gaps)
        for part in self._parts:
            if part.are_spelt:
                yield from map(meanings.get, part.cells, part.cells)
            else:
                yield from (None if cell == "" else cell for cell in part.cells)

    def _reading(self, proven_marks: set[str]) -> Reading | None:
        """None for plain text."""
        if self._numbers:
            return self._numbers[self._mark(proven_marks)]
        if self._is_code and all(map(_WHOLE.fullmatch, self._filled)):
            return self._each(lambda cell: plain_ids([cell])[0])
        for read in (lambda cell: _TRUTHS.get(cell.lower()), lambda cell: cell if is_date(cell) else None, as_list):
            reading = self._each(read)
            if reading is not None:
                return reading
        self._note_strays()
        return None

    def _each(self, read: Callable[[str], Any]) -> Reading | None:
        """What `read` makes of each filled cell, if it knows them all."""
        reading = {}
        for cell in self._filled:
            try:
                reading[cell] = read(cell)
            except ValueError as error:
                raise self._fail(cell, str(error)) from None
            if reading[cell] is None:
                return None
        return reading

    def _mark(self, proven_marks: set[str]) -> str:
        """Where 1,234 or 1.234 can be read in two ways, the other columns decide, or else the separator."""
        if len(self.marks) == 1:
            return self.marks[0]
        unclear = next((x for x in self._filled if self._numbers["."][x] != self._numbers[","][x]), None)
        if unclear is None:
            return "."
        if len(proven_marks) == 1:
            return next(iter(proven_marks))
        separator = self._place(unclear)[0].separator
        if separator == "," or (separator != ";" and not any("," in cell for cell in self._filled)):
            return "."
        both = " or ".join(str(numbers[unclear]) for numbers in self._numbers.values())
        remedy = "Save the column without thousands separators, and with other than three decimals"
        raise self._fail(unclear, f"{unclear} under {self.name!r} may be {both}. {remedy}")

    def _note_strays(self) -> None:
        """Say why a column that is mostly numbers is text."""
        sample = self._filled[:1000]
        if not self._is_code and 2 * sum(map(_is_amount, sample)) > len(sample):
            stray = next((cell for cell in self._filled if not _is_amount(cell)), None)
            cause = self._fail(stray, f"{stray[:40]!r} is no number") if stray else "Its signs or decimal marks differ."
            log.warning("The field %r is kept as text, which has no ranges. %s", self.name, cause)

    def _place(self, cell: str) -> tuple[TableFile, int]:
        part = next(part for part in self._parts if part.are_spelt and cell in part.cells)
        assert part.table
        return part.table, part.lines[part.cells.index(cell)]

    def _fail(self, cell: str, cause: str) -> BadFile:
        table, line = self._place(cell)
        return table.fail(line, cause)


def _mixes_text_and_values(parts: list[_Cells]) -> bool:
    """As JSON does that has "n/a" or "4.50" among its numbers."""
    types = set(map(type, chain.from_iterable(part.cells for part in parts))) - {type(None)}
    return {str} < types <= {str, int, float, bool}


def _is_code_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name)
    return bool(_CODE_NAME.search(words.lower().strip("_")))


def _is_amount(cell: str) -> bool:
    return is_number(_CURRENCY.sub("", cell, count=1))


def _numbers(cells: list[str]) -> dict[str, Reading]:
    """The cells as numbers, under each decimal mark that fits them all. They may share one currency sign."""
    if not all(map(_is_amount, cells[:100])):
        return {}
    signs = set(regex.findall(r"\p{Sc}", "".join(cells)))
    bare = [_CURRENCY.sub("", cell, count=1) for cell in cells] if len(signs) == 1 else cells
    readings = {mark: _leading_numbers(bare, mark) for mark in ".,"}
    return {mark: dict(zip(cells, each, strict=True)) for mark, each in readings.items() if len(each) == len(cells)}


def _leading_numbers(cells: list[str], mark: str) -> list[int | float]:
    """Up to the first cell that is none."""
    numbers: list[int | float] = []
    for cell in cells:
        number = int(cell) if cell.isdecimal() and len(cell) < 4000 else as_number(cell, mark)
        if number is None or abs(number) == math.inf:
            break
        numbers.append(number)
    return numbers
