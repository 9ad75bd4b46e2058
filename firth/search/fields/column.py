"""`Column`: one field. Each row holds a code, and the codes number the distinct values in their order."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from firth import checks
from firth.arrays import Ints, Mask
from firth.errors import InvalidInput
from firth.search.fields.kinds import TEXT, Kind, kind_of
from firth.search.fields.texts import Texts
from firth.search.where import Condition, Scalar, plain, spelt

Value = Scalar | list[Scalar]

FEW_RANGES = 8
"""Up to this many ranges of codes are each compared with the column. More are looked up."""
_LISTS = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Column:
    """Code 0 is no value, and code `i + 1` is `values[i]`. So a range of values is a range of codes.

    With `starts`, it holds lists: a row has the codes from its start to the next. An empty list has the one code 0.
    """

    kind: Kind
    values: Texts
    codes: Ints
    starts: Ints | None = None

    @classmethod
    def of(cls, cells: Iterable[Any]) -> Self:
        """A column of these cells. None, NaN and infinities are absent; among lists, a lone value is a list of one."""
        cells = list(cells)
        if not any(issubclass(each, _LISTS) for each in set(map(type, cells))):
            return cls._of_scalars(cells)
        lists = list(map(_elements, cells))
        starts = np.cumsum([0, *map(len, lists)])
        return replace(cls._of_scalars(list(chain.from_iterable(lists))), starts=starts)

    @classmethod
    def _of_scalars(cls, cells: list[Any]) -> Self:
        cells = list(map(_scalar, cells))
        kind = kind_of(cells)
        if kind is TEXT and not set(map(type, cells)) <= {str, type(None)}:
            cells = [None if cell is None else spelt(cell) for cell in cells]
        values = sorted(set(cells) - {None})
        if kind.first is not kind.value:
            values.sort(key=kind.first)
        numbering = {value: code for code, value in enumerate([None, *values])}
        codes = np.fromiter(map(numbering.__getitem__, cells), np.min_scalar_type(len(values) + 1), len(cells))
        return cls(kind, Texts.of(map(str, values)), codes)

    def __len__(self) -> int:
        return len(self.codes) if self.starts is None else len(self.starts) - 1

    @property
    def description(self) -> str:
        """Such as "number" or "list of text"."""
        return self.kind.name if self.starts is None else f"list of {self.kind.name}"

    @property
    def value_bytes(self) -> float:
        """The mean size of a distinct value."""
        return len(self.values.text) / max(len(self.values), 1)

    # Rows

    def cell(self, row: int) -> Value | None:
        """A row's value, if it has one."""
        if self.starts is None:
            code = self._codes_view[row]
            return self._value(code) if code else None
        codes = self._codes_view[self.starts.item(row) : self.starts.item(row + 1)]
        return [self._value(code) for code in codes if code] if codes else None

    def filled(self) -> Mask:
        """Which rows have a value."""
        return self.codes > 0 if self.starts is None else np.diff(self.starts) > 0

    def take(self, rows: Ints) -> Self:
        """The column of these rows, where -1 is a row without a value."""
        if self.starts is None:
            return replace(self, codes=np.append(self.codes, self.codes.dtype.type(0))[rows])
        sizes = np.append(np.diff(self.starts), 0)[rows]
        starts = np.append(0, np.cumsum(sizes))
        places = np.repeat(self.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])
        return replace(self, codes=self.codes[places], starts=starts)

    @cached_property
    def _codes_view(self) -> memoryview:
        return self.codes.data

    def _value(self, code: int) -> Scalar:
        return self.kind.value(self.values[code - 1])

    # Conditions

    def mask(self, condition: Condition, rows: int) -> Mask:
        """Which of the first rows meet the condition. A list does if one of its values does."""
        ranges = self._ranges(condition)
        if self.starts is None:
            return self._within(self.codes[:rows], ranges)
        hits = self._within(self.codes[: self.starts[rows]], ranges)
        mask = np.zeros(rows, bool)
        mask[self._owners.take(np.flatnonzero(hits))] = True
        return mask

    @cached_property
    def _owners(self) -> Ints:
        """The row of each code."""
        assert self.starts is not None
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def _within(self, codes: Ints, ranges: list[range]) -> Mask:
        if len(ranges) > FEW_RANGES:
            wanted = np.zeros(len(self.values) + 1, bool)
            for each in ranges:
                wanted[each.start : each.stop] = True
            return wanted.take(codes)
        mask = np.zeros(len(codes), bool)
        for each in ranges:
            mask |= codes == each.start if len(each) == 1 else (codes >= each.start) & (codes < each.stop)
        return mask

    def _ranges(self, condition: Condition) -> list[range]:
        """The codes that meet the condition."""
        if not self.values:  # then its kind is not known
            return []
        bounded = self._bounded(condition)
        if condition.values is None:
            return [bounded] if bounded else []
        ranges = {_overlap(self._equal(condition.field, value), bounded) for value in condition.values}
        return [each for each in ranges if each]

    def _bounded(self, condition: Condition) -> range:
        if condition.bounds and not self.kind.has_ranges:
            raise InvalidInput(
                f"The field {condition.field!r} holds {self.kind.wanted}, and only numbers and ISO dates have ranges. "
                "List the values to keep."
            )
        codes = range(1, len(self.values) + 1)
        for bound, value in condition.bounds:
            equal = self._equal(condition.field, value)
            edge = equal.start if bound in ("gte", "lt") else equal.stop
            codes = _overlap(codes, range(edge, codes.stop) if bound in ("gte", "gt") else range(edge))
        return codes

    def _equal(self, field: str, value: str) -> range:
        """The codes of a value; or if it has none, an empty range at its place."""
        try:
            first = self.kind.first(value)
            last = self.kind.last(value)
        except (ValueError, KeyError):
            raise checks.refusal(f"A value for {field!r}", self.kind.wanted, value) from None
        start = bisect_left(self.values, first, key=self.kind.first)
        return range(start + 1, bisect_right(self.values, last, start, key=self.kind.first) + 1)


def _overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def _elements(cell: Any) -> list[Any]:
    if not isinstance(cell, _LISTS):
        return [] if _scalar(cell) is None else [cell]
    return (sorted(cell, key=str) if isinstance(cell, set | frozenset) else list(cell)) or [None]


def _scalar(cell: Any) -> Scalar | None:
    """What is nested is kept as its JSON, and anything else as its text."""
    if cell is None or type(cell) is str or (type(cell) in (int, float) and abs(cell) < 1e300):
        return cell
    if isinstance(cell, Mapping | list | tuple):
        return json.dumps(cell, ensure_ascii=False, default=str)
    if isinstance(cell, bytes):
        return cell.hex()
    value = plain(cell)
    is_gap = str(cell).lower().lstrip("-") in ("nan", "inf", "infinity", "nat", "<na>")
    return str(cell) if value is None and not is_gap else value
