"""Results on standard output, as JSON or as a table."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from app.cli.terminal import printable, printable_json


def print_json(content: Any) -> None:
    """Print one indented JSON document."""
    print(printable_json(json.dumps(content, ensure_ascii=False, indent=2)))


def print_json_lines(records: Iterable[Any]) -> None:
    """Print each record as one line of JSON."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    sys.stdout.writelines(printable_json(encode(record)) + "\n" for record in records)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print aligned columns, under a header unless it is empty. No cell is wrapped, cut or read as markup."""
    from rich.cells import cell_len, set_cell_size

    lines = [[printable(_cell(value)) for value in row] for row in (header, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = map(set_cell_size, line, widths)
        print("  ".join(padded).rstrip())


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    if type(value) is int:
        return f"{value:,}"
    return str(value)
