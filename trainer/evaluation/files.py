"""Read evaluation files as they are published, and as spreadsheets save them."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from firth.errors import BadFile
from firth.io.decoding import decode, line_blocks
from firth.io.files import File
from firth.io.locations import Location
from firth.text.tokenizer import fold
from trainer.corpus.tables import is_quoted, numbered, width

Item = TypeVar("Item")
_COLUMN_NAME = re.compile(
    r"(word|term|token|item|product|concept|query|expected|related|target|label|class|category|text|sentence"
    r"|question|review)[ _-]?([1-4a-d]|id|item|word)?|w[12]|left|right|first|second",
    re.IGNORECASE,
)
_SECOND_NAME = re.compile("text|sentence|question|review|expected|related|target", re.IGNORECASE)
_REMARK = re.compile(r"\s*(#(\s|#|$)|#\S*\s*$|```|sep=.$)")
_SCORE_NAME = re.compile(r"(?!sd).*(score|sim|human|mean|average|rating|relatedness|gold|value)", re.IGNORECASE)


@dataclass(frozen=True)
class _Table:
    label: str
    rows: list[tuple[int, list[str]]]
    """Line numbers and cells, without comments and empty rows."""
    separator: str

    def fail(self, line: int, cause: str) -> BadFile:
        return BadFile(f"{self.label}, line {line:,}: {cause}.")

    def below_header(self, is_data: Callable[[list[str]], bool]) -> tuple[list[str], list[tuple[int, list[str]]]]:
        """The row that names the columns, if there is one above the data, and the rows after it or any title."""
        for at, (_, cells) in enumerate(self.rows[:10]):
            names = sum(map(bool, map(_COLUMN_NAME.fullmatch, cells)))
            if names >= 2 and all(_number(cell) is None for cell in cells):
                return cells, self.rows[at + 1 :]
            if is_data(cells) and not cells[0][1:].endswith(":"):  # as in "Exported:"
                break
        titled = len(self.rows) > 1 and len(self.rows[0][1]) == 1 and self.rows[1][0] > self.rows[0][0] + 1
        return [], self.rows[titled and not is_data(self.rows[0][1]) :]


def _table(path: Location, encoding: str, least: int) -> _Table:
    """The rows, split at the first of tab, semicolon, comma and space that gives most of them `least` cells."""
    file = File.at(path)
    blocks = line_blocks(decode(file.chunks(), file.label, encoding), file.label, 1 << 24)
    lines = {n: line for first, block in blocks for n, line in enumerate(block, first) if line.strip(" \t,;|\xa0")}
    lines = {n: line for n, line in lines.items() if not _REMARK.match(line)}
    data = [line for line in lines.values() if not line.lstrip(' "').startswith(":")]
    for separator in filter("".join(data).__contains__, "\t;,|"):
        if sum(line.count(separator) >= least - 1 for line in data) > len(data) * 0.6:
            rows = numbered(
                ((n, line + "\n") for n, line in lines.items()), separator, is_quoted(data, separator), file.label
            )
            return _Table(file.label, [(n, row[: width(row)]) for n, row in rows if any(row)], separator)
    return _Table(file.label, [(n, line.split()) for n, line in lines.items()], " ")


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _filled(items: list[Item], table: _Table, things: str) -> list[Item]:
    if not items:
        raise BadFile(f"{table.label} holds no {things}.")
    return items


def analogies(path: Location, encoding: str) -> dict[str, list[list[str]]]:
    """The questions `a b c d` of each `: section`."""
    table, sections, name = _table(path, encoding, 4), dict[str, list[list[str]]](), "all"
    header, rows = table.below_header(lambda cells: len(cells) == 4 or cells[0].startswith(":"))
    for line, cells in rows if all(map(_COLUMN_NAME.fullmatch, header)) else table.rows:
        if cells[0].startswith(":") and (len(cells) != 4 or cells[0] == ":"):
            sections.setdefault(name := " ".join(cells).removeprefix(":").strip(), [])
        elif len(cells) == 4 and all(cells):
            sections.setdefault(name, []).append(cells)
        else:
            raise table.fail(line, f"expected four words or ': section', not {' '.join(cells)[:60]!r}")
    _filled([question for questions in sections.values() for question in questions], table, "questions")
    return sections


def rated_pairs(path: Location, encoding: str) -> list[tuple[str, str, float]]:
    """Two words and a rating: the column that the header names, or else the first number after the words."""
    table = _table(path, encoding, 3)
    header, rows = table.below_header(lambda cells: len(cells) > 2 and any(_number(cell) is not None for cell in cells))
    _filled(rows, table, "pairs")
    usual = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    whole = [cells for _, cells in rows if len(cells) == usual]
    numeric = [at for at in range(usual) if sum(_number(c[at]) is not None for c in whole) >= len(whole) / 2]
    words = [at for at, name in enumerate(header) if _COLUMN_NAME.fullmatch(name)][:2]
    if len(words) < 2:
        words = [at for at in range(usual) if at not in numeric][:2]
        words = words if len(words) == 2 and words[1] < usual - 1 else [0, 1]
    named = [at for at, name in enumerate(header) if at not in words and _SCORE_NAME.match(name)]
    column = (named or [at for at in numeric if at > words[1]] or [max(usual - 1, 2)])[0]
    pairs = []
    for line, cells in rows:
        shifted = len(cells) > max(usual, len(header)) or (table.separator == " " and len(cells) != usual)
        if len(cells) <= max(column, *words) or shifted or not all(cells[at] for at in words):
            raise table.fail(line, f"expected two words and a rating, not {table.separator.join(cells)[:60]!r}")
        if (rating := _number(cells[column])) is None or not math.isfinite(rating):
            raise table.fail(line, f"the rating {cells[column][:60]!r} is not a number")
        pairs.append((cells[words[0]], cells[words[1]], rating))
    return pairs


def related_pairs(path: Location, encoding: str) -> list[tuple[str, str]]:
    return _two_columns(_table(path, encoding, 2), "a query and the item expected for it", free_text=False)


def labelled_texts(path: Location, encoding: str) -> list[tuple[str, str]]:
    rows = _two_columns(_table(path, encoding, 2), "a label, a tab and a text", free_text=True)
    return [(fold(label), text) for label, text in rows]


def _two_columns(table: _Table, expected: str, free_text: bool) -> list[tuple[str, str]]:
    """The two columns that a header names, or the only two. Free text may hold the separator here and there."""
    header, rows = table.below_header(lambda cells: len(cells) > 1)
    named = [at for at, name in enumerate(header) if _COLUMN_NAME.fullmatch(name)]
    first, second = sorted(named, key=lambda at: bool(_SECOND_NAME.match(header[at])))[:: len(named) - 1] or (0, 1)
    joined = (
        free_text and second == max(len(header) - 1, 1) and (bool(header) or any(len(cells) == 2 for _, cells in rows))
    )
    pairs = []
    for line, cells in rows:
        if len(cells) <= max(first, second) or not cells[first] or (len(cells) > max(len(header), 2) and not joined):
            raise table.fail(line, f"expected {expected}, not {table.separator.join(cells)[:60]!r}")
        pairs.append((cells[first], f"{table.separator} ".join(cells[second:]) if joined else cells[second]))
    return _filled(pairs, table, "rows")


def likely_task(path: Location) -> str:
    if (pairs := _table(path, "utf-8", 2)).separator == "\t" and all(len(cells) <= 2 for _, cells in pairs.rows):
        return "related"
    rows = [cells for _, cells in _table(path, "utf-8", 3).rows]
    if any(cells[0].startswith(":") for cells in rows):
        return "analogy"
    if sum(any(_number(cell) is not None for cell in cells[2:]) for cells in rows) > len(rows) / 2:
        return "similarity"
    return "analogy" if sum(len(cells) == 4 for cells in rows) > len(rows) / 2 else "related"
