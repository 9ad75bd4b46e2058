"""Settings classes that describe themselves, so that flags, checks and docs have one source."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import Field, dataclass, field, fields
from functools import cache, partial
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Self, Union, cast, get_args, get_origin

from firth import checks
from firth.errors import InvalidInput

LARGEST = {int: 2**63 - 1, float: sys.float_info.max}
Check = Callable[[Any], Any]


def option(default: Any, help: str, least: float | None = None, most: float | None = None) -> Any:
    """A field of an `Options` class. A number must be finite, unless `most` is infinity."""
    return field(default=default, metadata={"help": help, "least": least, "most": most})


def flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def is_parsed(kind: Any) -> bool:
    """Whether an option's type, optional or not, is a class whose `of` makes it. Its flag is then repeatable text."""
    return any(hasattr(each, "of") for each in (kind, *get_args(kind)))


def cpu_count() -> int:
    """The CPUs that this process may really use, within a container's quota."""
    import joblib

    return joblib.cpu_count()


@dataclass(frozen=True, kw_only=True)
class Options:
    """Checks each field against its type and range."""

    def __new__(cls, *unnamed: Any, **given: Any) -> Self:
        rules = _rules(cast(Any, cls))
        if unnamed:
            raise InvalidInput(f"{cls.__name__} takes its options by name: {', '.join(rules)}.")
        if not given.keys() <= rules.keys():
            checks.keywords(cls.__name__, given, rules)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        values = vars(self)
        for name, (check, plain_default) in _rules(cast(Any, type(self))).items():
            if values[name] is not plain_default:
                values[name] = check(values[name])

    @staticmethod
    def name_in_errors(name: str) -> str:
        """How a message names an option: as the command line does."""
        return flag(name)


class _Rule(NamedTuple):
    check: Check
    plain_default: Any
    """A value that needs no check."""


@cache
def _rules(options: Any) -> dict[str, _Rule]:
    return {setting.name: _rule(options.name_in_errors(setting.name), setting) for setting in fields(options)}


def _rule(name: str, setting: Field[Any]) -> _Rule:
    kinds = get_args(setting.type) if get_origin(setting.type) in (Union, UnionType) else (setting.type,)
    check = _check_for(name, kinds[0], setting)
    if NoneType in kinds:
        return _Rule(lambda value: None if value is None else check(value), None)
    return _Rule(check, object() if setting.default == () else setting.default)


def _check_for(name: str, kind: Any, setting: Field[Any]) -> Check:
    if get_origin(kind) is Literal:
        return partial(_choice, name, get_args(kind))
    if get_origin(kind) is list:
        return partial(_texts if setting.default == () else checks.strings, name)
    if is_parsed(kind):
        return kind.of
    if kind in LARGEST:
        return partial(_number, name, kind, setting.metadata.get("least"), setting.metadata.get("most"))
    return partial(checks.switch if kind is bool else _text, name)


def _choice(name: str, choices: tuple[str, ...], value: Any) -> str:
    if not (isinstance(value, str) and value in choices):
        raise checks.refusal(name, f"one of {', '.join(choices)}", value)
    return value


def _text(name: str, value: Any) -> str:
    return checks.string(name, os.fspath(value) if isinstance(value, os.PathLike) else value)


def _texts(name: str, value: Any) -> list[str]:
    """As a repeatable flag, which may also be given once."""
    values = [value] if isinstance(value, str | os.PathLike) else checks.many(name, value)
    return [_text(name, each) for each in values]


def _number(name: str, kind: type, least: float | None, most: float | None, value: Any) -> Any:
    family = Integral if kind is int else Real
    if type(value) is not kind and (isinstance(value, bool) or not isinstance(value, family)):
        raise checks.refusal(name, "a whole number" if kind is int else "a number", value)
    number: float = int(value) if isinstance(value, int | Integral) else float(cast(Real, value))
    most = LARGEST[kind] if most is None else most
    if kind is float and not abs(number) <= max(most, LARGEST[float]):
        raise checks.refusal(name, "a number" if most == math.inf else "a finite number", value)
    if least is not None and number < least:
        raise checks.refusal(name, f"at least {least:g}", value)
    if number > most:
        raise checks.refusal(name, f"at most {most:,}", value)
    return kind(number) if abs(number) <= LARGEST[float] else number
