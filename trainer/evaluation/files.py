"""Read evaluation files as they are published, and as spreadsheets save them."""

import csv
import logging
import sys
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import mean

from firth import checks
from firth.errors import BadFile, InvalidInput
from firth.io.decoding import Undecodable, check_encoding
from firth.io.locations import Location
from firth.tables import Batch, Row, as_number, decimal_mark
from firth.tables.header import is_filled
from firth.text.tokenizer import fold
from trainer.evaluation import columns
from trainer.evaluation.sheet import Sheet

log = logging.getLogger("firth")

_TASKS_BY_WIDTH = {2: "related", 3: "similarity", 4: "analogy"}


@dataclass(frozen=True)
class Form:
    """What the user says about the files."""

    encoding: str = "utf-8"
    columns: Sequence[str] = ()
    """By name or number. Without them, each file must show which it means."""
    flags: str = "--"
    """How the two are named in messages. Beside a corpus, which has its own, they start with --evaluate-."""

    @classmethod
    def of(cls, encoding: str, columns: str | Sequence[str | int] | None, flags: str = "--") -> "Form":
        """The form, once it is checked. `columns` may be one text, as on the command line."""
        if isinstance(columns, str):
            columns = next(csv.reader([" ".join(columns.splitlines())], skipinitialspace=True))
        names = [] if columns is None else checks.many(f"{flags}columns", columns)
        return cls(check_encoding(encoding, f"{flags}encoding"), [str(name).strip() for name in names], flags)

    def read(self, path: Location, names: Sequence[str], least: int) -> Sheet:
        """A file whose rows should have `least` cells. A row with the `names` is its header."""
        try:
            return Sheet.read(path, self.encoding, names, least, f"{self.flags}columns")
        except Undecodable as error:
            raise Undecodable(error.label, error.line, self.encoding, f"{self.flags}encoding") from None

    def sheet(self, path: Location, width: int, things: str, usual_names: Sequence[str] = ()) -> Sheet:
        """A file that must hold some things, each of `width` cells."""
        if self.columns and len(self.columns) != width:
            raise InvalidInput(f"{self.flags}columns names {len(self.columns)} columns, but {things} have {width}.")
        sheet = self.read(path, self.columns or usual_names, width)
        if not sheet.rows:
            raise BadFile(f"{sheet.table.label} holds no {things}.")
        return sheet

    def places(self, sheet: Sheet, otherwise: Callable[[Sheet], list[int]]) -> list[int]:
        """The columns that were named, or else those that a function finds."""
        places = sheet.table.find(self.columns) if self.columns else otherwise(sheet)
        if len(set(places)) < len(places):
            raise InvalidInput(f"{self.flags}columns {','.join(self.columns)} names a column twice.")
        return places


def analogies(path: Location, form: Form) -> dict[str, list[list[str]]]:
    """The questions `a b c d` of each `: section`."""
    sheet = form.sheet(path, 4, "questions")
    places = form.places(sheet, lambda sheet: columns.of_words(sheet, 4, "the four words"))
    starts = [line for line, _ in sheet.sections]
    names = ["all", *(name for _, name in sheet.sections)]
    has_loose_questions = not starts or sheet.rows[0].line < starts[0]
    sections: dict[str, list[list[str]]] = {name: [] for name in (names if has_loose_questions else names[1:])}
    for line, words in sheet.cells(places, "four words or ': section'"):
        sections[names[bisect(starts, line)]].append(words)
    return sections


def rated_pairs(path: Location, form: Form) -> list[tuple[str, str, float]]:
    """Two words and a rating, which is the mean of several columns if those are the raters'."""
    sheet = form.sheet(path, max(len(form.columns), 3), "pairs")
    places = form.places(sheet, columns.of_rated_pairs)
    has_raters = not sheet.table.has_header and len(sheet.table.columns) > max(places) + 2
    raters = len(places) - 2
    rows = list(sheet.cells(places, "two words and a rating", ragged=has_raters, needed=2 if raters > 1 else 3))
    if raters > 1:
        log.info("%s: each pair's rating is the mean of %s columns.", sheet.table.label, raters)
    mark = decimal_mark(rating for _, cells in rows for rating in cells[2:])
    return [(first, second, _mean(sheet, line, ratings, mark)) for line, (first, second, *ratings) in rows]


