"""word2vec text, GloVe and fastText `.vec`: a word and its numbers on each line, perhaps under a header."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice, starmap, takewhile

import numpy as np
import orjson

from firth.arrays import Floats
from firth.formats.intake import Block, Intake, as_float32
from firth.io.decoding import line_blocks

HEADER = re.compile(r"\s*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*(\n|$)")
NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
LONGEST_LINE = 1 << 22
_SPACES_TO_COMMAS = bytes.maketrans(b" ", b",")
Rows = dict[int, str]
"""Lines that are not blank, by their numbers. Tabs have become spaces."""


def text_rows(texts: Iterable[str], label: str) -> Iterator[Rows]:
    """A text's rows, a block at a time."""
    for first, lines in line_blocks((text.replace("\t", " ") for text in texts), label, LONGEST_LINE):
        yield {number: row for number, line in enumerate(lines, first) if (row := line.rstrip(" "))}


@dataclass
class TextReader:
    """Reads one file."""

    intake: Intake
    dimensions: int = 0

    def blocks(self, blocks: Iterable[Rows]) -> Iterator[Block]:
        """The words and vectors of the rows."""
        for rows in blocks:
            if rows and not self.dimensions:
                self._start(rows)
            lines = list(rows)[: self.intake.room]
            if lines:
                yield self._block(lines, [rows[line] for line in lines])

    def _start(self, rows: Rows) -> None:
        """Find the dimensions, and take any header out of the rows."""
        line, first = next(iter(rows.items()))
        header = HEADER.match(first)
        if header:
            self.intake.declare(line, int(header[1]), int(header[2]))
            self.dimensions = int(header[2])
            del rows[line]
            return
        self.dimensions = _usual_dimensions(list(islice(rows.values(), 20)))
        if not self.dimensions:
            raise self.intake.fail(line, f"expected a header, or a word and its numbers, not {first[:60]!r}")
        if self.dimensions == 1 and first.rpartition(" ")[2].isdecimal():
            raise self.intake.fail(line, "a word and a count. This is a vocabulary, not a vector file")

    def _block(self, lines: list[int], rows: list[str]) -> Block:
        words, values = _parse_quickly(rows, self.dimensions) or zip(*map(self._parse, lines, rows), strict=True)
        return Block(lines, list(words), as_float32(values).reshape(len(rows), -1))

    def _parse(self, line: int, row: str) -> tuple[str, Sequence[float]]:
        """One row in any spacing. The dimensions decide where the word ends, so it may hold spaces."""
        fields = list(re.finditer("[^ ]+", row))
        numbers = [field[0] for field in fields[-self.dimensions :]]
        is_blank = len(fields) == self.dimensions and row.startswith(" ")
        expected = f"expected a word and {self.dimensions} values"
        if len(fields) <= self.dimensions and not is_blank:
            raise self.intake.fail(line, f"{expected}, but found {len(fields) - 1} after {fields[0][0][:60]!r}")
        bad = next(filterfalse(NUMBER.fullmatch, numbers), None)
        if bad:
            raise self.intake.fail(line, f"{expected}, but {bad[:60]!r} is not a number")
        word = fields[: -self.dimensions]
        if len(word) > 1 and NUMBER.fullmatch(word[-1][0]):
            raise self.intake.fail(line, f"{expected}, but found more values after {word[0][0][:60]!r}")
        return row[word[0].start() : word[-1].end()] if word else "", [float(number) for number in numbers]


def _usual_dimensions(rows: list[str]) -> int:
    """The number of values that most rows have. A row that is one word and numbers counts for more than another."""
    votes: Counter[int] = Counter()
    for row in rows:
        first, *others = [field for field in row.split(" ") if field]
        count = sum(1 for _ in takewhile(NUMBER.fullmatch, reversed(others)))
        may_be_blank = row.startswith(" ") and NUMBER.fullmatch(first)
        votes[count] += bool(count) * (3 if count == len(others) and not may_be_blank else 2)
    return votes.most_common(1)[0][0]


def _parse_quickly(rows: list[str], dimensions: int) -> tuple[Sequence[str], Floats] | None:
    """Rows in the usual form, read by a JSON parser: several times as fast as any other at numbers."""
    words, _, numbers = zip(*[row.lstrip(" ").partition(" ") for row in rows], strict=True)
    text = "] [".join(numbers).encode()
    if any(mark in text for mark in (b",", b"t", b"l")):  # JSON would take "1,5", "true" and "false"
        return None
    with suppress(ValueError, TypeError, OverflowError, struct.error):
        parsed = orjson.loads(b"[[%b]]" % text.translate(_SPACES_TO_COMMAS))
        if len(parsed) == len(rows):
            return words, np.frombuffer(b"".join(starmap(struct.Struct(f"{dimensions}f").pack, parsed)), np.float32)
    return None
