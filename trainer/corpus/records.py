"""How records become documents: the rows of a table, and texts in memory."""

import csv
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from firth.errors import BadFile, InvalidInput
from firth.tables import Batch, TableFile, as_id, is_missing
from firth.tables.values import GAPS, plain_ids, trimmed
from firth.text.tokenizer import BREAK
from trainer.corpus.extraction import without_html
from trainer.corpus.prose import as_lines
from trainer.settings import Reading

log = logging.getLogger("firth")

Block = str | list[str]
"""Text, or exact tokens. In both, a line break ends a document."""
Row = tuple[int, Sequence[Any]]
"""A line or row number, and the values of the wanted fields."""


@dataclass(frozen=True)
class Records:
    """A table, and what to read from it."""

    table: TableFile
    fields: list[int]
    """The places of the columns that hold texts or items."""
    keys: list[int] = field(default_factory=list)
    """Those of the columns to group by and to order by."""
    whole_rows: bool = False
    """Whether rows may be of any length, and cells past the last column are items too."""
    separator: str | None = None
    """What stands between the items inside one cell."""
    aloud: bool = True
    """Whether to log its counts. Only the first few tables of a corpus do."""

    def __str__(self) -> str:
        text = self.table.describe([] if self.whole_rows and not self.table.has_header else self.fields)
        for verb, place in zip(("grouped", "ordered"), self.keys, strict=False):
            text += f", {verb} by {self.table.name(place)}"
        return text + (f", split at {self.separator!r}" if self.separator else "")

    def blocks(self, options: Reading) -> Iterator[Block]:
        """Every document. How many rows there were, and how many were empty, is logged at the end."""
        if self.whole_rows:
            yield from self._row_baskets()
            return
        rows = empty = gaps = 0
        for batch in self.table.batches(self.fields):
            rows += len(batch.lines)
            empty += _count_empty(batch)
            if options.baskets and self.table.spells_lists:
                gaps += sum(map(_count_gaps, batch.columns))
            yield from self.blocks_of(batch, options)
        yield "\n"
        self.report(rows, empty, gaps)

    def blocks_of(self, batch: Batch, options: Reading) -> Iterator[Block]:
        """The documents of one batch of `fields`. Any thread can call this."""
        columns = [self.values(batch, at, exact=options.baskets) for at in range(len(self.fields))]
        if not options.baskets and options.tokenizer != "whitespace":
            columns = [[without_html(cell) if type(cell) is str else cell for cell in column] for column in columns]
        if len(columns) == 1 and not options.baskets and set(map(type, columns[0])) == {str}:
            return iter(["".join([_text(text, options) for text in columns[0]])])
        return _documents(zip(batch.lines, zip(*columns, strict=True), strict=True), self.table.label, options)

    def values(self, batch: Batch, column: int, *, exact: bool) -> list[Any]:
        """A column with its lists parsed. If its cells are `exact` items, 5012.0 has become 5012, and NA nothing."""
        if exact and not self.table.typed:
            batch = replace(batch, columns=[batch.ids(column)])
            column = 0
        if exact and self.table.spells_lists:
            batch = replace(batch, columns=[_without_gaps(batch.columns[column])])
            column = 0
        values = batch.with_lists(column)
        if exact and list in map(type, values):
            values = [trimmed(cell) if type(cell) is list else cell for cell in values]
        if self.separator:
            return Batch(self.table, batch.lines, [values]).converted(0, lambda cell: split_items(cell, self.separator))
        return values

    def report(self, rows: int, empty: int = 0, gaps: int = 0) -> None:
        """Log how many rows were read, how many had nothing in the fields, and how many cells spelt a gap."""
        counts = {"with nothing to read": empty, f"cell{'s' * (gaps > 1)} such as NA or NULL": gaps}
        left_out = "".join(f", and left out {count:,} {what}" for what, count in counts.items() if count)
        if self.aloud:
            log.info("%s: read %s rows%s.", self.table.label, f"{rows - empty:,}", left_out)

    def _row_baskets(self) -> Iterator[Block]:
        others = [at for at in reversed(range(len(self.table.columns))) if at not in self.fields]
        count = gaps = 0
        for line, cells, _ in self.table.rows():
            for at in others:
                del cells[at : at + 1]
            if not GAPS.isdisjoint(cells):
                gaps += _count_gaps(cells)
                cells = _without_gaps(cells)
            try:
                yield [*tokens(cells if self.table.typed else plain_ids(cells)), BREAK]
            except ValueError as error:
                raise self.table.fail(line, str(error)) from None
            count += 1
        self.report(count, gaps=gaps)


