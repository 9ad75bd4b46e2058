"""`Sheet`: an evaluation file's rows as text, and what can be told about its columns."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any

from firth.errors import BadFile
from firth.io.locations import Location
from firth.tables import Row, TableFile, as_number, is_missing, open_table
from firth.tables.grid import filled_width
from firth.tables.header import is_header, series
from firth.tables.layout import is_remark
from firth.tables.table import SAMPLE_ROWS, places_of
from firth.tables.values import is_number

log = logging.getLogger("firth")

_MOST_JUDGED = 2000
_COMMENT = re.compile(r"#(\s|#|$)")


@dataclass(frozen=True)
class Sheet:
    """A whole file, without its comments."""

    table: TableFile
    rows: list[Row]
    sections: list[tuple[int, str]]
    """The line and the name of each `: section`."""
    flag: str
    """The option that picks its columns."""

    @classmethod
    def read(cls, path: Location, encoding: str, names: Sequence[str], least: int, flag: str) -> "Sheet":
        """A file whose rows should have `least` cells. A row with the `names` is its header."""
        table = open_table(path, names, encoding=encoding, least=least, spaces=True)
        rows = [_as_text(row) for row in table.rows()]
        rows = [row for row in rows if row.cells and not _COMMENT.match(row.cells[0])]
        if not table.has_header and _shows_header(rows) and names != rows[0].cells:
            return cls.read(path, encoding, rows[0].cells, least, flag)
        marks = [row for row in [*table.titles, *rows] if row.cells[0].startswith(":") and is_remark(row.cells)]
        sections = [(row.line, " ".join(row.cells).removeprefix(":").strip()) for row in marks]
        return cls(table, [row for row in rows if not is_remark(row.cells)], sections, flag)

    @cached_property
    def columns(self) -> dict[int, list[str]]:
        """The cells of each column that has any, by its place."""
        columns = list(zip_longest(*(row.cells for row in self.rows), fillvalue=""))[: len(self.table.columns)]
        return {at: list(filter(None, column)) for at, column in enumerate(columns) if any(column)}

    @cached_property
    def numeric(self) -> list[int]:
        """The columns of numbers."""
        return [at for at, cells in self.columns.items() if sum(map(is_number, cells[:200])) >= len(cells[:200]) / 2]

    @property
    def textual(self) -> list[int]:
        """The other columns."""
        return [at for at in self.columns if at not in self.numeric]

    def is_index(self, place: int) -> bool:
        """Whether a column only numbers the rows."""
        numbers = [as_number(cell) for cell in self.columns[place]]
        counts_up = all(a is not None and b == a + 1 for a, b in pairwise(numbers))
        return (counts_up and numbers[0] in (0, 1) and len(numbers) > 1) or self.table.is_index(place)

    def variety(self, place: int) -> int:
        """The number of different cells in a column."""
        return len(set(self.columns[place]))

    def named(self, name: str) -> list[int]:
        """The columns that the header calls so."""
        return places_of(name, self.table.columns) if self.table.has_header else []

    def numbered(self, count: int) -> list[list[int]]:
        """Each set of so many columns that are named as word1 and word2 are."""
        return [places for places in series(self.table.columns) if len(places) == count]

    def cells(
        self, places: Sequence[int], expected: str, *, ragged: bool = False, needed: int | None = None
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row's line, and its cells at these places. Those past the `needed` may be empty. Logs the reading."""
        for line, cells, _ in self.rows:
            is_too_long = len(cells) > max(len(self.table.columns), len(places)) and not ragged
            picked = [cells[at] if at < len(cells) else "" for at in places]
            if is_too_long or not all(picked[:needed]):
                raise self.table.fail(line, f"expected {expected}, not {' | '.join(cells)[:60]!r}")
            yield line, picked
        log.info("%s; %s rows.", self.table.describe(places), f"{len(self.rows):,}")

    def unclear(self, wanted: str, example: Sequence[int]) -> BadFile:
        """The error for columns that cannot be told apart."""
        names = ",".join(self.table.name(at) for at in example)
        return self.table.unclear(f"does not show which columns hold {wanted}. Say so, as in {self.flag} {names!r}")


def _shows_header(rows: list[Row]) -> bool:
    """Whether more rows show a header that the first did not, as where labels are many, or sorted."""
    if len(rows) <= SAMPLE_ROWS or is_remark(rows[0].cells):
        return False
    spread = rows[1:SAMPLE_ROWS] + rows[SAMPLE_ROWS :: len(rows) // _MOST_JUDGED + 1]
    return is_header(rows[0].cells, [row.cells for row in spread])


def _as_text(row: Row) -> Row:
    cells = list(map(_text, row.cells))
    return Row(row.line, cells[: filled_width(cells)])


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    return "" if is_missing(cell) else str(cell).removesuffix(".0")
