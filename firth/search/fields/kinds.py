"""The kinds of value that a field can hold: how each is read, ordered and compared."""

import math
import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from firth.search.where import Scalar

TRUTHS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")
_REST_OF_DAY = timedelta(days=1, microseconds=-1)


class Kind(NamedTuple):
    """Each function takes a value that is spelt out, and raises ValueError or KeyError if it is of another kind."""

    name: str
    wanted: str
    """What a value looks like, for messages."""
    value: Callable[[str], Scalar]
    first: Callable[[str], Any]
    """What values are sorted by."""
    last: Callable[[str], Any]
    """The same, but for a date without a time, which stands for its whole day."""
    has_ranges: bool


def _number(text: str) -> int | float:
    if text.strip().lstrip("+-").isdecimal():
        return int(text)
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def _truth(text: str) -> bool:
    return TRUTHS[text.lower()]


def _moment(text: str) -> datetime:
    if not _DATE.fullmatch(text):
        raise ValueError(text)
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _last_moment(text: str) -> datetime:
    return _moment(text) if ":" in text else _moment(text) + _REST_OF_DAY


TEXT = Kind("text", "text", str, str, str, has_ranges=False)
NUMBER = Kind("number", "a number such as 4.5", _number, _number, _number, has_ranges=True)
BOOLEAN = Kind("boolean", "true or false", _truth, _truth, _truth, has_ranges=False)
DATE = Kind("date", "a date such as 2026-01-31 or 2026-01-31T09:30Z", str, _moment, _last_moment, has_ranges=True)
KINDS = {kind.name: kind for kind in (TEXT, NUMBER, BOOLEAN, DATE)}


def is_date(text: str) -> bool:
    """Whether this is an ISO date, with or without a time."""
    try:
        return bool(_moment(text))
    except ValueError:
        return False


def kind_of(values: Collection[Scalar | None]) -> Kind:
    """The kind that all these values have. A mixture is text."""
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return BOOLEAN
    if types and types <= {int, float}:
        return NUMBER
    return DATE if types == {str} and all(is_date(str(value)) for value in values if value is not None) else TEXT
