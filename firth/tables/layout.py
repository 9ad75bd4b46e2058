"""Where a grid of cells has its titles, its header and its first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from firth.tables.header import is_header, is_units, series
from firth.tables.table import Row, numbered_columns, places_of
from firth.tables.values import is_number

MOST_TITLES = 50
_REMARK = re.compile(r"[#:]+\s|##|:$")
_LONE_REMARK = re.compile(r"[#:]|```|sep=")
_RULER = re.compile(r"(?=.*---)[-+|: ]+")
_ROW_COUNT = re.compile(r"\(\d+ (rows?|row\(s\))( affected)?\)|\d+ rows? (in set|selected)\b.*|Completion time: .*")


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the caller knows about a table."""

    names: Sequence[str] = ()
    """An early row that has all of these is the header."""
    least: int = 2
    """The fewest cells that a row should have."""
    spaces: bool = False
    """Whether spaces may be what separates cells."""
    ragged: bool = False
    """Whether rows may be of any length, as baskets are."""


@dataclass(frozen=True)
class Layout:
    """The shape of a grid."""

    columns: list[str]
    header_line: int | None
    start: int
    """The line of the first row of data."""
    above: list[Row]
    """The titles, remarks and units that were left out."""
    is_ruled: bool = False
    """Whether a ruler stands under the header, as a database prints it."""

    def __str__(self) -> str:
        header = f"header in row {self.header_line}" if self.header_line else "no header"
        count = len(self.above)
        return header + (f", {count} row{'s' * (count > 1)} of titles left out" if count else "")


def is_remark(cells: Sequence[str]) -> bool:
    """Whether a row is a comment, a `: section` or a code fence."""
    if not any(cells[1:]):
        return bool(_LONE_REMARK.match(cells[0]))
    return bool(_REMARK.match(cells[0])) and not any(map(is_number, cells[1:]))


def is_frame(cells: Sequence[object]) -> bool:
    """Whether a row is what a database prints round a table: a ruler, or a footer such as (4 rows)."""
    text = " ".join(map(str, cells)).strip()
    return bool(_RULER.fullmatch(text) or _ROW_COUNT.fullmatch(text))


def plain_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows that say something about a table's shape."""
    return [row for row in rows if row.fault or not (is_remark(row.cells) or is_frame(row.cells))]


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells in the rows that have several."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and not row.fault)
    return widths.most_common(1)[0][0] if widths else 1


def named_header(rows: Sequence[Row], names: Sequence[str]) -> int | None:
    """The place of the early row that has every name. A title may have them too, but it fits the rest less well."""
    width = usual_width(rows)
    names = [name for name in names if not (name.isdecimal() and int(name) <= width)]
    early = enumerate(rows[:MOST_TITLES] if names else [])
    found = [at for at, row in early if all(places_of(name, row.cells) for name in names)]
    fitting = [at for at in found if _filled(rows[at]) > 1 and _fits_the_rest(rows[at], rows[at + 1 :])]
    return next(iter(fitting or found), None)


def find_layout(rows: Sequence[Row], hints: Hints) -> Layout:
    """The layout that a grid's first rows show. None of them may be empty."""
    header = named_header(rows, hints.names)
    if header is not None:
        return _under_header(rows, rows[header])
    body = plain_rows(rows)
    if not body:
        return Layout([], None, rows[-1].line + 1 if rows else 1, list(rows))
    if _has_ruler(rows, body[0]) and len(body[0].cells) == usual_width(body):
        return _under_header(rows, body[0])
    first = _past_titles(body, hints)
    for at in dict.fromkeys([first, 0]):
        if not body[at].fault and is_header(body[at].cells, [row.cells for row in body[at + 1 :]]):
            return _under_header(rows, body[at])
    start = max((at for at in range(1, first + 1) if _is_set_apart(body, at, hints)), default=0)
    width = max(len(row.cells) for row in body) if hints.ragged else usual_width(body[start:])
    above = [row for row in rows if row.line < body[start].line]
    return Layout(numbered_columns(width), None, body[start].line, above)


def _under_header(rows: Sequence[Row], header: Row) -> Layout:
    above = [row for row in rows if row.line < header.line]
    below = [row for row in rows if row.line > header.line]
    names = header.cells
    if _has_ruler(rows, header):
        return Layout(names, header.line, below[0].line + 1, above, is_ruled=True)
    if [len(names)] == list(map(len, series(names))) and {len(row.cells) for row in below} == {len(names) + 1}:
        names = ["", *names]  # R does not name the column of row names
    if below and is_units(below[0].cells, [row.cells for row in below[1:]]):
        return Layout(names, header.line, below[0].line + 1, [*above, below[0]])
    return Layout(names, header.line, header.line + 1, above)


def _has_ruler(rows: Sequence[Row], header: Row) -> bool:
    return any(row.line == header.line + 1 and is_frame(row.cells) for row in rows)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _fits_the_rest(row: Row, rest: Sequence[Row]) -> bool:
    return 2 * sum(len(other.cells) == len(row.cells) for other in rest) >= len(rest)


def _past_titles(rows: Sequence[Row], hints: Hints) -> int:
    """The place of the first row that does not look like a title."""
    usual = 2 if hints.ragged else max(Counter(map(_filled, rows[len(rows) // 2 :])).most_common(1)[0][0], 1)
    for at, row in enumerate(rows[:MOST_TITLES]):
        if not _is_title(row, usual, rows[at + 1 :]):
            return at
    return 0


def _is_title(row: Row, usual: int, rest: Sequence[Row]) -> bool:
    first, *others = row.cells
    if row.fault or (first[1:].endswith(":") and _filled(row) <= 2):  # as in "Exported:"
        return True
    if usual == 1 and rest:
        return rest[0].line > row.line + 1 and len(rest) > 2 and rest[-1].line - rest[0].line == len(rest) - 1
    if not first and all(others):  # the header of a table with an index
        return False
    is_sparse = _filled(row) <= usual / 2 or (_filled(row) < usual and not any(map(is_number, row.cells)))
    return is_sparse and not any(first in other.cells for other in rest if first)


def _is_set_apart(rows: Sequence[Row], at: int, hints: Hints) -> bool:
    """Whether the titles above a row are surely that, though no header follows them."""
    above = rows[at - 1]
    has_columns = any(_filled(row) > 1 for row in rows[at:])
    stands_apart = rows[at].line > above.line + 1 or above.cells[0].endswith(":")
    return has_columns and (stands_apart or (hints.ragged and _is_no_item(above, rows[at:])))


def _is_no_item(row: Row, baskets: Sequence[Row]) -> bool:
    """Whether a lone cell differs from the items below it, as a header does from its column."""
    items = [[cell] for basket in baskets for cell in basket.cells if cell]
    return is_header([cell for cell in row.cells if cell], items)
