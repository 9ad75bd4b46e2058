"""Find the column in rows of baskets that holds no items, but remarks, dates or order numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest
from statistics import fmean

from firth.tables import TableFile, is_missing
from firth.tables.values import GAPS

_REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
_FIGURE = re.compile(r"[-+$€£]?\d[\d\W]*")
"""A number, a price or a date."""
_MOST_COLUMNS = 64


def stray_column(table: TableFile, places: Sequence[int]) -> int | None:
    """A column that shares no cell with the others, and whose name, place or look also sets it apart."""
    rows = [list(map(_text, row.cells[:_MOST_COLUMNS])) for row in table.sample()]
    padded = {at: list(cells) for at, cells in enumerate(zip_longest(*rows, fillvalue="")) if at in places}
    columns = {at: list(filter(None, cells)) for at, cells in padded.items() if any(cells)}
    after_gaps = _after_gaps({at: padded[at] for at in columns})
    counts = Counter(chain.from_iterable(columns.values()))
    items_roam = sum(len(set(cells)) for cells in columns.values()) > len(counts)  # unlike a menu's courses
    for at, cells in columns.items():
        others = counts - Counter(cells)
        if not others or not others.keys().isdisjoint(cells):
            continue
        is_named = _REMARKS.fullmatch(table.name(at) if table.has_header else padded[at][0])
        can_be_judged = len(cells) >= max(3, len(rows) / 10)
        items = list(others)
        is_apart = items_roam and (after_gaps == [at] or _mean_words(cells) >= max(3, 2 * _mean_words(items)))
        if is_named or (can_be_judged and (is_apart or _are_figures_beside_words(cells, items))):
            return at
    return None


def _text(cell: object) -> str:
    return "" if is_missing(cell) or str(cell) in GAPS else str(cell)


def _after_gaps(columns: dict[int, list[str]]) -> list[int]:
    """The columns that go on where the one before is empty. A basket's items leave no gap."""
    neighbours = pairwise(columns.items())
    return [
        at
        for (_, earlier), (at, cells) in neighbours
        if any(cell and not before for before, cell in zip(earlier, cells, strict=True))
    ]


def _are_figures_beside_words(cells: list[str], items: list[str]) -> bool:
    return all(map(_FIGURE.fullmatch, cells)) and not any(map(_FIGURE.fullmatch, items))


def _mean_words(cells: list[str]) -> float:
    return fmean(len(cell.split()) for cell in cells)
