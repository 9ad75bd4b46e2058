"""From a method's settings class to the code that runs it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from firth.errors import InvalidInput
from trainer.corpus.encoded import EncodedCorpus
from trainer.methods.fit import Checkpoint, Fit
from trainer.runtime.workspace import Workspace
from trainer.settings import METHODS, Method, Update

Resume = Callable[[EncodedCorpus, Any, Update, Checkpoint, Workspace], Fit]


class Implementation(NamedTuple):
    """The functions of a method's module. The second argument of each is of the method's settings class."""

    fit: Callable[[EncodedCorpus, Any, Workspace], Fit]
    resume: Resume | None
    """Goes on training from a checkpoint. A method that cannot do so leaves it out."""


def implementation_of(method: type[Method]) -> Implementation:
    """Import a method's module, and take its functions."""
    module = import_module(method.module)
    return Implementation(module.fit, getattr(module, "resume", None))


def check_settings(settings: object) -> None:
    """Refuse anything but the settings of a method."""
    if type(settings) not in METHODS.values():
        *others, last = (f"{method.__name__}()" for method in METHODS.values())
        raise InvalidInput(f"The settings must be {', '.join(others)} or {last}, not {settings!r}.")
