"""`Texts`: any strings, held as two flat arrays that processes can map and share."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from firth.arrays import Ints
from firth.errors import InvalidInput


class Texts:
    """String `i` is the UTF-8 of `text[starts[i] : starts[i + 1]]`."""

    def __init__(self, text: Ints, starts: Ints) -> None:
        self.text = text
        self.starts = starts
        # A memoryview gives single items far more quickly than an array does.
        self._text_view = text.data
        self._starts_view = starts.data

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        """These strings, in their order."""
        text = bytearray()
        starts = [0]
        for string in strings:
            try:
                text += string.encode()
            except UnicodeEncodeError as error:
                raise InvalidInput(f"A value holds half a character: {string[error.start :][:20]!r}.") from None
            starts.append(len(text))
        return cls(np.frombuffer(text, np.uint8), np.array(starts, np.min_scalar_type(len(text))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, at: int) -> str:
        return str(self._text_view[self._starts_view[at] : self._starts_view[at + 1]], "utf-8")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))
