"""`TableFile`: what every kind of table offers, and the rows and batches that it gives."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from firth.errors import BadFile, listed
from firth.io.files import File
from firth.tables.values import as_id, as_list, plain_ids

LONGEST_RECORD = 1 << 26
SAMPLE_ROWS = 100
_PANDAS_INDEX = re.compile(r"__index_level_\d+__|Unnamed: 0(\.\d+)?")


class Row(NamedTuple):
    """A row's cells, and the line on which it starts."""

    line: int
    cells: list[Any]
    fault: str = ""
    """Why the line could not be split. A table raises this rather than give the row."""


def places_of(name: str, columns: Sequence[str]) -> list[int]:
    """The places of a column, by its exact name or else whatever its case, spaces and underscores."""
    exact = [at for at, column in enumerate(columns) if column == name]
    return exact or [at for at, column in enumerate(columns) if _loose(column) == _loose(name)]


def _loose(name: str) -> str:
    return "".join(name.removeprefix("# ").lower().split()).replace("_", "")


def numbered_columns(width: int) -> list[str]:
    """What the columns are called where there is no header."""
    return [str(number) for number in range(1, width + 1)]


@dataclass(frozen=True, kw_only=True)
class TableFile(ABC):
    """A table whose layout is known. It holds no open file, so it can be read again, or on another machine."""

    unit: ClassVar[str] = "line"
    typed: ClassVar[bool] = True
    """Whether numbers, lists and gaps have types of their own. If not, every cell is a string."""
    spells_lists: ClassVar[bool] = False
    """Whether the format has no lists, so that they are written out in its cells."""

    file: File
    columns: list[str]
    """The names, of which some may be empty; or "1", "2" and so on."""
    has_header: bool
    trims: bool = True
    """Whether the strings of a typed table lose their padding, as a text table's cells do."""

    @property
    def label(self) -> str:
        """The table's name in messages."""
        return self.file.label

    @property
    def titles(self) -> list[Row]:
        """The rows above the data that were left out."""
        return []

    @property
    def separator(self) -> str:
        """What stands between the cells of a text table."""
        return ""

    @property
    @abstractmethod
    def layout(self) -> str:
        """How the file is read, in words."""

    @abstractmethod
    def batches(self, places: Sequence[int]) -> Iterator["Batch"]:
        """The columns at these places, some thousands of rows at a time. A missing cell is None or ""."""

    def rows(self) -> Iterator[Row]:
        """Whole rows, which is slower. In a text table they may be of any length."""
        for batch in self.batches(range(len(self.columns))):
            yield from map(Row, batch.lines, map(list, zip(*batch.columns, strict=True)))

    def sample(self, count: int = SAMPLE_ROWS) -> list[Row]:
        """The first rows."""
        return list(islice(self.rows(), count))

    def find(self, names: Sequence[str]) -> list[int]:
        """The places of columns, given by name or by number from 1. If all are numbers, none is taken for a name."""
        numbers = numbered_columns(len(self.columns))
        if set(names) <= set(numbers):
            return [numbers.index(name) for name in names]
        return [self._place(name, numbers) for name in names]

    def _place(self, name: str, numbers: list[str]) -> int:
        found = places_of(name, self.columns) or places_of(name, numbers)
        if len(found) > 1:
            choices = " or ".join(numbers[at] for at in found)
            raise BadFile(f"{self.label} has more than one field {name!r}. Give its number: {choices}.")
        if not found:
            raise BadFile(f"{self.label} has no field {name!r}. It has: {self.choices}.{self._preview()}")
        return found[0]

    @property
    def choices(self) -> str:
        """The columns, for a message."""
        return listed([self.name(at) for at in range(len(self.columns))], 30) or "none"

    def name(self, place: int) -> str:
        """A column's name, or else its number."""
        return "".join(self.columns[place : place + 1])[:60] or str(place + 1)

    def is_index(self, place: int) -> bool:
        """Whether a column is a data frame's index, which had no name of its own."""
        name = self.columns[place]
        return bool(_PANDAS_INDEX.fullmatch(name)) or (place == 0 and not name)

    def describe(self, places: Sequence[int] = ()) -> str:
        """The reading that was taken, for the log."""
        names = listed([self.name(at) for at in places], 6)
        return f"{self.label}: {self.layout}" + (f"; column{'s' * (len(places) > 1)} {names}" if places else "")

    def fail(self, line: int, cause: str) -> BadFile:
        """The error for a bad row."""
        return BadFile(f"{self.label}, {self.unit} {line:,}: {cause}.")

    def unclear(self, question: str) -> BadFile:
        """The error for a table that can be read in two ways. The question names the option that settles it."""
        return BadFile(f"{self.label} {question}.{self._preview()}")

    def _preview(self) -> str:
        try:
            rows = [row.cells for row in self.sample(3)]
        except BadFile:
            rows = []
        shown = [self.columns, *rows] if self.has_header else rows
        lines = [" | ".join(" ".join(str(cell)[:40].split()) for cell in cells[:12]) for cells in shown]
        return f" Read as {self.layout}, it starts: {' '.join(f'[{line}]' for line in lines)}" if lines else ""


@dataclass(frozen=True)
class Batch:
    """Some rows of a table, as columns."""

    table: TableFile
    lines: Sequence[int]
    columns: list[list[Any]]
    """In the order in which they were asked for."""

    def ids(self, column: int) -> list[str]:
        """A column as exact ids: 5012.0 is "5012", and a missing one is ""."""
        values = self.columns[column]
        if self.table.typed:
            kinds = set(map(type, values))
            return list(map(str, values)) if kinds <= {str, int} else self.converted(column, as_id)
        try:
            return plain_ids(values)
        except ValueError:
            return self.converted(column, lambda cell: plain_ids([cell])[0])  # this finds the line

    def with_lists(self, column: int) -> list[Any]:
        """A column in which a cell that spells a list, such as [101 102], has become one."""
        values = self.columns[column]
        if not self.table.spells_lists or not _may_hold_lists(values):
            return values
        return self.converted(column, _list_or_cell)

    def converted(self, column: int, convert: Callable[[Any], Any]) -> list[Any]:
        """A function of each cell in a column. Its ValueError is reported with the line."""
        results: list[Any] = []
        try:
            for value in self.columns[column]:
                results.append(convert(value))
        except ValueError as error:
            raise self.table.fail(self.lines[len(results)], str(error)) from None
        return results


def _may_hold_lists(values: list[Any]) -> bool:
    try:
        text = "\n".join(["", *values])
    except TypeError:
        return True
    return any(mark in text and f"\n{mark}" in text for mark in "[{(")


def _list_or_cell(cell: Any) -> Any:
    found = as_list(cell) if isinstance(cell, str) else None
    return cell if found is None else found
