"""word2vec's binary format: a header, then each word, a space and its float32 values."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from firth.formats.intake import LONG_WORD, Block, Intake
from firth.formats.text import HEADER, NUMBER
from firth.text.tokenizer import MAX_WORD

REPLACE = "If its words were cut mid-character, use --encoding-errors replace"


def is_binary(head: bytes, encoding: str) -> bool:
    """Whether a header stands above what is not a word and numbers, and does not look like text at all."""
    header = _header(head)
    if not header:
        return False
    body = head[header.end() :]
    dimensions = int(header[2])
    fields = re.split(rb"[\r\n]", body.lstrip(), maxsplit=1)[0].decode("latin-1").split()
    if len(fields) > dimensions and all(map(NUMBER.fullmatch, fields[-dimensions:])):
        return False
    vector = body.partition(b" ")[2][: max(4 * dimensions, 256)]
    return bool(re.search("[\x00-\x08\x0e-\x1f]|\ufffd.", vector.decode(encoding, "replace"), re.DOTALL))


def _header(head: bytes) -> re.Match[str] | None:
    return HEADER.match(head[:200].decode("latin-1"))


@dataclass
class BinaryReader:
    """Reads one file."""

    intake: Intake
    encoding: str
    errors: str

    def blocks(self, head: bytes, chunks: Iterable[bytes]) -> Iterator[Block]:
        """The records of a file whose first bytes are `head`."""
        header = _header(head)
        assert header
        self.intake.declare(1, int(header[1]), int(header[2]))
        self.intake.unit = "record"
        size = 4 * int(header[2])
        data = b""
        offset = 0
        at = header.end()
        for chunk in chunks:
            data += chunk
            names, rows, at = self._records(data, at, size)
            if names:
                places = range(self.intake.rows + 1, self.intake.rows + 1 + len(names))
                vectors = np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), -1)
                yield Block(places, self._words(places, names), vectors)
            data = data[at:]
            offset += at
            at = 0
            if len(data) > size + 4 * MAX_WORD + 2:
                raise self.intake.fail(self.intake.rows + 1, LONG_WORD)
        self._check_end(data, offset)

    def _records(self, data: bytes, at: int, size: int) -> tuple[list[bytes], list[memoryview], int]:
        """The words and vectors of the whole records from `at` on, and where they end."""
        names = []
        rows = []
        view = memoryview(data)
        last_space = max(len(data) - size, 0)
        for _ in range(self.intake.room):
            space = data.find(b" ", at, last_space)
            if space < 0:
                break
            name = data[at:space].lstrip(b"\r\n")
            if not name and data[space + 1] == ord(" "):  # the word is itself a space
                space += 1
                if space == last_space:
                    break
            at = space + 1 + size
            names.append(name)
            rows.append(view[space + 1 : at])
        return names, rows, at

    def _check_end(self, rest: bytes, offset: int) -> None:
        if rest.strip():
            where = "vector" if b" " in rest else "word"
            start = offset + len(rest) - len(rest.lstrip())
            cause = f"the file ends inside a {where} (the record starts at byte {start:,})"
            raise self.intake.fail(self.intake.rows + 1, cause)

    def _words(self, records: range, names: list[bytes]) -> list[str]:
        """All at once, or one by one to find the fault."""
        with suppress(UnicodeError):
            words = b"\n".join(names).decode(self.encoding).split("\n")
            if len(words) == len(names):
                return words
        return list(map(self._word, records, names))

    def _word(self, record: int, name: bytes) -> str:
        if b"\n" in name:
            raise self.intake.fail(record, "no word stands where one should. Check the header's dimension")
        try:
            return name.decode(self.encoding, self.errors)
        except UnicodeError:
            cause = f"not valid {self.encoding.upper()}. Name the file's encoding with --encoding"
            raise self.intake.fail(record, f"{cause}. {REPLACE}") from None
