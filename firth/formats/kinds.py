"""Tell the kinds of text that hold vectors apart by their first lines, none of which is blank."""

import re
from collections.abc import Sequence

from firth.formats.text import HEADER, NUMBER

Fields = list[str]
"""What stands between a line's spaces and tabs."""

_WORD_AND_VALUE = re.compile(r".[,;|]$|[^\d\s][,;|][-+]?\d*\.\d+$")
_SPACE_OR_MINUS = re.compile(r"\S \S|−")
_FRACTION = re.compile(r"\d\.\d")


def has_no_words(lines: Sequence[str]) -> bool:
    """Whether the lines start with values, as the Projector's do. A whole number there would be an id."""
    rows = list(map(_fields, lines))
    if not rows or not all(NUMBER.fullmatch(field) for row in rows for field in row):
        return False
    if not any(" " in line.strip() for line in lines):
        return not all(row[0].isdecimal() for row in rows)
    return len(rows) > 4 and not any(re.fullmatch(r"\d+(\.0)?", row[0]) for row in rows)


def is_table(lines: Sequence[str]) -> bool:
    """Whether the lines are more than a word and its numbers, with spaces or tabs between."""
    if not lines or (HEADER.match(lines[0]) and not lines[0].startswith("\t")):
        return False
    rows = list(map(_fields, lines))
    plain = list(filter(_is_plain, rows))
    if len(plain) < len(rows) / 2:
        return bool(plain) or any(mark in line for line in lines[-3:] for mark in ",;|\t")
    if len(rows) == 1:
        return False
    are_quoted = all(row[0].startswith('"') and len(row[0]) > 2 for row in plain)
    has_index = len(plain) > 1 and all(row[0].isdecimal() and not NUMBER.fullmatch(row[1]) for row in plain[1:])
    has_cells = all(line.count("\t") > 1 for line in lines) and any(_SPACE_OR_MINUS.search(line) for line in lines)
    return are_quoted or has_index or has_cells or _is_heading(rows[0], rows[1])


def _fields(line: str) -> Fields:
    return re.split("[ \t]+", line.strip(" \t"))


def _is_plain(row: Fields) -> bool:
    """Whether a row ends in a number, with no other separator before it. A word may itself be a comma."""
    if len(row) < 2 or not NUMBER.fullmatch(row[-1]):
        return False
    return not _WORD_AND_VALUE.search(row[0]) and not _WORD_AND_VALUE.search(row[-2])


def _is_heading(row: Fields, below: Fields) -> bool:
    """Whether a first line is a title, a comment, names, or the numbers 0, 1, 2 and so on."""
    numbers = sum(bool(NUMBER.fullmatch(field)) for field in row[1:])
    if not numbers or (row[0] == "#" and numbers < len(row) - 1):
        return True
    counts_up = list(map(str, range(len(below) - 1))) in (row, row[1:])
    return counts_up and any(map(_FRACTION.search, below[1:]))
