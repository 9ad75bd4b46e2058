"""Checks of what a Python caller passes. Each gives the value in its plain form, or an error that names it."""

import inspect
import reprlib
from collections.abc import Callable, Collection, Iterable
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeGuard, TypeVar

from firth.errors import InvalidInput

P = ParamSpec("P")
T = TypeVar("T")


def refusal(name: str, wanted: str, value: object) -> InvalidInput:
    """The error for a bad value, which is cut short if it is long."""
    try:
        shown = reprlib.repr(value)
    except ValueError:  # Python prints no integer of more than a few thousand digits
        shown = "so large a number"
    return InvalidInput(f"{name} must be {wanted}, not {shown}.")


def switch(name: str, value: object) -> bool:
    """True or false, which a string such as "false" is not."""
    if value is True or value is False:
        return value
    if getattr(value, "shape", ()) == () and value in (0, 1):  # such as NumPy's own booleans
        return bool(value)
    raise refusal(name, "True or False", value)


def positive(name: str, value: Any) -> int:
    """A whole number from 1 up."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise refusal(name, "a whole number", value)
    if value < 1:
        raise refusal(name, "at least 1", value)
    return int(value)


def string(name: str, value: object) -> str:
    """One string."""
    if not isinstance(value, str):
        raise refusal(name, "a string", value)
    return value


def many(name: str, values: Iterable[T]) -> Iterable[T]:
    """Any iterable but a string, which would be taken for its characters."""
    if isinstance(values, str):
        raise InvalidInput(f"{name} must be a list, not one string. Write [{values[:40]!r}].")
    if isinstance(values, bytes):
        raise refusal(name, "a list", values)
    try:
        return iter(values)
    except TypeError:
        raise refusal(name, "a list", values) from None


def is_word(value: object) -> TypeGuard[Any]:
    """Whether a value can name a word or a document: a string, or an integer that is short enough to print."""
    if isinstance(value, str):
        return True
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value).bit_length() < 4096


def word(name: str, value: object) -> str:
    """A string, or the digits of an id that is given as an integer."""
    if not is_word(value):
        raise refusal(name, "a string or an integer", value)
    return str(value)


def strings(name: str, values: Iterable[str | int]) -> list[str]:
    """A new list of the strings. As in JSON, an integer stands for its digits."""
    found = values if type(values) in (list, tuple) else many(name, values)
    return [value if isinstance(value, str) else word(f"Each of {name}", value) for value in found]


def word_rows(name: str, rows: Iterable[Iterable[str]], width: int) -> list[str]:
    """The words of rows that each hold `width` of them, in one flat list."""
    words: list[str] = []
    for row in many(name, rows):
        is_ordered = isinstance(row, (list, tuple)) or (isinstance(row, Iterable) and not isinstance(row, str | set))
        if not is_ordered or len(found := list(row)) != width:
            raise refusal(f"Each of {name}", f"a list of {width} words", row)
        words += found
    return strings(f"the words in {name}", words)


GENSIM_NAMES = {
    "alpha": "learning_rate",
    "iter": "epochs",
    "max_final_vocab": "max_words",
    "max_vocab_size": "max_words",
    "norm": "unit",
    "ns_exponent": "noise_power",
    "num_topics": "dimensions",
    "restrict_vocab": "top",
    "sg": "architecture",
    "size": "dimensions",
    "topn": "k",
    "vector_size": "dimensions",
    "workers": "threads",
}


def keywords(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first keyword that is not known, and name the one that was meant."""
    for name in given:
        if name not in known:
            meant = GENSIM_NAMES.get(name)
            remedy = f"Use {meant}." if meant in known else f"It takes: {', '.join(known)}."
            raise InvalidInput(f"{owner} has no option {name!r}. {remedy}") from None


def explained(method: Callable[P, T]) -> Callable[P, T]:
    """Turn Python's `TypeError` for a call that does not fit a method into an error with the remedy."""

    @wraps(method)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return method(*args, **kwargs)
        except TypeError:
            _check_call(method, args, kwargs)
            raise

    return call


def _check_call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    owner = method.__qualname__.removesuffix(".__init__")
    signature = inspect.signature(method)
    parameters = list(signature.parameters.values())[1:]
    known = [parameter.name for parameter in parameters if parameter.kind is not parameter.VAR_KEYWORD]
    if len(known) == len(parameters):  # otherwise the method checks its own
        keywords(owner, kwargs, known)
    try:
        signature.bind(*args, **kwargs)
    except TypeError as error:
        raise InvalidInput(f"{owner}: {error}. It takes: {', '.join(known)}.") from None
