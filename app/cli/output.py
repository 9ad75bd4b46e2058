"""Results on standard output, as JSON or as a table."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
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


def print_results(header: Sequence[str], results: Sequence[Mapping[str, Any]], fields: Sequence[str]) -> None:
    """Print a table of these keys of each result, and then of these of its `fields`."""
    rows = (
        [*(result[key] for key in header), *(field_text(result["fields"].get(name, "-")) for name in fields)]
        for result in results
    )
    print_table(with_field_names(header, fields), rows)


def with_field_names(header: Sequence[str], fields: Sequence[str]) -> list[str]:
    """A header with a column for each field. One that has the name of another column is told apart."""
    return [*header, *(f"fields.{name}" if name in header else name for name in fields)]


def field_text(value: Any) -> str:
    """A field's value in full: text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    if type(value) is int:
        return f"{value:,}"
    return str(value)
