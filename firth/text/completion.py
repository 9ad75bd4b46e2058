"""Names that hold what someone has typed so far."""

from collections.abc import Iterable

import numpy as np

from firth.arrays import Ints, Mask
from firth.text.tokenizer import MAX_WORD, fold

MOST_PARTS = 8
"""Of a longer text, only so many words are looked for."""
_NEWLINE = ord("\n")
_ENDS_WORD = np.array([byte < 128 and not chr(byte).isalnum() for byte in range(256)])


class Completer:
    """Searches the folded spellings of some names, which it keeps as one array of bytes."""

    def __init__(self, names: Iterable[str], plain_i: bool) -> None:
        lines = "".join(f"\n{fold(name, plain_i)}" for name in names)
        self._text = np.frombuffer(f"{lines}\n".encode(), np.uint8)
        self._breaks = np.flatnonzero(self._text == _NEWLINE)
        self._plain_i = plain_i

    def matching(self, typed: str) -> Ints:
        """The rows of the names that hold each typed word.

        First come those that are the text, then those that start with it, and then those with a word that does.
        """
        folded = fold(typed[:MAX_WORD], self._plain_i)
        if not folded:
            return np.arange(len(self._breaks) - 1)
        parts = [part for part in folded.split("_") if part][:MOST_PARTS] or [folded]
        places = [self._places(part) for part in parts]
        holds_all = np.logical_and.reduce([self._rows_at(found) for found in places])
        starts_word = self._rows_at(places[0][_ENDS_WORD[self._text[places[0] - 1]]])
        starts = self._rows_at(self._places(f"\n{folded}"))
        equals = self._rows_at(self._places(f"\n{folded}\n"))
        rows = np.flatnonzero(holds_all)
        return rows[np.lexsort([~starts_word[rows], ~starts[rows], ~equals[rows]])]

    def _places(self, part: str) -> Ints:
        first, *rest = part.encode(errors="surrogatepass")
        places = np.flatnonzero(self._text[: max(len(self._text) - len(rest), 0)] == first)
        for offset, byte in enumerate(rest, 1):
            places = places[self._text[places + offset] == byte]
        return places

    def _rows_at(self, places: Ints) -> Mask:
        """Which names the places lie in. A line break belongs to the name after it."""
        rows = np.searchsorted(self._breaks, places, side="right") - 1
        return np.bincount(rows, minlength=len(self._breaks) - 1) > 0
