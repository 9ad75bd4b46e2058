"""`Fields`: the columns of a table, the rows that a `where` keeps, and their form on disk."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from firth import checks
from firth.arrays import Ints, Mask, read_only
from firth.errors import InvalidInput, listed
from firth.search.fields.column import Column
from firth.search.fields.column import Value as Value
from firth.search.fields.kinds import KINDS
from firth.search.fields.texts import Texts
from firth.search.where import Condition, Where

Columns = Mapping[str, Iterable[Any]]

REMEMBERED_BYTES = 1 << 24
"""The masks of recent conditions are kept, up to about this size."""
LONGEST_REMEMBERED = 1000
"""The characters of the longest condition whose mask is kept."""
TITLES = ("title", "name")
_ALIGNMENT = 8


class Fields:
    """Immutable, and safe to share between threads. Its length is its number of rows.

    >>> fields = Fields.of({"price": [4.5, None], "tags": [["tea"], ["jam", "red"]]})
    >>> fields.row(1)
    {'tags': ['jam', 'red']}

    After those rows, the columns have one for each id in `waiting`: records that no row has claimed so far.
    """

    def __init__(self, columns: Mapping[str, Column], size: int, waiting: Texts | None = None) -> None:
        self._columns = dict(columns)
        self._size = size
        self.waiting = waiting or Texts.of([])
        self._mask = partial(_mask, self._columns, size)
        self._remembered = lru_cache(REMEMBERED_BYTES // (size + 64 * LONGEST_REMEMBERED))(self._mask)

    @classmethod
    def of(cls, columns: Columns) -> Self:
        """From one or more columns of one length. A cell is text, a number, a boolean, a list of such, or None."""
        if not isinstance(columns, Mapping) or not columns:
            raise checks.refusal("fields", "a dict of one or more columns", columns)
        built = {
            checks.string("A field's name", name): Column.of(checks.many(f"The field {name!r}", cells))
            for name, cells in columns.items()
        }
        if len(set(map(len, built.values()))) > 1:
            sizes = listed([f"{name!r} has {len(column):,}" for name, column in built.items()])
            raise InvalidInput(f"Fields must have one length, but {sizes}.")
        return cls(built, len(next(iter(built.values()))))

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"<Fields of {self._size:,} rows: {listed(list(self._columns))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).unpacked, self.packed()

    @property
    def kinds(self) -> dict[str, str]:
        """What each field holds: "text", "number", "boolean" or "date", perhaps after "list of"."""
        return {name: column.description for name, column in self._columns.items()}

    def row(self, row: int) -> dict[str, Value]:
        """The fields that a row has."""
        cells = ((name, column.cell(row)) for name, column in self._columns.items())
        return {name: cell for name, cell in cells if cell is not None}

    def titles(self, count: int) -> list[str]:
        """What the first rows are called: their field `title` or else `name`, in any case. Without one, nothing."""
        named = [column for title in TITLES for name, column in self._columns.items() if name.lower() == title]
        return [str(named[0].cell(row) or "") for row in range(count)] if named else []

    def filled(self) -> Mask:
        """Which rows have any value, the waiting ones included."""
        return np.logical_or.reduce([column.filled() for column in self._columns.values()])

    @cached_property
    def row_size(self) -> tuple[float, float]:
        """About how many values a row has, and how many bytes they take with their names."""
        values = {name: len(column.codes) / max(len(column), 1) for name, column in self._columns.items()}
        sizes = (len(name) + values[name] * column.value_bytes for name, column in self._columns.items())
        return sum(values.values()), sum(sizes)

    def mask(self, where: Where) -> Mask:
        """Which rows meet the conditions. The array is read-only."""
        return read_only(reduce(np.logical_and, map(self._mask_of, where.conditions)))

    def _mask_of(self, condition: Condition) -> Mask:
        is_short = sum(len(operand) + 1 for operand in condition.operands) <= LONGEST_REMEMBERED
        return self._remembered(condition) if is_short else self._mask(condition)

    def take(self, rows: Ints) -> Self:
        """The fields of these rows, in their order. -1 is a row without any."""
        return type(self)({name: column.take(rows) for name, column in self._columns.items()}, len(rows))

    def placed(self, rows: Ints, ids: Sequence[str]) -> Self:
        """As `take`, but the records that are left over wait. `ids` has the id of each record, waiting or not."""
        left_over = self.filled()
        left_over[rows[rows >= 0]] = False
        waiting = np.flatnonzero(left_over)
        columns = self.take(np.concatenate([rows, waiting]))._columns
        return type(self)(columns, len(rows), Texts.of(ids[at] for at in waiting.tolist()))

    # On disk

    def packed(self) -> tuple[bytes, Ints]:
        """A layout in JSON, and one array of bytes that holds all the others."""
        pack = _Pack()
        columns = {
            name: {
                "kind": column.kind.name,
                "values": [pack.add(column.values.text), pack.add(column.values.starts)],
                "codes": pack.add(column.codes),
                "starts": None if column.starts is None else pack.add(column.starts),
            }
            for name, column in self._columns.items()
        }
        waiting = [pack.add(self.waiting.text), pack.add(self.waiting.starts)]
        layout = {"rows": self._size, "columns": columns, "waiting": waiting}
        return json.dumps(layout).encode(), np.concatenate(pack.pieces)

    @classmethod
    def unpacked(cls, layout: bytes, data: Ints) -> Self:
        """The fields that `packed` gave. No array is copied."""
        record = json.loads(layout)
        array = partial(_array, data)
        columns = {
            name: Column(
                KINDS[column["kind"]],
                Texts(*map(array, column["values"])),
                array(column["codes"]),
                array(column["starts"]) if column["starts"] else None,
            )
            for name, column in record["columns"].items()
        }
        return cls(columns, record["rows"], Texts(*map(array, record["waiting"])))


def _mask(columns: dict[str, Column], size: int, condition: Condition) -> Mask:
    if condition.field not in columns:
        known = listed([repr(name) for name in columns], 100)
        raise InvalidInput(f"There is no field {condition.field[:60]!r}. The fields are: {known}.")
    return columns[condition.field].mask(condition, size)


class _Pack:
    """Arrays end to end, each aligned."""

    def __init__(self) -> None:
        self.pieces: list[Ints] = []
        self._size = 0

    def add(self, array: Ints) -> dict[str, Any]:
        """Where the array will lie."""
        place = {"dtype": array.dtype.str, "offset": self._size, "count": len(array)}
        padding = np.zeros(-array.nbytes % _ALIGNMENT, np.uint8)
        self.pieces += [array.view(np.uint8), padding]
        self._size += array.nbytes + len(padding)
        return place


def _array(data: Ints, place: dict[str, Any]) -> NDArray[Any]:
    return np.frombuffer(data, place["dtype"], place["count"], place["offset"])
