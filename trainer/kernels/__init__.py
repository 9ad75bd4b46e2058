"""Compiled loops over plain arrays. Python checks their input.

Numba's cache does not notice a change to a callee in another file. So a kernel and all that it
calls share a module; after editing `lanes.py` or `logistic.py`, delete this folder's `__pycache__`.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in "fast" except the promise of no NaN or infinity, which would hide divergence.
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz", "afn"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first imports all that the compiler knows, and SciPy. Loading needs only the runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the result on disk."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # there is no folder that the cache may be written to
        compiled._cache = _Cache(function)
    return compiled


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
