"""Whether a row names the columns, judged only by how it differs from the rows below it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise, zip_longest

from firth.tables.values import GAPS, is_number

_VALUE = re.compile(r"[-+.\[]?\d|\[['\"\s]|.*\d[.,]\d")
"""A number, a date, a list or a measure."""
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]|[-?]+|[-+]?inf(inity)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*?[^\W\d_]\D*?)(\d+|(?<=[ _-])[a-z])")


def is_header(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether more columns speak for a header than against one."""
    below = [cells for cells in below if cells != row]  # joined files repeat their header
    columns = [[cell for cell in column if _is_filled(cell)] for column in zip_longest(*below, fillvalue="")]
    pairs = list(zip(row, columns, strict=False))
    counting = _counting(row)
    judged = [pair for at, pair in enumerate(pairs) if at not in counting and _is_filled(pair[0]) and pair[1]]
    against = sum(_is_like(name, values) for name, values in judged)
    votes = sum(_is_unlike(name, values) for name, values in judged)
    votes += sum(_is_label(*pairs[at]) for places in series(row) for at in places if at < len(pairs))
    if counting and row[counting[0]] in ("0", "1") and (len(counting) > 2 or not row[0] or row[counting[0]] == "0"):
        votes += all(_has_fractions(values) for _, values in pairs[counting[0] : counting[-1] + 1]) and len(below) > 1
    hints = [hint for hint in _HINTS if any(hint(name, values) for name, values in judged)]
    hinted = sum(any(hint(name, values) for hint in hints) for name, values in judged)
    votes += min(len(hints), hinted) >= min(2, max(len(judged), 1))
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
    return [[at for _, at in members] for members in counting if members[0][0] <= 1]


def is_units(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the row under a header has gaps, and otherwise only words above columns of numbers."""
    columns = zip_longest(*below, fillvalue="")
    filled = [(cell, column) for cell, column in zip(row, columns, strict=False) if cell.strip("-")]
    if len(filled) == len(row) or not below:
        return False
    return all(not _VALUE.match(cell) and cell not in GAPS and _mostly(_VALUE.match, column) for cell, column in filled)


def _counting(row: Sequence[str]) -> list[int]:
    """The places of bare numbers that count up, as raters, years and pandas' columns do."""
    places = [at for at, cell in enumerate(row) if cell.isdecimal() and len(cell) < 6]
    steps = {(b - a, int(row[b]) - int(row[a])) for a, b in pairwise(places)}
    return places if steps == {(1, 1)} else []


def _is_filled(cell: str) -> bool:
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
    """A word above numbers, or above codes."""
    if _mostly(_VALUE.match, values):
        return not _VALUE.match(name[:200])
    return len(values) > 2 and not _has_digit(name) and all(_has_digit(value) and " " not in value for value in values)


def _is_label(name: str, values: list[str]) -> bool:
    """Whether a numbered name stands above other things than its own kind, as w1 above w7 does not."""
    return not any(_NUMBERED.fullmatch(value[:60].lower()) and value[0] == name[0] for value in values) or (
        not _mostly(_has_digit, values)
    )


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


_HINTS = (_is_no_category, _is_shorter, _is_styled)
"""Each can also be true of a row of data. So it takes two kinds, in two columns."""
