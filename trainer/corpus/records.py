"""Structured input: JSON Lines, Parquet and Python objects, and how any record becomes documents."""

import ast
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby
from numbers import Number
from typing import Any

import orjson

from firth.errors import BadFile, InvalidInput, listed
from firth.io.archives import decompressor
from firth.io.decoding import decode, line_blocks
from firth.io.files import File
from firth.lazy import import_extra
from firth.text.tokenizer import BREAK
from trainer.corpus.prose import as_lines
from trainer.settings import Reading

LONGEST_RECORD = 1 << 26
Row = tuple[int, list[Any]]
"""A line or row number, and the values of the wanted fields."""


def wanted(options: Reading, available: Sequence[str], label: str) -> list[str]:
    """The fields to read, with the one to group by last. A lone field need not be named."""
    grouping = [options.group_by] if options.group_by else []
    others = [name for name in available if name and not (grouping and match(grouping[0], [name]))]
    if not options.field and len(others) != 1:
        raise InvalidInput(f"{label} is structured. Choose what to read with --field: {listed(others, 30)}.")
    return [*(options.field or others), *grouping]


def match(name: str, available: Sequence[str]) -> list[int]:
    """The places of a field, by its exact name or else whatever its case and padding."""
    exact = [at for at, other in enumerate(available) if other == name]
    return exact or [at for at, other in enumerate(available) if other.strip().lower() == name.strip().lower()]


def place(name: str, available: Sequence[str], label: str) -> int:
    if len(found := match(name, available)) != 1:
        fault = "more than one field" if found else "no field"
        raise BadFile(f"{label} has {fault} {name!r}. It has: {listed(available, 30)}.")
    return found[0]


def is_json(sample: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*("[^"\n]*"|\d+)\s*(,|\]\s*\n\s*\[)', sample))


def json_lines(file: File, options: Reading) -> Iterator[Row]:
    names: list[str] = []
    seen: dict[str, None] = {}
    for number, record in _json_values(file, options.encoding):
        if not isinstance(record, dict):
            if options.field or options.group_by:
                raise BadFile(f"{file.label}, line {number:,}: expected one JSON object on each line.")
            yield number, [record]
            continue
        if len(seen) < 1000 and not record.keys() <= seen.keys():
            seen.update(dict.fromkeys(record))
            names = wanted(options, list(seen), file.label)
        values = [record[name] if name in record else _loosely(record, name) for name in names]
        yield number, values
    for name in names if len(seen) < 1000 else ():
        if not match(name, list(seen)):
            place(name, list(seen), file.label)


def _loosely(record: dict[str, Any], name: str) -> Any:
    return next((list(record.values())[at] for at in match(name, list(record))), None)


def _json_values(file: File, encoding: str) -> Iterator[tuple[int, Any]]:
    for first, lines in line_blocks(decode(file.chunks(), file.label, encoding), file.label, LONGEST_RECORD):
        for number, line in enumerate(lines, first):
            if line and not line.isspace():
                try:
                    yield number, _json(line)
                except json.JSONDecodeError as error:
                    hint = "JSON Lines has one whole value on each line; jq -c '.[]' converts an array"
                    raise BadFile(f"{file.label}, line {number:,}: not JSON ({error.msg}). {hint}.") from None


def _json(line: str) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        try:
            return json.loads(line)  # Python writes NaN, which strict JSON lacks
        except (ValueError, RecursionError):
            raise error from None


def parquet(file: File, options: Reading) -> Iterator[Row]:
    arrow, reader = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    with file.raw() as raw:
        packed = file.member or decompressor(raw.read(16))  # the format is read from its end
        try:
            table = reader.ParquetFile(io.BytesIO(b"".join(file.chunks())) if packed else raw, buffer_size=1 << 20)
            fields = table.schema_arrow.names
            names = [fields[place(name, fields, file.label)] for name in wanted(options, fields, file.label)]
            batches = table.iter_batches(1024, columns=list(dict.fromkeys(names)))
            rows = (zip(*(batch[name].to_pylist() for name in names), strict=True) for batch in batches)
            yield from enumerate(map(list, chain.from_iterable(rows)), 1)
        except arrow.ArrowException as error:
            raise BadFile(f"{file.label} is not a whole Parquet file ({error}).") from None


def in_memory(texts: Iterable[Any]) -> Iterator[Row]:
    for number, text in enumerate(texts, 1):
        whole = isinstance(text, str | list | bytes | dict) or not isinstance(text, Iterable)
        yield number, [text if whole else list(text)]


def blocks(rows: Iterable[Row], label: str, options: Reading) -> Iterator[str | list[str]]:
    """Each text field as a document, each array as a basket, and each group of rows as a basket."""
    if options.group_by:
        for _, group in groupby(rows, lambda row: _key(row, label, options)):
            for number, values in group:
                for value in values[:-1]:
                    yield _tokens(value if isinstance(value, list) else [value], label, number)
            yield [BREAK]
        return
    document, end = options.document or "record", " " if options.document == "file" else "\n"
    for number, values in rows:
        for value in values:
            if isinstance(value, str):
                yield as_lines(value, document) + end
            elif isinstance(value, list):
                yield [*_tokens(value, label, number), BREAK]
            elif value is not None and value == value:  # NaN is how a data frame says "missing"
                yield _token(value, label, number) + end
    yield "\n"


def as_array(cell: str) -> Any:
    """A table's cell, or the list that it spells in JSON or, as pandas writes it, in Python."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError):
            return orjson.loads(cell)
        with suppress(ValueError, SyntaxError):
            if cell.startswith("['"):  # an array of NumPy's has no commas, and its strings would run together
                return ast.literal_eval(re.sub(r"'\s+'", "', '", cell))
    return cell


def _key(row: Row, label: str, options: Reading) -> Any:
    number, values = row
    if values[-1] in (None, ""):
        raise BadFile(f"{label}, line {number:,}: {options.group_by!r} is empty, so the row belongs to no group.")
    return values[-1]


def _tokens(values: list[Any], label: str, number: int) -> list[str]:
    with suppress(TypeError):
        if BREAK not in "".join(values):
            return values if all(values) else list(filter(None, values))
    return [_token(value, label, number) for value in values if value not in (None, "")]


def _token(value: Any, label: str, number: int) -> str:
    if isinstance(value, str):
        return value.replace("\n", " ")
    if isinstance(value, bool) or not isinstance(value, Number):
        kind = type(value).__name__
        raise BadFile(f"{label}, line {number:,}: expected text or a list of tokens, but found a {kind}.")
    return str(value).removesuffix(".0")
