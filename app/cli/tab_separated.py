"""Long results as tab-separated rows, for a pipe or a spreadsheet."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from app.cli.output import field_text, with_field_names
from app.cli.terminal import note, printable
from firth.formats.spreadsheets import is_formula

if TYPE_CHECKING:
    from firth import Neighbor


def print_scored_pairs(
    header: Sequence[str], pairs: Iterable[tuple[str, "Neighbor"]], fields: Sequence[str], *, verbatim: bool
) -> None:
    """Stream results with their fields, safe for a terminal and, unless `verbatim`, a spreadsheet."""
    cell = cache(_Cells(verbatim=verbatim))
    print(*map(cell, with_field_names(header, fields)), sep="\t")
    for word, found in pairs:
        rest = "".join(f"\t{cell(field_text(found.fields.get(name, '')))}" for name in fields) if fields else ""
        sys.stdout.write(f"{cell(word)}\t{cell(found.word)}\t{found.score}{rest}\n")


class _Cells:
    """Makes tab-separated cells of texts, and notes the first that it has to escape."""

    def __init__(self, *, verbatim: bool) -> None:
        self._verbatim = verbatim
        self._exact = verbatim and not sys.stdout.isatty()
        self._noted = False

    def __call__(self, word: str) -> str:
        text = word if self._exact else self._escaped(word)
        if '"' in text or "\t" in text or "\r" in text or "\n" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _escaped(self, word: str) -> str:
        text = printable(word)
        if not self._verbatim and is_formula(word):
            text = f"'{text}"
        if text != word and not self._noted:
            self._noted = True
            note(
                f"Escaping words that a spreadsheet or a terminal would run: {word!r} is written as {text}. "
                "For the exact words, use --verbatim and write to a file or a pipe."
            )
        return text
