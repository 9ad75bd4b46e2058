"""Turn the column of --order-by, which holds numbers or dates, into numbers that sort the same way."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import orjson

from firth.arrays import Floats
from firth.tables import Batch, as_number, is_missing
from firth.tables.values import GAPS, is_number

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_EXACT = 2**53
_CLOCK = re.compile(r"[ ,T]+(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$", re.I)
_PLAIN_ISO = re.compile(r"(?:\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?\n)*+", re.ASCII)
_PLAIN_NUMBERS = re.compile(r"[-0-9.\n]*")
_CERTAIN_DAYS = ("%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%d/%b/%y")
_DOUBTFUL_DAYS = (("%d/%m/%Y", "%d/%m/%y"), ("%m/%d/%Y", "%m/%d/%y"), ("%y/%m/%d",))


@dataclass(frozen=True)
class Spelling:
    """One way to read the column: as numbers with a decimal mark, or as dates with the day and month in one order."""

    mark: str = ""
    days: tuple[str, ...] = ()

    def times(self, batch: Batch, column: int) -> Floats:
        """Two floats for each cell, or NaN if it is empty: the nearest to its value, and what that leaves over."""
        result = np.zeros((len(batch.lines), 2))
        quick = self._quickly(batch.columns[column])
        if quick is not None and not (abs(quick) >= _EXACT).any():
            result[:, 0] = quick
            return result
        values = batch.converted(column, self._checked)
        result[:, 0] = values
        for at in np.flatnonzero(abs(result[:, 0]) >= _EXACT).tolist():
            result[at, 1] = values[at] - int(result[at, 0])
        return result

    def value(self, cell: Any) -> int | float | None:
        """The cell's number, or the microseconds of its date. A date without a zone counts as UTC."""
        if self.mark:
            return cell / _MICROSECOND if isinstance(cell, timedelta) else as_number(cell, self.mark)
        moment = _moment(cell, self.days) if isinstance(cell, str) else cell
        if not isinstance(moment, date):
            return None
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND

    def _checked(self, cell: Any) -> int | float:
        if _is_gap(cell):
            return np.nan
        value = self.value(cell)
        if value is None or abs(value) > 1e300:
            raise ValueError(f"--order-by needs all numbers or all dates, such as 2024-01-31, not {str(cell)[:60]!r}")
        return value

    def _quickly(self, cells: list[Any]) -> Floats | None:
        with suppress(TypeError, ValueError, OverflowError):
            if self.mark and set(map(type, cells)) <= {int, float}:
                return np.array(cells, np.float64)
            text = "\n".join(cells)
            if self.mark == "." and _PLAIN_NUMBERS.fullmatch(text):
                numbers = orjson.loads("[" + text.replace("\n", ",") + "]")  # the quickest parser of numbers
                return np.array(numbers, np.float64).reshape(len(cells))
            if self.days and _PLAIN_ISO.fullmatch(text + "\n"):
                return np.array(cells, "datetime64[us]").astype(np.float64)
        return None


def find_spelling(batches: Iterable[Batch]) -> Spelling:
    """The spelling of the batches' one column. They are read only as far as it takes to settle that."""
    viable = [Spelling(mark) for mark in ".,"] + [Spelling(days=days) for days in _DOUBTFUL_DAYS]
    doubt = None
    has_certain = False
    for batch in batches:
        for line, cell in zip(batch.lines, batch.columns[0], strict=True):
            if _is_gap(cell):
                continue
            values = {spelling: spelling.value(cell) for spelling in viable}
            fitting = [spelling for spelling in viable if values[spelling] is not None]
            if is_number(cell):  # 20240131 is also a date
                fitting = [spelling for spelling in fitting if spelling.mark] or fitting
            if len(fitting) < 2:
                return (fitting or viable)[0]
            viable = fitting
            if len({values[spelling] for spelling in viable}) > 1:
                doubt = doubt or batch.table.fail(line, _doubt(cell, viable[0]))
            else:
                has_certain = True
        if has_certain and not doubt and not re.match(r"\d\d?\D\d\d?\D\d", str(cell)):
            break
    if doubt and (has_certain or viable[0].days):  # numbers that are all like 1.250 have one order either way
        raise doubt
    return viable[0]


def _doubt(cell: str, spelling: Spelling) -> str:
    if spelling.mark:
        return f"the mark in {cell!r} may be for decimals or thousands, and no row settles it. Write plain numbers"
    return f"{cell!r} may have its day or its month first, and no row settles it. Write dates as 2024-01-31"


def _is_gap(cell: Any) -> bool:
    return is_missing(cell) or (isinstance(cell, str) and cell in GAPS)


def _moment(text: str, days: tuple[str, ...]) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    clock = _CLOCK.search(text[:100])
    day = _day(text[: clock.start() if clock else 100], days)
    if not day or not clock:
        return day
    hour, rest, half, zone = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    with suppress(ValueError):
        return datetime.combine(day, time.fromisoformat(f"{hours:02}{rest}{'' if zone.isalpha() else zone}"))
    return None


@lru_cache(1 << 16)
def _day(text: str, days: tuple[str, ...]) -> datetime | None:
    """With points between its numbers, a date has its day first. With its year first, every number has two digits."""
    forms = days if "." not in text or days[0].startswith("%d") else ()
    if days[0].startswith("%y") and not re.fullmatch(r"\d\d([-/])\d\d\1\d\d", text):
        forms = ()
    for form in (*_CERTAIN_DAYS, *forms):
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/., ]+", "/", text), form)
    return None
