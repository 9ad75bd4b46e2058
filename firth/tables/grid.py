"""What text tables and spreadsheets share: rows of cells, under titles and perhaps a header."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from firth.tables.layout import Layout, is_frame
from firth.tables.table import Batch, Row, TableFile

BATCH_ROWS = 1 << 12


def filled_width(cells: Sequence[Any]) -> int:
    """The number of cells, not counting empty ones at the end."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1] != ""), 0)


@dataclass(frozen=True, kw_only=True)
class Grid(TableFile):
    """A table whose layout had to be found from its first rows."""

    spells_lists: ClassVar[bool] = True

    shape: Layout

    @property
    def titles(self) -> list[Row]:
        return self.shape.above

    @abstractmethod
    def _all_rows(self) -> Iterator[Row]:
        """Every row of the file, from its top."""

    def rows(self) -> Iterator[Row]:
        return self._data(self._all_rows())

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        rows = self.rows()
        while some := list(islice(rows, BATCH_ROWS)):
            yield self._batch(some, places)

    def _data(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Without titles, empty rows, code fences, rulers, footers, and the header, which joined files repeat."""
        header = self.columns if self.has_header else None
        for row in rows:
            if row.line < self.shape.start or (self.shape.is_ruled and is_frame(row.cells)):
                continue
            if row.fault:
                raise self._bad_row(row, row.fault)
            if row.cells.count("") < len(row.cells) and row.cells not in (header, ["```"]):
                yield row

    def _batch(self, rows: Sequence[Row], places: Sequence[int]) -> Batch:
        width = len(self.columns)
        needed = max(places, default=0) + 1
        for row in rows:
            if len(row.cells) != width and (len(row.cells) < needed or filled_width(row.cells) > width):
                raise self._bad_row(row, f"{filled_width(row.cells)} cells under {width} columns")
        return Batch(self, [row.line for row in rows], [[row.cells[at] for row in rows] for at in places])

    def _bad_row(self, row: Row, cause: str) -> Exception:
        return self.fail(row.line, f"{cause}. Check the row's quotes and separators")
