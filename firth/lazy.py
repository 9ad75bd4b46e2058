"""Imports that wait until they are needed: heavy modules, and optional extras."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from firth.errors import MissingExtra


def lazy_exports(package: str, **homes: str) -> Callable[[str], Any]:
    """A module `__getattr__` that finds each name in its submodule on first use."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return find


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of Firth's extras, or say how to install that."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"This needs the extra firth[{extra}]: run pip install '.[{extra}]' in Firth's source folder."
        ) from error
