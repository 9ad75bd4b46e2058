"""CSV, TSV and their relatives, as spreadsheets, databases and people save them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from firth.errors import BadFile, listed
from firth.io.archives import plain_suffix
from firth.io.decoding import decode, line_blocks
from firth.io.files import File
from firth.tables.dialect import NAMES, UNFINISHED, Dialect
from firth.tables.grid import Grid
from firth.tables.layout import Hints, find_layout, is_frame
from firth.tables.separators import best_splits
from firth.tables.table import LONGEST_RECORD, Batch, Row

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
_SAMPLE_LINES = 2000
_SAMPLE_CHARACTERS = 1 << 21
_CHUNK = 1 << 17
"""Small enough for a block's cells to stay in the processor's cache."""
Lines = tuple[int, list[str]]
"""Whole lines, with the number of the first."""


@dataclass(frozen=True, kw_only=True)
class Delimited(Grid):
    """A text table."""

    typed: ClassVar[bool] = False

    dialect: Dialect
    encoding: str
    errors: str = "strict"

    @classmethod
    def open(cls, file: File, hints: Hints, encoding: str, errors: str = "strict") -> "Delimited":
        """The table, with the separator and the layout that its first lines show."""
        lines, final = _first_lines(read_lines(file, encoding, errors))
        split, *rivals = best_splits(lines, hints, final=final, usual=SUFFIXES.get(plain_suffix(file.label), ""))
        if rivals:
            both = " or at ".join(NAMES[each.dialect.separator] for each in (split, *rivals))
            remedy = f"Say which in a first line such as 'sep={split.dialect.separator}'"
            start = listed([repr(line[:80]) for line in lines[:3]])
            raise BadFile(f"{file.label} can be split at {both}. {remedy}. It starts: {start}")
        shape = find_layout(split.rows, hints)
        return cls(
            file=file,
            columns=shape.columns,
            has_header=shape.header_line is not None,
            shape=shape,
            dialect=replace(split.dialect, width=len(shape.columns)),
            encoding=encoding,
            errors=errors,
        )

    @property
    def separator(self) -> str:
        return self.dialect.separator

    @property
    def layout(self) -> str:
        return f"{self.dialect}, {self.shape}"

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        for block in self._blocks(lambda lines: self._regular_batch(lines, places)):
            batch = block if isinstance(block, Batch) else self._batch(list(self._data(block)), places)
            if batch.lines:
                yield batch

    def _all_rows(self) -> Iterator[Row]:
        for block in self._blocks(lambda _: None):
            assert not isinstance(block, Batch)
            yield from block

    def _blocks(self, quickly: Callable[[Lines], Batch | None]) -> Iterator[Batch | list[Row]]:
        """Each block of lines as a batch if it is regular, or else as rows. A row may go on into later blocks."""
        start = 1
        waiting: list[str] = []
        tried = 0
        for _, lines in read_lines(self.file, self.encoding, self.errors):
            waiting += lines
            if len(waiting) <= 2 * tried:  # or a long row would take quadratic time
                continue
            block = quickly((start, waiting)) or list(self.dialect.rows(start, waiting, final=False))
            end = (
                block.pop().line if isinstance(block, list) and block[-1].fault == UNFINISHED else start + len(waiting)
            )
            yield block
            waiting = waiting[end - start :]
            start = end
            tried = len(waiting)
            if sum(map(len, waiting)) > LONGEST_RECORD:
                raise self.fail(start, f"a quotation is still open after {LONGEST_RECORD:,} characters")
        yield list(self.dialect.rows(start, waiting, final=True))

    def _regular_batch(self, block: Lines, places: Sequence[int]) -> Batch | None:
        """The batch, if every line is a row of data."""
        start, lines = block
        if self.shape.is_ruled and is_frame(lines[-1:]):
            return None
        columns = self.dialect.regular_columns(lines, [0, *places]) if start >= self.shape.start else None
        if not columns or all("" in column for column in columns):
            return None
        if (self.has_header and self.columns[0] in columns[0]) or (len(self.columns) == 1 and "```" in columns[0]):
            return None
        return Batch(self, range(start, start + len(lines)), columns[1:])


def read_lines(file: File, encoding: str, errors: str = "strict") -> Iterator[Lines]:
    """A file's lines, a block at a time."""
    return line_blocks(decode(file.chunks(_CHUNK), file.label, encoding, errors), file.label, LONGEST_RECORD)


def _first_lines(blocks: Iterator[Lines]) -> tuple[list[str], bool]:
    """Enough lines to show a layout, and whether they are all."""
    lines: list[str] = []
    for _, block in blocks:
        lines += block
        if len(lines) > _SAMPLE_LINES or (len(lines) > 5 and sum(map(len, lines)) > _SAMPLE_CHARACTERS):
            return lines[:_SAMPLE_LINES], False
    return lines, True
