"""Compiled loops over plain arrays. Python checks their input.

Numba's cache does not notice a change to a callee in another file. So a kernel and all that it
calls share a module; after editing `lanes.py` or `logistic.py`, delete this folder's `__pycache__`.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in "fast" except the promise of no NaN or infinity, which would hide divergence.
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk."""
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # there is no folder that the cache may be written to
        return njit(**_OPTIONS)(function)


def inline(function: Function) -> Function:
    """A part of a kernel. It may not allocate, and so counts no references."""
    return njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause when the first kernel is compiled."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith(__name__):
            self.said = True
            logging.getLogger("firth").info("Compiling for this CPU. It takes a few seconds, the first time only.")

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
