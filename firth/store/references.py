"""How a model is named: `NAME` for its live version, or `NAME@3`."""

import re
from typing import NamedTuple

from firth.errors import InvalidInput

NAME = re.compile(r"(?!default$)[a-z0-9_]([a-z0-9_.-]{0,98}[a-z0-9_-])?")
NUMBER = re.compile(r"[1-9][0-9]{0,8}")


class Reference(NamedTuple):
    """A name, with a version unless the live one is meant."""

    name: str
    version: int | None


def check_name(name: str) -> str:
    """The name, if a model may have it."""
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise InvalidInput(
            f"{str(name)[:120]!r} is not a model name. Use up to 100 lower-case letters, digits, '-', '_' and '.', "
            "with no '.' at either end; 'default' is reserved."
        )
    return name


def parse_reference(reference: str) -> Reference:
    """Split `NAME` or `NAME@3`."""
    name, at, version = str(reference).partition("@")
    if at and not NUMBER.fullmatch(version):
        raise InvalidInput(f"{reference[:120]!r} is not a model: write NAME or NAME@3.")
    return Reference(check_name(name), int(version) if at else None)
