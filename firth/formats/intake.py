"""`Intake`: check the rows that a vector file's reader gives, and gather them."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from firth.arrays import Floats, Mask
from firth.errors import BadFile
from firth.text.tokenizer import MAX_WORD

log = logging.getLogger("firth")

MAX_ROWS = 100_000_000
MAX_DIMENSIONS = 65_536
MOST_WARNINGS = 10
LONG_WORD = f"a word is longer than the limit of {MAX_WORD:,} characters"


@dataclass(frozen=True)
class Block:
    """Some rows of a vector file."""

    places: Sequence[int]
    """The line or record of each row."""
    words: list[str]
    """A blank one is ""."""
    vectors: Floats


def as_float32(values: ArrayLike) -> Floats:
    """Values that are too large become infinite, which `Intake` refuses with their line."""
    with np.errstate(over="ignore"):
        return np.asarray(values).astype(np.float32, order="C")


@dataclass
class Intake:
    """One reading of one file. Memory follows the rows that exist, not those that are declared."""

    label: str
    limit: int | None
    quiet: bool = False
    unit: str = "line"
    declared: int | None = None
    rows: int = 0
    _first_places: dict[str, int] = field(default_factory=dict)
    _left_out: Counter[str] = field(default_factory=Counter)

    @property
    def room(self) -> int:
        """How many more rows are wanted."""
        return (self.limit or MAX_ROWS) - self.rows

    def fail(self, place: int, cause: str) -> BadFile:
        """The error for a bad row."""
        return BadFile(f"{self.label}, {self.unit} {place:,}: {cause}.")

    def say(self, reading: str) -> None:
        """Log how the file is read."""
        if not self.quiet:
            log.info("%s.", reading)

    def declare(self, line: int, rows: int, dimensions: int) -> None:
        """Take note of a header."""
        self.declared = rows
        if min(rows, self.limit or rows) > MAX_ROWS:
            limit = f"past the limit of {MAX_ROWS:,}. Take the first ones with --limit"
            raise self.fail(line, f"the header declares {rows:,} rows, {limit}")
        if not 0 < dimensions <= MAX_DIMENSIONS:
            raise self.fail(line, f"the header declares {dimensions:,} dimensions, not 1 to {MAX_DIMENSIONS:,}")

    def collect(self, blocks: Iterable[Block]) -> tuple[list[str], Floats]:
        """The words and their vectors. No block may have more rows than there is `room` for."""
        values = bytearray()
        last = 1
        for block in blocks:
            self._check(block)
            kept = self._kept(block)
            values += (block.vectors if kept.all() else block.vectors[kept]).data
            self.rows += len(kept)
            last = block.places[-1]
            if self.rows == self.limit:
                break
        self._finish(last)
        words = list(self._first_places)
        vectors = np.frombuffer(values, np.float32).reshape(len(words), -1)
        if self.declared is None and _ends_in_totals(words, vectors):
            self._leave_out("are totals", f"{self.label}, {self.unit} {last:,}: leaving out a row of totals.")
            return words[:-1], vectors[:-1]
        return words, vectors

    def _check(self, block: Block) -> None:
        if not np.isfinite(block.vectors).all():
            at = int(np.isfinite(block.vectors).all(axis=1).argmin())
            raise self.fail(block.places[at], f"a value of {block.words[at]!r} is not finite in float32")
        longest = max(block.words, key=len)
        if len(longest) > MAX_WORD:
            raise self.fail(block.places[block.words.index(longest)], LONG_WORD)

    def _kept(self, block: Block) -> Mask:
        """Which rows have a word that is neither blank nor seen before."""
        self._first_places[""] = 0
        earliest = list(map(self._first_places.setdefault, block.words, block.places))
        del self._first_places[""]
        kept = np.equal(earliest, block.places)
        for at in np.flatnonzero(~kept).tolist():
            word = block.words[at]
            place = block.places[at]
            if word:
                where = f"{self.unit}s {earliest[at]:,} and {place:,}"
                self._leave_out("repeat a word", f"{self.label}: {word!r} is on {where}; it keeps the first vector.")
            else:
                self._leave_out("have no word", f"{self.label}, {self.unit} {place:,}: leaving out a blank word.")
        return kept

    def _leave_out(self, kind: str, warning: str) -> None:
        self._left_out[kind] += 1
        if self._left_out[kind] <= MOST_WARNINGS and not self.quiet:
            log.warning("%s", warning)

    def _finish(self, last: int) -> None:
        for kind, count in self._left_out.items():
            if count > MOST_WARNINGS:
                log.warning("%s: %s rows in all %s.", self.label, f"{count:,}", kind)
        if self.declared not in (None, self.rows) and self.rows != self.limit:
            counts = f"the header declares {self.declared:,} rows, but {self.rows:,} were found"
            raise self.fail(last, f"{counts}. To take them anyway, use --limit {self.rows}")
        if not self._first_places:
            raise BadFile(f"{self.label} holds no vectors.")


def _ends_in_totals(words: list[str], vectors: Floats) -> bool:
    """Whether the last row is a spreadsheet's: it is called so, and it is the sum of the others."""
    if len(words) < 3 or words[-1].lower() not in ("total", "sum"):
        return False
    return np.allclose(vectors[:-1].sum(axis=0, dtype=np.float64), vectors[-1], rtol=1e-3, atol=1e-3)