def in_memory(texts: Iterable[Any]) -> Iterator[Row]:
    """A row for each text, or each iterable of tokens."""
    for number, text in enumerate(texts, 1):
        whole = isinstance(text, str | list | bytes | dict) or not isinstance(text, Iterable)
        yield number, [text if whole else list(text)]


def blocks(rows: Iterable[Row], label: str, options: Reading) -> Iterator[Block]:
    """The documents of texts in memory. As a basket, a text is what stands between its spaces."""
    if options.group_by:
        raise InvalidInput("group_by needs a table. In memory, give each basket as a list, with baskets=True.")
    if options.baskets:
        rows = ((line, [split_items(value, " ") for value in values]) for line, values in rows)
    return chain(_documents(rows, label, options), ["\n"])


def tokens(value: Any) -> list[str]:
    """A list's elements, or one value, as exact tokens. A ValueError says what cannot be one."""
    values = value if isinstance(value, list) else [value]
    with suppress(TypeError):
        if BREAK not in "".join(values):
            return values if all(values) else list(filter(None, values))
    if any(isinstance(each, bool | bytes) for each in values):
        kind = next(type(each).__name__ for each in values if isinstance(each, bool | bytes))
        raise ValueError(f"expected text or a list of tokens, but found a {kind}")
    return [token.replace("\n", " ") for token in map(as_id, values) if token]


def split_items(cell: Any, separator: str | None) -> Any:
    """The items that a text lists, perhaps in brackets as Spark and PostgreSQL write them."""
    if not isinstance(cell, str):
        return cell
    if separator == " ":
        return cell.split()
    inner = cell[1:-1] if cell[:1] + cell[-1:] in ("[]", "{}") else cell
    cells = next(csv.reader([inner.replace("\n", " ")], delimiter=separator or ",", skipinitialspace=True), [])
    return plain_ids([item.strip() for item in cells])


def _documents(rows: Iterable[Row], label: str, options: Reading) -> Iterator[Block]:
    """Each text or list as a document; or with --baskets, each row."""
    for line, values in rows:
        try:
            if options.baskets:
                yield [*chain.from_iterable(map(tokens, values)), BREAK]
            else:
                yield from (_document(value, options) for value in values)
        except ValueError as error:
            raise BadFile(f"{label}, line {line:,}: {error}.") from None


def _document(value: Any, options: Reading) -> Block:
    if isinstance(value, list):
        return [*tokens(value), BREAK]
    if isinstance(value, str):
        return _text(value, options)
    return "".join(_text(token, options) for token in tokens(value))


def _text(text: str, options: Reading) -> str:
    if options.document is None:
        return text.replace("\n", " ") + "\n"
    return as_lines(text, options.document) + (" " if options.document == "file" else "\n")


def _without_gaps(cells: list[Any]) -> list[Any]:
    return cells if GAPS.isdisjoint(cells) else ["" if cell in GAPS else cell for cell in cells]


def _count_gaps(cells: list[Any]) -> int:
    return sum(cell in GAPS for cell in cells)


def _count_empty(batch: Batch) -> int:
    if any(all(column) for column in batch.columns):
        return 0
    return sum(all(is_missing(cell) or cell == [] for cell in cells) for cells in zip(*batch.columns, strict=True))
