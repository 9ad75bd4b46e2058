"""JSON Lines, and files that hold one JSON array of records."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, Self

import orjson

from firth.errors import BadFile
from firth.io.decoding import decode
from firth.io.files import File
from firth.tables.delimited import Lines, read_lines
from firth.tables.table import LONGEST_RECORD, Batch, TableFile, places_of
from firth.tables.values import may_be_rounded, trimmed

MOST_COLUMNS = 1000
_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*("[^"\n]*"|\d+)\s*(,|\]\s*\n\s*\[)')
_ARRAY = re.compile(r"\s*\[\s*[\[{]")
_ASIDES = ("```", "//")
Loads = Callable[[str], Any]


def is_json(start: str) -> bool:
    """Whether a file starts as JSON records do."""
    return bool(_START.match(start))


def open_json(file: File, start: str, names: Sequence[str], encoding: str) -> "JsonLines":
    """The table of a file that starts so."""
    kind = JsonArray if _ARRAY.match(start) else JsonLines
    return kind(file=file, columns=[], has_header=True, encoding=encoding).with_columns(names)


@dataclass(frozen=True, kw_only=True)
class JsonLines(TableFile):
    """Records whose keys are the columns. Lists or strings in place of records make one column without a name.

    Reading has two steps, so that many threads can share the costly one: `pieces` cuts, and `parse` parses.
    """

    encoding: str

    @property
    def layout(self) -> str:
        return "JSON Lines"

    def with_columns(self, names: Sequence[str] | None = None) -> Self:
        """The table with the keys of its records up to where all these names have been seen; by default, with all."""
        keys: dict[str, None] = {}
        for piece in self.pieces():
            _, records = self._records(piece, orjson.loads)
            if records and not keys and not isinstance(records[0], dict):
                return replace(self, columns=["1"], has_header=False)
            keys.update(dict.fromkeys(chain.from_iterable(record for record in records if isinstance(record, dict))))
            seen = names is not None and all(places_of(name, list(keys)) for name in names)
            if len(keys) > MOST_COLUMNS or (keys and seen):
                break
        spellings = {key.strip().lower(): key for key in reversed(keys)}
        return replace(self, columns=[key for key in keys if key in (names or ()) or key in spellings.values()])

    def batches(self, places: Sequence[int]) -> Iterator[Batch]:
        batches = (self.parse(piece, places) for piece in self.pieces())
        return (batch for batch in batches if batch.lines)

    def pieces(self) -> Iterator[Lines]:
        """The file in blocks of whole lines."""
        return read_lines(self.file, self.encoding)

    def parse(self, piece: Lines, places: Sequence[int]) -> Batch:
        """The columns at these places, in one piece."""
        batch = self._batch(piece, places, orjson.loads)
        return self._batch(piece, places, json.loads) if any(map(may_be_rounded, batch.columns)) else batch

    def _batch(self, piece: Lines, places: Sequence[int], loads: Loads) -> Batch:
        lines, records = self._records(piece, loads)
        for line, record in zip(lines, records, strict=True):
            if isinstance(record, dict) != self.has_header:
                raise self.fail(line, f"expected {'a JSON object' if self.has_header else 'a list'}, as in the first")
        if not self.has_header:
            return Batch(self, lines, [records for _ in places])
        columns = [_column(records, self.columns[at]) for at in places]
        return Batch(self, lines, list(map(trimmed, columns)) if self.trims else columns)

    def _records(self, piece: Lines, loads: Loads) -> tuple[Sequence[int], list[Any]]:
        first, lines = piece
        try:
            return range(first, first + len(lines)), list(map(loads, lines))
        except (ValueError, RecursionError):
            kept = {n: line for n, line in enumerate(lines, first) if line.strip() and not line.startswith(_ASIDES)}
            return list(kept), [self._value(text, line, loads) for line, text in kept.items()]

    def _value(self, text: str, line: int, loads: Loads) -> Any:
        try:
            return loads(text)
        except (ValueError, RecursionError):
            pass
        try:
            return json.loads(text)  # Python writes NaN, which strict JSON lacks
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too deep or too long")
            line += getattr(error, "lineno", 1) - 1
            hint = "JSON Lines has one whole value on each line, as jq -c writes"
            raise BadFile(f"{self.label}, line {line:,}: not JSON ({cause}). {hint}.") from None


@dataclass(frozen=True, kw_only=True)
class JsonArray(JsonLines):
    """One array of records, which is parsed whole."""

    unit: ClassVar[str] = "record"

    @property
    def layout(self) -> str:
        return "a JSON array"

    def pieces(self) -> Iterator[Lines]:
        texts = []
        size = 0
        for text in decode(self.file.chunks(), self.label, self.encoding):
            texts.append(text)
            size += len(text)
            if size > LONGEST_RECORD:
                remedy = "Make JSON Lines of it with jq -c '.[]'"
                raise BadFile(f"{self.label} is one JSON array of over {LONGEST_RECORD:,} characters. {remedy}.")
        yield 1, ["".join(texts)]

    def _records(self, piece: Lines, loads: Loads) -> tuple[Sequence[int], list[Any]]:
        _, [text] = piece
        records = self._value(text, 1, loads)
        return range(1, len(records) + 1), records


def _column(records: list[dict[str, Any]], name: str) -> list[Any]:
    return [record[name] if name in record else _loosely(record, name) for record in records]


def _loosely(record: dict[str, Any], name: str) -> Any:
    values = list(record.values())
    return next((values[at] for at in places_of(name, list(record))), None)
