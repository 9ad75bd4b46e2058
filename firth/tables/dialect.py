"""`Dialect`: how the lines of a text table are split into cells."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat

from firth.tables.table import LONGEST_RECORD, Row

NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", "::": "double colons", " ": "spaces"}
UNFINISHED = "unexpected end of data"
"""What the csv module says of a quotation that is still open after the last line."""
_STAND_IN = "\uffff"
"""No text holds this character. It stands for a separator that the csv module cannot take."""

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_RECORD))


@dataclass(frozen=True)
class Dialect:
    """Cells may be quoted, and their padding is dropped."""

    separator: str
    """One of `NAMES`, or nothing for a lone column."""
    always_quotes: bool = True
    """If not, as in many files with tabs, a quotation mark may be just text. Each row then speaks for itself."""
    width: int = 0
    """The usual number of cells, if it is known."""
    padding: str | None = None
    """As for `str.strip`."""

    def __str__(self) -> str:
        return f"text split at {NAMES[self.separator]}" if self.separator else "one column of text"

    def rows(self, first: int, lines: Sequence[str], *, final: bool) -> Iterator[Row]:
        """The rows of lines that are numbered from `first`. Unless `final`, the last may be `UNFINISHED`."""
        lines = self._prepared(lines)
        at = 0
        if self.always_quotes:  # then the csv module can do it all, up to the first fault
            reader = self._reader(line + "\n" for line in lines)
            with suppress(csv.Error):
                for cells in reader:
                    yield Row(first + at, [cell.strip(self.padding) for cell in cells] or [""])
                    at = reader.line_num
        while at < len(lines):
            cells, used, fault = (
                self._quoted_row(lines, at, final) if '"' in lines[at] else (self._cut(lines[at]), 1, "")
            )
            yield Row(first + at, [cell.strip(self.padding) for cell in cells], fault)
            if fault == UNFINISHED and not final:
                return
            at += used

    def regular_columns(self, lines: Sequence[str], places: Sequence[int]) -> list[list[str]] | None:
        """The columns at these places, if each line is one row of the usual width. This is the quick way."""
        lines = self._prepared(lines)
        delimiter = self._delimiter
        text = f"{delimiter}\n{delimiter}".join(lines)
        if self.separator == " " and "  " in text:
            return None
        if '"' in text:
            cells = self._quoted_cells(lines)
            step = self.width
        else:
            cells = text.split(delimiter)
            step = self.width + 1
            if cells[self.width :: step].count("\n") != len(lines) - 1:
                return None
        if len(cells) != (len(lines) - 1) * step + self.width:
            return None
        columns = [cells[at::step] for at in places]
        if text.isascii() and " " not in text and (delimiter == "\t" or "\t" not in text):
            return columns
        return [list(map(str.strip, column, repeat(self.padding))) for column in columns]

    @property
    def _delimiter(self) -> str:
        return self.separator if len(self.separator) == 1 else _STAND_IN

    def _prepared(self, lines: Sequence[str]) -> Sequence[str]:
        if self.separator == " " and self.padding is None:
            return [" ".join(line.split()) for line in lines]
        if self.separator == " ":
            return [line.replace("\t", " ").strip(" ") for line in lines]
        if len(self.separator) > 1:
            return [line.replace(self.separator, _STAND_IN) for line in lines]
        return lines

    def _cut(self, line: str) -> list[str]:
        if self.separator != " ":
            return line.split(self._delimiter)
        return [line] if line.startswith(("# ", ": ")) else [cell for cell in line.split(" ") if cell] or [""]

    def _reader(self, lines: Iterator[str]) -> "csv._reader":  # type: ignore[name-defined]
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)

    def _quoted_cells(self, lines: Sequence[str]) -> list[str]:
        """All the cells, or none unless each line is a whole row."""
        if any(line.count('"') % 2 for line in lines):
            return []
        try:
            rows = list(self._reader(iter(lines)))
        except csv.Error:
            return []
        return list(chain.from_iterable(rows)) if set(map(len, rows)) == {self.width} else []

    def _quoted_row(self, lines: Sequence[str], at: int, final: bool) -> tuple[list[str], int, str]:
        """The cells of the row that starts at a line with a quotation mark, its number of lines, and any fault."""
        as_text = self._cut(lines[at])
        reader = self._reader(lines[index] + "\n" for index in range(at, len(lines)))
        try:
            cells = next(reader)
        except csv.Error as error:
            may_go_on = str(error) == UNFINISHED and not final and not self._are_whole_rows(lines[at : at + 20])
            return as_text, 1, str(error) if self.always_quotes or may_go_on else ""
        used = reader.line_num
        if self.always_quotes or not self.width:
            return cells, used, ""
        if used == 1:
            is_text = len(cells) != self.width == len(as_text)
        else:
            is_text = len(cells) != self.width or self._are_whole_rows(lines[at : at + used])
        return (as_text, 1, "") if is_text else (cells, used, "")

    def _are_whole_rows(self, lines: Sequence[str]) -> bool:
        """Whether the first line, and most of the others, are rows in their own right."""
        first, *others = [len(self._cut(line)) == self.width for line in lines if line]
        return first and sum(others) > len(others) / 2
