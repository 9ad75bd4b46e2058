"""Which columns of a table hold the words, and which the vectors."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from firth.formats.intake import MAX_DIMENSIONS
from firth.tables import Row, TableFile, as_list, as_number, is_missing
from firth.tables.header import series
from firth.tables.values import is_number

EXPORTED = ["word", "embedding"]
"""The header of Firth's own CSV."""
Columns = dict[int, list[Any]]
"""The filled cells of each column's first rows, by its place."""


def as_vector(cell: Any) -> list[float] | None:
    """The numbers that one cell holds or spells, with or without brackets."""
    if isinstance(cell, str):
        cell = as_list(cell.strip()) or as_list(f"[{cell}]")
    if isinstance(cell, dict):
        cell = _from_spark(cell)
    return cell if isinstance(cell, list) and set(map(type, cell)) <= {float, int} else None


def _from_spark(cell: dict[str, Any]) -> list[Any] | None:
    """Spark saves a vector as a struct, whose type says whether it is dense or sparse."""
    match cell:
        case {"type": 1, "values": list(values)}:
            return values
        case {"type": 0, "size": int(size), "indices": list(indices), "values": list(values)}:
            if size > MAX_DIMENSIONS or not all(at in range(size) for at in indices):
                return None
            stored = dict(zip(indices, values, strict=True))
            return [stored.get(at, 0.0) for at in range(size)]
    return None


def find_columns(table: TableFile, sample: Sequence[Row]) -> tuple[int, list[int]]:
    """The place of the words; and those of the dimensions, or the one place of the lists."""
    if table.columns == EXPORTED:  # its words may look like anything
        return 0, [1]
    cells = list(zip_longest(*(row.cells for row in sample[:30])))[: len(table.columns)]
    columns = {at: [cell for cell in column if not is_missing(cell)] for at, column in enumerate(cells)}
    numeric = _where(columns, is_number)
    lists = [at for at in _where(columns, _is_vector) if at not in numeric]
    if len(lists) > 1:
        raise table.unclear("has more than one column of vectors. Leave just one")
    others = [at for at in columns if columns[at] and at not in lists and at not in numeric]
    if not others and not numeric:
        raise table.unclear("has no column of words")
    word = _word_column(table, columns, others or numeric)
    return word, lists or _dimensions(table, columns, [at for at in numeric if at != word], word)


def _where(columns: Columns, test: Callable[[Any], bool]) -> list[int]:
    return [at for at, cells in columns.items() if cells and sum(map(test, cells)) >= len(cells) / 2]


def _is_vector(cell: Any) -> bool:
    try:
        vector = as_vector(cell)
    except ValueError:  # it was cut short, which reading will say
        return True
    return bool(vector)


def _is_whole(cells: list[Any]) -> bool:
    return all(re.fullmatch(r"\d+", str(cell)) for cell in cells)


def _word_column(table: TableFile, columns: Columns, places: list[int]) -> int:
    """The first column with the most different cells. Among numbers it is the first that is no mere index."""
    if not all(map(is_number, columns[places[0]])):
        word = max(places, key=lambda at: len(set(map(str, columns[at]))))
        if all(re.search(r"\s-?\d*\.\d+$", str(cell)) for cell in columns[word]) and len(columns) > 2:
            raise table.unclear("has spaces after its words, but another separator between its numbers. Use one")
        return word
    indexes = [at for at in places if table.is_index(at)]
    word = next((at for at in places if at not in indexes), places[0])
    if indexes and (table.columns[word].isdecimal() or not _is_whole(columns[word])):
        word = indexes[0]
    if len(places) > 2 and not all(re.fullmatch(r"\d+(\.0)?", str(cell)) for cell in columns[word]):
        raise table.unclear("has numbers but no column of words")
    return word


def _dimensions(table: TableFile, columns: Columns, places: list[int], word: int) -> list[int]:
    """The numbered columns if the header has them, or else all but an index. A count must not pass for one."""
    numbered = [at for at in places if table.has_header and table.columns[at].isdecimal()]
    named = max([numbered, *series(table.columns)], key=len)
    if len(named) > max(len(places) / 2, 1):
        order = [at for at in named if at != word]
        return sorted(order, key=lambda at: int(table.columns[at])) if named is numbered else order
    places = [at for at in places if not table.is_index(at) and not (at == 0 < word and _is_whole(columns[at]))]
    if len(places) < 2:
        raise table.unclear("has no vectors: expected a word and several numbers in each row")
    for edge in (places[0], places[-1]):
        if _is_count(columns[edge], [cell for at in places if at != edge for cell in columns[at]]):
            raise table.unclear(f"has whole numbers in column {table.name(edge)}, unlike a vector's. Remove it")
    return places


def _is_count(cells: list[Any], others: list[Any]) -> bool:
    if len(cells) < 3 or not _is_whole(cells) or all(str(cell).lstrip("-").isdecimal() for cell in others):
        return False
    largest = max(abs(as_number(cell) or as_number(cell, ",") or 0) for cell in others)
    return max(map(int, cells)) > max(largest, 1)
