"""Whether a row names the columns, judged only by how it differs from the rows below it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest

from firth.tables.values import GAPS, is_number

_VALUE = re.compile(r"[-+.\[]?\d|\[['\"\s]|.*\d[.,]\d")
"""A number, a date, a list or a measure."""
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]|[-?]+|[-+]?inf(inity)?", re.IGNORECASE)
_TRUTHS = ("true", "false")
_UNIT = re.compile(r"[\[(]\D+[\])]|[%°$€£¥]\D{0,3}")
_NUMBERED = re.compile(r"(\D*?[^\W\d_]\D*?)(\d+|(?<=[ _-])[a-z])")


def is_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether more columns speak for a header than against one."""
    below = [cells for cells in below if cells != row]  # joined files repeat their header
    columns = [[cell for cell in column if is_filled(cell)] for column in zip_longest(*below, fillvalue="")]
    pairs = list(zip(row, columns, strict=False))
    counting = _counting(row)
    judged = [pair for at, pair in enumerate(pairs) if at not in counting and is_filled(pair[0]) and pair[1]]
    against = sum(_is_like(name, values) for name, values in judged)
    votes = sum(_is_unlike(name, values) for name, values in judged)
    votes += sum(_is_label(*pairs[at]) for places in series(row) for at in places if at < len(pairs))
    votes += _counts_columns(row, counting, columns)
    votes += bool(columns) and not row[0] and all(row[1:]) and numbers_rows(columns[0])
    votes += _has_hints(judged, needed=min(sum(map(bool, columns)), 2))
    return votes > against


def series(names: Sequence[str]) -> list[list[int]]:
    """The places of names that count up, as word1 and word2 or item_a and item_b do."""
    stems = defaultdict(list)
    for at, name in enumerate(names):
        numbered = _NUMBERED.fullmatch(name.lower()) if len(name) < 60 else None
        if numbered:
            number = int(numbered[2]) if numbered[2].isdecimal() else ord(numbered[2]) - ord("a")
            stems[numbered[1]].append((number, at))
    found = [sorted(members) for members in stems.values() if len(members) > 1]
    counting = [members for members in found if all(b - a == 1 for (a, _), (b, _) in pairwise(members))]
    return [[at for _, at in members] for members in counting if members[0][0] <= 1 or len(members) > 2]


def numbered_sets(names: Sequence[str]) -> list[list[int]]:
    """Each of a header's `series`, and its names that are bare numbers."""
    bare = [at for at, name in enumerate(names) if name.isdecimal()]
    return [*series(names), bare] if bare else series(names)


def numbers_rows(cells: list[str]) -> bool:
    """Whether a column holds 0, 1, 2 and so on, or 1, 2, 3, as an index does."""
    return len(cells) > 2 and any(cells == [str(start + at) for at in range(len(cells))] for start in (0, 1))


def is_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the row under a header holds only such marks as $ or (kg), above columns of numbers."""
    columns = zip_longest(*below, fillvalue="")
    filled = [(cell, column) for cell, column in zip(row, columns, strict=False) if cell.strip("-")]
    are_units = all(_UNIT.fullmatch(cell) and _mostly(is_number, column) for cell, column in filled)
    return are_units and len(row) > 1 and bool(below)


def _counting(row: Sequence[str]) -> list[int]:
    """The places of bare numbers that count up, as raters, years and pandas' columns do."""
    places = [at for at, cell in enumerate(row) if cell.isdecimal() and len(cell) < 6]
    steps = {(b - a, int(row[b]) - int(row[a])) for a, b in pairwise(places)}
    return places if steps == {(1, 1)} else []


def _counts_columns(row: Sequence[str], counting: list[int], columns: list[list[str]]) -> bool:
    """Whether 0, 1, 2 stand beside an index, or above words or fractions. A bare 0, 1 is too often a made-up vector."""
    if list(row) == ["", *map(str, range(len(row) - 1))] and any(columns[:1]):
        return True
    below = columns[counting[0] : counting[-1] + 1] if counting else []
    if not any(below) or row[counting[0]] not in ("0", "1"):
        return False
    if not any(is_number(value) for values in below for value in values):
        return True
    return all(map(_has_fractions, below)) and (len(counting) > 2 or not row[0] or len(below[0]) >= 10)


def _has_hints(judged: list[tuple[str, list[str]]], needed: int) -> bool:
    """A hint can also be true of a row of data. So it takes two kinds of them, in two columns, if there are two."""
    hints = (_is_no_category, _is_shorter, _is_styled)
    found = [(hint, at) for hint in hints for at, pair in enumerate(judged) if hint(*pair)]
    kinds = {hint for hint, _ in found}
    places = {at for _, at in found}
    return bool(found) and min(len(kinds), len(places)) >= needed


def is_filled(cell: str) -> bool:
    """Whether a cell holds more than a mark for a missing value."""
    return bool(cell) and cell not in GAPS and not _NO_VALUE.fullmatch(cell)


def _mostly(test: Callable[[str], object], values: Sequence[str]) -> bool:
    return sum(bool(test(value[:200])) for value in values) > len(values) * 0.6


def _has_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def _has_fractions(values: list[str]) -> bool:
    return _mostly(lambda value: is_number(value) and not value.lstrip("-").isdecimal(), values)


def _is_like(name: str, values: list[str]) -> bool:
    return name in values or bool(_VALUE.match(name[:200]) and _mostly(_VALUE.match, values))


def _is_unlike(name: str, values: list[str]) -> bool:
    """A word above numbers, above True and False, or above codes."""
    if all(value.lower() in _TRUTHS for value in values):
        return name.lower() not in _TRUTHS
    if _mostly(_VALUE.match, values):
        return not _VALUE.match(name[:200])
    return len(values) > 2 and not _has_digit(name) and all(_has_digit(value) and " " not in value for value in values)


def _is_label(name: str, values: list[str]) -> bool:
    """Whether a numbered name stands above other things than its own kind, as w1 above w7 does not."""
    return not _mostly(lambda value: value[0] == name[0] and _NUMBERED.fullmatch(value.lower()), values)


def _is_no_category(name: str, values: list[str]) -> bool:
    counts = Counter(values)
    lone = sum(count == 1 for count in counts.values())
    return len(counts) > 1 and lone <= len(values) / 4 and name not in counts


def _is_shorter(name: str, values: list[str]) -> bool:
    words = len(name.split())
    return words <= 2 and name[-1] not in ".!?" and _mostly(lambda value: len(value.split()) >= 2 * words + 1, values)


def _is_styled(name: str, values: list[str]) -> bool:
    """A capital or an underscore, which no value has."""
    if "_" in name and not any("_" in value for value in values):
        return True
    return len(values) > 2 and name[0].isupper() and not any(value[0].isupper() for value in values)
