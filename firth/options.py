"""Settings classes that describe themselves, so that flags, checks and docs have one source."""

import math
import os
import sys
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin

from firth import checks
from firth.errors import InvalidInput

LARGEST = {int: 2**63 - 1, float: sys.float_info.max}


def option(default: Any, help: str, least: float | None = None, most: float | None = None) -> Any:
    return field(default=default, metadata={"help": help, "least": least, "most": most})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def cpu_count() -> int:
    """The CPUs that this process may really use, within a container's quota."""
    import joblib

    return joblib.cpu_count()


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each field against its type and range, and names it as the command line does."""

    def __new__(cls, *unnamed: Any, **given: Any) -> Self:
        names = [setting.name for setting in fields(cls)]
        if unnamed:
            raise InvalidInput(f"{cls.__name__} takes its options by name: {', '.join(names)}.")
        checks.keywords(cls.__name__, given, names)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))


def _checked(setting: Field[Any], value: Any) -> Any:
    kinds = get_args(setting.type) if get_origin(setting.type) in (Union, UnionType) else (setting.type,)
    kind = kinds[0]
    name = flag(setting.name)
    if value is None and NoneType in kinds:
        return None
    if get_origin(kind) is Literal and not (isinstance(value, str) and value in get_args(kind)):
        raise checks.refusal(name, f"one of {', '.join(get_args(kind))}", value)
    if get_origin(kind) is list:
        values = [value] if isinstance(value, str | os.PathLike) else checks.many(name, value)
        return [_text(name, each) for each in values]
    if kind is bool:
        return checks.switch(name, value)
    if kind is str:
        return _text(name, value)
    if kind in LARGEST:
        return _number(name, value, kind, setting.metadata.get("least"), setting.metadata.get("most"))
    return value


def _text(name: str, value: Any) -> str:
    return checks.string(name, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _number(name: str, value: Any, kind: type, least: float | None, most: float | None) -> Any:
    if isinstance(value, bool) or not isinstance(value, Integral if kind is int else Real):
        raise checks.refusal(name, "a whole number" if kind is int else "a finite number", value)
    number = int(value) if isinstance(value, Integral) else float(value)
    if kind is float and not abs(number) <= (math.inf if most == math.inf else LARGEST[float]):
        raise checks.refusal(name, "a finite number", value)
    if least is not None and number < least:
        raise checks.refusal(name, f"at least {least:g}", value)
    most = LARGEST[kind] if most is None else most
    if number > most:
        raise checks.refusal(name, f"at most {most:,}", value)
    return kind(number)
