"""Long results as tab-separated rows, for a pipe or a spreadsheet."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache

from app.cli.terminal import note, printable
from firth.formats.spreadsheets import is_formula


def print_scored_pairs(header: Sequence[str], rows: Iterable[tuple[str, str, float]], *, verbatim: bool) -> None:
    """Stream tab-separated rows, safe for a terminal and, unless `verbatim`, for a spreadsheet."""
    field = cache(_Fields(verbatim=verbatim))
    print(*header, sep="\t")
    sys.stdout.writelines(f"{field(first)}\t{field(second)}\t{score}\n" for first, second, score in rows)


class _Fields:
    """Makes tab-separated fields of words, and notes the first word that it has to escape."""

    def __init__(self, *, verbatim: bool) -> None:
        self._verbatim = verbatim
        self._exact = verbatim and not sys.stdout.isatty()
        self._noted = False

    def __call__(self, word: str) -> str:
        text = word if self._exact else self._escaped(word)
        if '"' in text or "\t" in text or "\r" in text:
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
