"""Tables of vectors: a column of words, and either a column for each dimension or one of lists."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import orjson

from firth.arrays import Floats
from firth.errors import BadFile
from firth.formats.intake import MAX_DIMENSIONS, Block, Intake, as_float32
from firth.formats.vector_columns import EXPORTED, as_vector, find_columns
from firth.io.files import File
from firth.tables import Batch, TableFile, as_number, decimal_mark, open_table
from firth.tables.delimited import Delimited


def blocks(file: File, intake: Intake, encoding: str, errors: str) -> Iterator[Block]:
    """The rows of any kind of table."""
    is_export = file.head().startswith(b'word,embedding\n"')
    table = open_table(file, EXPORTED, encoding=encoding, errors=errors, spaces=True)
    table = _keeping_words(table, is_export=is_export)
    intake.label = table.label
    intake.unit = table.unit
    sample = table.sample()
    if not sample:
        return
    word, values = find_columns(table, sample)
    if len(values) > MAX_DIMENSIONS:
        raise BadFile(f"{table.label} has {len(values):,} dimensions, past the limit of {MAX_DIMENSIONS:,}.")
    intake.say(table.describe([word, *values]))
    mark = decimal_mark(cell for row in sample[:10] for at, cell in enumerate(row.cells) if at != word) or ","
    dimensions = len(values) if len(values) > 1 else 0
    for whole in table.batches([word, *values]):
        batch = Batch(table, whole.lines[: intake.room], [column[: intake.room] for column in whole.columns])
        vectors = _from_columns(batch, mark) if len(values) > 1 else _from_lists(batch, dimensions)
        dimensions = vectors.shape[1]
        yield Block(batch.lines, _words(batch, is_export=is_export), as_float32(vectors))


def _keeping_words(table: TableFile, *, is_export: bool) -> TableFile:
    """Padding is part of a word in Firth's own export and in a typed table, and a no-break space is so anywhere."""
    if not isinstance(table, Delimited):
        return replace(table, trims=False)
    return replace(table, dialect=replace(table.dialect, padding="" if is_export else " \t"))


def _words(batch: Batch, *, is_export: bool) -> list[str]:
    """No word can hold a line feed. In an export it was a carriage return before the text was decoded."""
    words = batch.ids(0) if batch.table.typed else batch.columns[0]
    return [word.replace("\n", "\r" if is_export else " ") for word in words]


def _from_columns(batch: Batch, mark: str) -> Floats:
    columns = batch.columns[1:]
    values = _quickly(list(chain.from_iterable(columns)), mark)
    if values is None:
        values = [batch.converted(at, lambda cell: _number(cell, mark)) for at in range(1, len(batch.columns))]
    return np.array(values, np.float64).reshape(len(columns), -1).T


def _quickly(cells: list[Any], mark: str) -> list[Any] | None:
    """The cells as numbers, if they are that already or a JSON parser can read them."""
    count = len(cells)
    with suppress(TypeError, ValueError):
        text = " ".join(cells)
        if mark == "," and "." not in text:
            text = text.replace(",", ".")
        cells = orjson.loads(f"[{text.replace(' ', ',')}]")
    return cells if len(cells) == count and set(map(type, cells)) <= {float, int} else None


def _number(cell: Any, mark: str) -> float:
    number = as_number(cell, mark)
    if number is None:
        raise ValueError(f"{str(cell)[:60]!r} is not a number")
    return float(str(number))


def _from_lists(batch: Batch, dimensions: int) -> Floats:
    vectors = batch.converted(1, _vector)
    expected = dimensions or len(vectors[0])
    for line, vector in zip(batch.lines, vectors, strict=True):
        if len(vector) != expected:
            raise batch.table.fail(line, f"expected {expected} values, but found {len(vector)}")
    return np.array(vectors, np.float64)


def _vector(cell: Any) -> list[float]:
    vector = as_vector(cell)
    if not vector or len(vector) > MAX_DIMENSIONS:
        raise ValueError(f"{str(cell)[:60]!r} is not a list of 1 to {MAX_DIMENSIONS:,} numbers")
    return vector
