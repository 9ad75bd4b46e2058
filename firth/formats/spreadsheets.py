"""Which words a spreadsheet would run."""

import re

_FORMULA = re.compile(r"[\s\x00\ufeff]*[=+\-@＝＋－＠\t\r]")
_NUMBER = re.compile(r" *[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def is_formula(cell: str) -> bool:
    """Whether the cell starts as a formula does, and is more than a plain number such as -5."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
