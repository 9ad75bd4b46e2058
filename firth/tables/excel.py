"""Excel workbooks, through calamine. Each sheet is a table."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

from firth.errors import BadFile
from firth.io.archives import check_expansion, expansion_limit
from firth.io.files import File
from firth.lazy import import_extra
from firth.tables.grid import Grid, filled_width
from firth.tables.layout import Hints, find_layout
from firth.tables.table import SAMPLE_ROWS, Row

SUFFIXES = (".xlsx", ".xlsm")


@dataclass(frozen=True, kw_only=True)
class Sheet(Grid):
    """One sheet. A formula gives the value that was saved with it, and an error gives an empty cell.

    A cell that is merged over several rows stands in each of them.
    """

    unit: ClassVar[str] = "row"

    sheet: str

    @property
    def label(self) -> str:
        return f"{self.file.label}, sheet {self.sheet!r}"

    @property
    def layout(self) -> str:
        return f"Excel, {self.shape}"

    def _all_rows(self) -> Iterator[Row]:
        with _workbook(self.file) as book:
            sheet = book.get_sheet_by_name(self.sheet, load_merged_cells=True)
            yield from _filled_down(sheet, self.shape.start)


def open_sheets(file: File, hints: Hints) -> list[Sheet]:
    """The visible sheets that hold anything."""
    calamine = import_extra("python_calamine", "excel")
    sheets = []
    with _workbook(file) as book:
        for about in book.sheets_metadata:
            if about.visible != calamine.SheetVisibleEnum.Visible or about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            rows = islice((row for row in _rows(sheet) if filled_width(row.cells)), SAMPLE_ROWS)
            shape = find_layout([Row(row.line, list(map(str, row.cells))) for row in rows], hints)
            has_header = shape.header_line is not None
            sheets.append(Sheet(file=file, columns=shape.columns, has_header=has_header, shape=shape, sheet=about.name))
    return [sheet for sheet in sheets if sheet.columns]


@contextmanager
def _workbook(file: File) -> Iterator[Any]:
    calamine = import_extra("python_calamine", "excel")
    content = b"".join(file.chunks())
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        check_expansion(file.label, size, expansion_limit(len(content)))
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (zipfile.BadZipFile, calamine.CalamineError) as error:
        remedy = "Save it again as .xlsx without a password, or as CSV"
        raise BadFile(f"{file.label} cannot be read as a workbook ({error}). {remedy}.") from None


def _filled_down(sheet: Any, start: int) -> Iterator[Row]:
    """The rows, with the cells that are merged from line `start` on. An empty row stays empty."""
    merges = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        merges[top + 1].append((left - sheet.start[1], bottom + 1))
    held: dict[int, tuple[Any, int]] = {}
    for row in _rows(sheet):
        held = {at: (value, last) for at, (value, last) in held.items() if row.line <= last}
        if filled_width(row.cells):
            for at, (value, _) in held.items():
                row.cells[at] = value
        for at, last in merges.get(row.line, []):
            if row.line >= start and 0 <= at < len(row.cells):
                held[at] = (row.cells[at], last)
        yield row


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(number, list(map(_value, cells)))


def _value(cell: Any) -> Any:
    """Excel keeps every number as a float."""
    if isinstance(cell, str):
        return cell.strip().replace("\xa0", " ")
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell
