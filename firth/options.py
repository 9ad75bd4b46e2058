"""Settings classes that describe themselves, so that flags, checks and docs have one source."""

import math
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from firth.errors import InvalidInput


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

    def __post_init__(self) -> None:
        for setting in fields(self):
            object.__setattr__(self, setting.name, _checked(setting, getattr(self, setting.name)))


def _checked(setting: Field[Any], value: Any) -> Any:
    kinds = get_args(setting.type) if get_origin(setting.type) in (Union, UnionType) else (setting.type,)
    kind, least, most = kinds[0], setting.metadata.get("least"), setting.metadata.get("most")

    def refuse(wanted: str) -> InvalidInput:
        return InvalidInput(f"{flag(setting.name)} must be {wanted}, not {value!r}.")

    if value is None and NoneType in kinds:
        return None
    if get_origin(kind) is Literal and value not in get_args(kind):
        raise refuse(f"one of {', '.join(get_args(kind))}")
    if get_origin(kind) is list:
        return [value] if isinstance(value, str) else list(value)
    if kind not in (int, float):
        return value
    if not isinstance(value, Integral if kind is int else Real) or not -math.inf < float(value) < math.inf:
        raise refuse("a whole number" if kind is int else "a finite number")
    if least is not None and value < least:
        raise refuse(f"at least {least:g}")
    if most is not None and value > most:
        raise refuse(f"at most {most:,g}")
    return kind(value)
