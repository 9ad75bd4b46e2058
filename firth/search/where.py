"""`Where`: conditions on fields, from JSON, Python, a query string or the command line."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

from firth import checks
from firth.errors import InvalidInput

Scalar = str | int | float | bool

BOUNDS = {">=": "gte", "<=": "lte", ">": "gt", "<": "lt"}
LARGEST_INTEGER = 10**4000
"""Python reads and writes no integer that is much longer."""
_SIGN = re.compile(r"!=|[<>]=?|=")
_FORMS = "FIELD=VALUE, or the same with >=, <=, > or <"


class Condition(NamedTuple):
    """What one field must hold. Values are spelt out, since only the field knows whether "7" is a number."""

    field: str
    values: tuple[str, ...] | None
    """Any of these; None allows all."""
    bounds: tuple[tuple[str, str], ...] = ()
    """Such as ("gte", "5")."""

    @property
    def operands(self) -> list[str]:
        """Every value and bound."""
        return [*(self.values or ()), *(value for _, value in self.bounds)]


@dataclass(frozen=True)
class Where:
    """Conditions that must all hold. It can be hashed, and equal ones keep the same rows."""

    conditions: tuple[Condition, ...]

    @classmethod
    def of(cls, given: Any) -> Self | None:
        """From `{"tag": ["a", "b"], "price": {"gte": 5}}` or `["tag=a", "tag=b", "price>=5"]`; None if it is empty."""
        if isinstance(given, cls):
            return given
        if isinstance(given, Mapping):
            conditions = [_condition(field, wanted) for field, wanted in given.items()]
        elif isinstance(given, str | list | tuple):
            conditions = _parse([given] if isinstance(given, str) else given)
        else:
            raise checks.refusal("where", "a dict such as {'category': 'tea'}", given)
        return cls(tuple(conditions)) if conditions else None

    @property
    def operands(self) -> list[str]:
        """Every value and bound."""
        return [operand for condition in self.conditions for operand in condition.operands]


def plain(value: object) -> Scalar | None:
    """One value as text, a finite number or a boolean; None if it is no such thing. A date is ISO text."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, date | time):
        return value.isoformat() if value == value else None  # a data frame's missing time equals nothing
    if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b":
        return None if getattr(value, "shape", ()) else bool(value)
    if isinstance(value, Decimal) and value.is_finite() and value.adjusted() < 4000 and value == int(value):
        return int(value)
    if isinstance(value, Integral):
        if abs(int(value)) >= LARGEST_INTEGER:
            raise checks.refusal("A field's integer", "at most 4,000 digits long", value)
        return int(value)
    return float(value) if isinstance(value, Real | Decimal) and math.isfinite(value) else None


def spelt(value: Scalar) -> str:
    """A value as a query string has it: 7.0 is "7", and True is "true"."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else value)


def _condition(field: object, wanted: Any) -> Condition:
    name = checks.string("A field in where", field)
    if isinstance(wanted, Mapping):
        if not wanted or not wanted.keys() <= set(BOUNDS.values()):
            raise checks.refusal(f"The range of {name[:60]!r}", "made of gte, gt, lte and lt", wanted)
        return Condition(name, None, tuple((bound, _operand(name, value)) for bound, value in wanted.items()))
    is_many = isinstance(wanted, Iterable) and not isinstance(wanted, str | bytes) and getattr(wanted, "ndim", 1) > 0
    return Condition(name, tuple(_operand(name, value) for value in (wanted if is_many else [wanted])))


def _operand(field: str, given: object) -> str:
    value = plain(given)
    if value is None:
        raise checks.refusal(f"A value for {field[:60]!r}", "text, a finite number, true or false", given)
    return spelt(value)


def _parse(clauses: Iterable[object]) -> list[Condition]:
    """Several values for one field are alternatives."""
    by_field: dict[str, list[tuple[str, str]]] = {}
    for clause in clauses:
        field, sign, value = _split(checks.string("Each where", clause))
        by_field.setdefault(field, []).append((sign, value))
    return [
        Condition(
            field,
            tuple(value for sign, value in tests if sign == "=") or None,
            tuple((BOUNDS[sign], value) for sign, value in tests if sign != "="),
        )
        for field, tests in by_field.items()
    ]


def _split(clause: str) -> tuple[str, str, str]:
    """At the first sign, so the value may hold any character. `price >= 5` loses its spaces."""
    sign = _SIGN.search(clause)
    if not sign or not clause[: sign.start()].strip():
        raise InvalidInput(f"where must be {_FORMS}, not {clause[:60]!r}. In a shell, put it in quotes.")
    if sign[0] == "!=":
        raise InvalidInput(f"where has no !=, as in {clause[:60]!r}. Write {_FORMS}.")
    field = clause[: sign.start()]
    value = clause[sign.end() :]
    return field.strip(), sign[0], value.strip() if field.endswith(" ") else value