def related_pairs(path: Location, form: Form) -> list[tuple[str, str]]:
    """A query and the item expected for it. Ids are spelt as they are in training."""
    sheet = form.sheet(path, 2, "related pairs", columns.RELATED)
    places = form.places(sheet, columns.of_related)
    lines, pairs = zip(*sheet.cells(places, "a query and the item expected for it"), strict=True)
    batch = Batch(sheet.table, lines, [list(column) for column in zip(*pairs, strict=True)])
    return list(zip(batch.ids(0), batch.ids(1), strict=True))


def labelled_texts(path: Location, form: Form) -> list[tuple[str, str]]:
    """A label in its folded spelling, and a text."""
    sheet = form.sheet(path, 2, "labelled texts", columns.LABELLED)
    if len(sheet.table.columns) <= 2 or not form.columns:
        sheet = _with_whole_texts(sheet)
    rows = list(sheet.cells(form.places(sheet, columns.of_labelled_texts), "a label, a tab and a text"))
    labels = {cell: _label(cell) for cell in {cell for _, (cell, _) in rows}}
    return [(labels[cell], text) for _, (cell, text) in rows]


def likely_task(path: Location, form: Form) -> str:
    """The task that a file's rows fit: analogy, similarity or related."""
    if form.columns:
        return _TASKS_BY_WIDTH.get(len(form.columns), "similarity")
    pairs = form.read(path, columns.RELATED, least=2)
    if pairs.named("expected") or (len(pairs.columns) == 2 and pairs.table.separator != ","):
        return "related"
    sheet = form.read(path, (), least=3)
    if sheet.sections or any(set(places) <= set(sheet.textual) for places in sheet.numbered(4)):
        return "analogy"
    places = [at for at in sheet.columns if at > 0 or not sheet.is_index(at)]
    if len(places) > 2 and set(places) & set(sheet.numeric):
        return "similarity"
    return "analogy" if len(places) >= 4 else "related"


def _label(cell: str) -> str:
    """One spelling for Spam and spam, and for 1, +1 and 1.0."""
    number = as_number(cell, decimal_mark([cell]) or ".")
    return str(int(number)) if number is not None and number % 1 == 0 else fold(cell)


def _mean(sheet: Sheet, line: int, cells: list[str], mark: str | None) -> float:
    """A rater may have skipped a pair, but not all of them."""
    given = list(filter(is_filled, cells)) or cells[:1]
    return mean(_rating(sheet, line, cell, mark) for cell in given)


def _rating(sheet: Sheet, line: int, cell: str, mark: str | None) -> float:
    if mark is None and "," in cell:
        raise sheet.table.fail(line, f"the comma of {cell!r} may mark decimals or thousands. Write a point or nothing")
    rating = as_number(cell, mark or ".")
    if rating is None and cell.count(",") + cell.count(".") == 1:  # a file that several people typed
        rating = as_number(cell.replace(",", "."))
    if rating is None or abs(rating) > sys.float_info.max:
        raise sheet.table.fail(line, f"the rating {cell[:60]!r} is not a number")
    return float(rating)


def _with_whole_texts(sheet: Sheet) -> Sheet:
    """In a file of two columns, a text that is not quoted may hold the separator."""
    table = sheet.table
    widths = {len(row.cells) for row in sheet.rows}
    is_ragged = not table.has_header and len(widths) > 1 and (2 in widths or table.separator == " ")
    if max(widths) <= 2 or not (is_ragged or len(table.columns) == 2) or not table.separator:
        return sheet
    if table.has_header and sheet.named("label") == [1]:
        return sheet
    glue = f"{table.separator.strip()} "
    rows = [Row(line, [cells[0], glue.join(cells[1:])]) for line, cells, _ in sheet.rows]
    joined = replace(sheet, rows=rows)
    return joined if columns.of_labelled_texts(joined) == [0, 1] and _has_labels(joined) else sheet


def _has_labels(sheet: Sheet) -> bool:
    """Whether the first column can be labels, and not ids or the first words of texts."""
    return sheet.variety(0) <= max(len(sheet.rows) / 5, 3)
