"""What a cell spells: a number, an id, a list, or nothing."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import orjson
import regex

GAPS = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"})
"""How programs write a missing value into a text table."""

_GROUPING = " \xa0\u202f'"
_NUMBERS = {
    mark: re.compile(
        rf"[-+−]?(?=[{mark}]?\d)([1-9]\d?\d?([{other}{_GROUPING}]\d{{3}})+|\d*)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_TO_PLAIN = {mark: str.maketrans(f"{mark}−", ".-", other + _GROUPING) for mark, other in (".,", ",.")}
_LONGEST_NUMBER = 400

_ZERO_FRACTION = regex.compile(r"\.0+$(?<=^-?[0-9]+\.0+)", regex.MULTILINE)
_WITH_EXPONENT = re.compile(r"^-?[0-9](\.[0-9]+)?[eE]\+[0-9]{2}$", re.MULTILINE)
_ROUNDED_IN_TEXT = 1e11
"""From here up, spreadsheets write a whole number with an exponent and only its first digits."""

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ELEMENT = re.compile(rf"(?:np\.\w+\()?({_QUOTED}|[-+]?[0-9.][-+0-9.eE]*+|nan|None)\)?+")
_LIST = re.compile(rf"""(?:[\[{{]|\((?=['"]))\s*+(?:{_ELEMENT.pattern}[\s,]*+)*+[\]}})]?""")


def is_missing(value: Any) -> bool:
    """Whether a cell is empty. NaN is how a data frame says so."""
    return value is None or value == "" or value != value


def trimmed(values: list[Any]) -> list[Any]:
    """The values, with no padding round those that are strings."""
    return [value.strip() if type(value) is str else value for value in values]


def as_number(value: Any, mark: str = ".") -> int | float | None:
    """The number that a cell holds or spells with this decimal mark, if any. Whole numbers are exact."""
    if not isinstance(value, str):
        if isinstance(value, bool) or not isinstance(value, Real | Decimal) or is_missing(value):
            return None
        return int(value) if isinstance(value, Integral) else float(value)
    if len(value) > _LONGEST_NUMBER or not _NUMBERS[mark].fullmatch(value):
        return None
    plain = value.translate(_TO_PLAIN[mark])
    return int(plain) if plain.lstrip("+-").isdecimal() else float(plain)


def is_number(value: Any) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return as_number(value) is not None or as_number(value, ",") is not None


def decimal_mark(values: Iterable[Any]) -> str | None:
    """The mark under which most of these cells are numbers, or None if all their commas are like that of 1,234."""
    texts = [value for value in values if isinstance(value, str) and is_number(value)]
    points = sum(as_number(text, ".") is not None for text in texts)
    commas = sum(as_number(text, ",") is not None for text in texts)
    if points == commas and any("," in text for text in texts):
        return None
    return "," if commas > points else "."


def as_id(value: Any) -> str:
    """A value as an exact id: 5012.0 is "5012", and a missing one is "". A ValueError says why it cannot be one."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict | tuple):
        raise ValueError(f"expected text or a list of tokens, but found a {type(value).__name__}")
    if is_missing(value):
        return ""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float) and abs(value) > 2**53:
        raise _rounded(value)
    return _ZERO_FRACTION.sub("", str(value))


def plain_ids(cells: list[str]) -> list[str]:
    """A text table's cells, with whole numbers in plain digits: pandas writes 5012.0, and R writes 1e+05.

    A no-break space, as comes with text that was pasted into a spreadsheet, is a space.
    """
    text = "\n".join(cells)
    if ".0" not in text and "+" not in text and "\xa0" not in text:
        return cells
    if text.count("\n") >= len(cells):
        return [cell if "\n" in cell else plain_ids([cell])[0] for cell in cells]
    if "+" in text:
        text = _WITH_EXPONENT.sub(_without_exponent, text)
    return _ZERO_FRACTION.sub("", text).replace("\xa0", " ").split("\n")


def _without_exponent(number: re.Match[str]) -> str:
    value = float(number[0])
    if abs(value) >= _ROUNDED_IN_TEXT:
        raise _rounded(number[0])
    return str(value) if value.is_integer() else number[0]


def _rounded(value: object) -> ValueError:
    return ValueError(f"the id {value} was saved as a rounded number, and has lost digits. Export its column as text")


def as_list(cell: str) -> list[Any] | None:
    """The list that a text cell spells as JSON, Python or NumPy do, if any."""
    if not cell.startswith(("[", "{", "(")) or not cell.endswith(("]", "}", ")")):
        return None
    with suppress(ValueError):
        parsed = orjson.loads(cell)
        if isinstance(parsed, list) and not may_be_rounded(parsed):
            return parsed
    if not _LIST.fullmatch(cell):
        return None
    if cell.startswith("[") and re.search(r"\s\.\.\.,?\s", re.sub(_QUOTED, "", cell)):
        raise ValueError("NumPy cut this list short with '...'. Save it again after .tolist()")
    with suppress(ValueError, SyntaxError):
        return [_element(text) for text in _ELEMENT.findall(cell)]
    return None


def _element(text: str) -> Any:
    if text[0] in "'\"":
        return ast.literal_eval(text) if "\\" in text else text[1:-1]
    if text == "None":
        return None
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


def may_be_rounded(values: list[Any]) -> bool:
    """Whether orjson may have made a float of an integer past 64 bits, somewhere in these values."""
    if set(map(type, values)) <= {str, int, type(None)}:
        return False
    try:
        return bool(re.search(rb"e\+?[1-9][0-9]+[],}]", orjson.dumps(values)))
    except TypeError:  # they are not from orjson, or are nested very deeply
        return True
