"""Which separator a text table has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from firth.tables.dialect import NAMES, UNFINISHED, Dialect
from firth.tables.layout import Hints, named_header, plain_rows, usual_width
from firth.tables.table import SAMPLE_ROWS, Row
from firth.tables.values import is_number

_DECLARED = re.compile(r'"?sep=([\t;,|])"?')
_SPACED_IDS = re.compile(r"\d+( +[A-Za-z_-]*\d[\w.-]*)+")


@dataclass(frozen=True)
class Split:
    """A file's first rows, as one dialect splits them."""

    dialect: Dialect
    rows: list[Row]

    @classmethod
    def of(cls, dialect: Dialect, lines: Sequence[str], *, final: bool) -> "Split":
        """The split, by the dialect with the width that it finds."""
        rows = _first_rows(dialect, lines, final)
        dialect = replace(dialect, width=usual_width(plain_rows(rows)))
        again = not dialect.always_quotes and any('"' in line for line in lines)
        return cls(dialect, _first_rows(dialect, lines, final) if again else rows)

    def share(self, least: int, most: float = float("inf")) -> float:
        """The share of rows with so many cells."""
        rows = plain_rows(self.rows)
        return sum(least <= len(row.cells) <= most and not row.fault for row in rows) / max(len(rows), 1)

    @property
    def regularity(self) -> float:
        """The share of rows with the usual number of cells, if that is more than one."""
        return self.share(max(self.dialect.width, 2), self.dialect.width)

    @property
    def cells_recur(self) -> bool:
        """Whether many cells stand more than once, as items do and clauses do not."""
        cells = [cell for row in self.rows for cell in row.cells if cell]
        return len(set(cells)) < len(cells) * 0.9

    @property
    def joins_ids(self) -> bool:
        """Whether each row starts with ids that have spaces between them, as where spaces and tabs are mixed."""
        firsts = [row.cells[0] for row in plain_rows(self.rows)]
        return all(map(_SPACED_IDS.fullmatch, firsts)) and not all(map(is_number, firsts))


def is_punctuation(separator: str, lines: Sequence[str]) -> bool:
    """Whether a mark mostly stands before a space, as in prose."""
    text = "\n".join(lines[:SAMPLE_ROWS])
    return separator != "\t" and text.count(f"{separator} ") > text.count(separator) * 0.6


def best_splits(lines: Sequence[str], hints: Hints, *, final: bool, usual: str = "") -> list[Split]:
    """The split that fits a file's first lines best; or several, if nothing tells them apart.

    `usual` is the separator that the file's name promises.
    """

    def split(separator: str) -> Split:
        always_quotes = separator in (",", ";") or not (separator or usual == "\t")
        return Split.of(Dialect(separator, always_quotes), lines, final=final)

    declared = _DECLARED.match(lines[0]) if lines else None
    if declared:
        return [split(declared[1])]
    text = "\n".join(lines)
    splits = [split(separator) for separator in NAMES if separator in text and separator != " "]
    splits = [each for each in splits if each.share(2)]
    spaced = [each for each in [split(" ")] if each.share(2)] if hints.spaces else []
    if spaced and spaced[0].regularity == 1:
        splits = [each for each in splits if each.dialect.separator != "\t" or not each.joins_ids]
    common = [each for each in splits if each.share(hints.least) > 0.6]
    best = _best(_with_names(splits, hints) or _with_names(spaced, hints) or common or splits + spaced, lines, hints)
    return best if best and not _is_one_column(best[0], lines, hints) else [split(usual if hints.ragged else "")]


def _first_rows(dialect: Dialect, lines: Sequence[str], final: bool) -> list[Row]:
    rows = dialect.rows(1, lines, final=final)
    return list(islice((row for row in rows if any(row.cells) and (final or row.fault != UNFINISHED)), SAMPLE_ROWS))


def _with_names(splits: list[Split], hints: Hints) -> list[Split]:
    """The splits that find the names in a header of several cells."""
    headers = [(each, named_header(each.rows, hints.names)) for each in splits]
    return [each for each, at in headers if at is not None and len(each.rows[at].cells) > 1]


def _best(splits: list[Split], lines: Sequence[str], hints: Hints) -> list[Split]:
    def merit(split: Split) -> tuple[float, ...]:
        separator = split.dialect.separator
        fit = split.share(hints.least) + (0 if hints.ragged else split.regularity)
        in_numbers = separator == "," and not re.search(r"(?<!\d),|,(?!\d)", "\n".join(lines[:SAMPLE_ROWS]))
        return fit, separator == "\t", separator != " ", not in_numbers, not is_punctuation(separator, lines)

    if len(splits) < 2:
        return splits
    merits = list(map(merit, splits))
    return [split for split, own in zip(splits, merits, strict=True) if own == max(merits)]


def _is_one_column(split: Split, lines: Sequence[str], hints: Hints) -> bool:
    """Whether the separator is only part of the text of a lone column."""
    header = named_header(split.rows, hints.names)
    if header is not None:
        return len(split.rows[header].cells) == 1 and not hints.ragged
    first, *rest = plain_rows(split.rows)
    if hints.ragged or hints.spaces or len(first.cells) > 1 or split.cells_recur:
        return False
    under_a_title = rest[0].line > first.line + 1 and all(len(row.cells) == split.dialect.width for row in rest)
    return is_punctuation(split.dialect.separator, lines) and not under_a_title
