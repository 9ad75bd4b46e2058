"""Read word2vec text and binary, GloVe and fastText `.vec` files, told apart by their content."""

import logging
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, filterfalse, takewhile
from typing import Literal

import numpy as np
import orjson

from firth.arrays import Floats
from firth.errors import BadFile, InvalidInput, listed
from firth.io.decoding import Undecodable, check_encoding, decode, line_blocks
from firth.io.files import File
from firth.io.locations import Location
from firth.manifest import Manifest
from firth.model import Model
from firth.search.table import Table
from firth.text.tokenizer import MAX_WORD
from firth.text.vocabulary import Vocabulary

log = logging.getLogger("firth")

MAX_ROWS, MAX_DIMENSIONS = 100_000_000, 65_536
HEADER = re.compile(r"\s*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*(\n|$)")
NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_REPLACE = "If its words were cut mid-character, use --encoding-errors replace."
_TO_TEXT = "KeyedVectors.save_word2vec_format"
_OTHER_KINDS = {
    # Current models start with a magic number, and older ones with four small settings.
    rb"\xba\x16\x4f\x2f|(.[\x00-\x03]\x00\x00){4}": (
        f"a fastText model. Import its .vec file, or write one with gensim: load_facebook_vectors, then {_TO_TEXT}"
    ),
    rb"\x80[\x02-\x05]": f"a Python pickle, such as gensim saves. Load it there and export it with {_TO_TEXT}",
    rb"\x93NUMPY": "a NumPy array, which has no words. In Python, publish firth.Model(words, vectors)",
    rb"PK\x03\x04": "a zip archive or a PyTorch file. Name an archive .zip, or export word2vec text",
    rb"\x89HDF|PAR1|SQLite format": "a database or table, not a vector file. Export word2vec text",
}


@dataclass
class _Block:
    places: Sequence[int]
    """The line or record of each row."""
    words: list[str]
    vectors: Floats


def read_vectors(
    path: Location,
    limit: int | None = None,
    encoding: str = "utf-8",
    encoding_errors: Literal["strict", "replace"] = "strict",
) -> Model:
    """A model with the file's words and values exactly as they are. `limit` takes the first rows only."""
    if limit is not None and limit < 1:
        raise InvalidInput(f"--limit must be at least 1, not {limit}.")
    if encoding_errors not in ("strict", "replace"):
        raise InvalidInput(f"--encoding-errors must be 'strict' or 'replace', not {encoding_errors!r}.")
    file = _only_member(File.at(path))
    reader = _Reader(file.label, check_encoding(encoding), encoding_errors, limit)
    with closing(file.chunks()) as chunks:
        try:
            words, vectors = reader.collect(reader.blocks(chunks))
        except Undecodable as error:
            raise BadFile(f"{error} {_REPLACE}") from None
    manifest = Manifest(settings={"limit": limit}, corpus={"files": [{"name": file.basename}]})
    return Model.of_table(Table.of(Vocabulary.of(words), vectors), manifest=manifest)


def _only_member(file: File) -> File:
    if not file.is_archive:
        return file
    members = [member for member in file.members() if not member.is_hidden_member]
    if len(members) != 1:
        names = listed([member.label.removeprefix(f"{file.label}/") for member in members]) or "no files"
        raise BadFile(f"{file.label} holds {names}. Unpack it and import one vector file.")
    return _only_member(members[0])


class _Reader:
    def __init__(self, label: str, encoding: str, errors: str, limit: int | None) -> None:
        self.label, self.encoding, self.errors, self.limit = label, encoding, errors, limit
        self.declared: int | None = None
        self.dimensions, self.rows, self.unit = 0, 0, "line"

    def fail(self, place: int, cause: str) -> BadFile:
        return BadFile(f"{self.label}, {self.unit} {place:,}: {cause}")

    def blocks(self, chunks: Iterator[bytes]) -> Iterator[_Block]:
        head = next(chunks, b"")
        for magic, kind in _OTHER_KINDS.items():
            if re.match(magic, head, re.DOTALL):
                raise BadFile(f"{self.label} is {kind}.")
        header = HEADER.match(head[:200].decode("latin-1"))
        if header and _is_binary(head[header.end() :], int(header[2]), self.encoding):
            self._declare(header, 1)
            self.unit = "record"
            return self._binary(chain([head[header.end() :]], chunks), header.end())
        texts = decode(chain([head], chunks), self.label, self.encoding, self.errors)
        return self._text(line_blocks((text.replace("\t", " ") for text in texts), self.label, 1 << 22))

    def collect(self, blocks: Iterable[_Block]) -> tuple[list[str], Floats]:
        """Check the rows and gather them. Memory follows the rows that exist, not those declared."""
        first: dict[str, int] = {}
        values, last, repeats = bytearray(), 1, 0
        for block in blocks:
            self._check(block)
            earliest = list(map(first.setdefault, block.words, block.places))
            new = np.equal(earliest, block.places)
            for at in np.flatnonzero(~new)[: max(10 - repeats, 0)]:
                places = f"{self.unit}s {earliest[at]:,} and {block.places[at]:,}"
                log.warning("%s: %r is on %s; it keeps the first vector.", self.label, block.words[at], places)
            repeats += len(new) - int(new.sum())
            values += (block.vectors if new.all() else block.vectors[new]).data
            self.rows, last = self.rows + len(new), block.places[-1]
            if self.rows == self.limit:
                break
        if repeats > 10:
            log.warning("%s: %s rows in all repeat a word.", self.label, f"{repeats:,}")
        if self.declared not in (None, self.rows) and self.rows != self.limit:
            counts = f"the header declares {self.declared:,} rows, but {self.rows:,} were found"
            raise self.fail(last, f"{counts}. To take them anyway, use --limit {self.rows}.")
        if not first:
            raise BadFile(f"{self.label} holds no vectors.")
        return list(first), np.frombuffer(values, np.float32).reshape(len(first), -1)

    def _check(self, block: _Block) -> None:
        if not np.isfinite(block.vectors).all():
            at = int(np.isfinite(block.vectors).all(axis=1).argmin())
            raise self.fail(block.places[at], f"a value of {block.words[at]!r} is not finite in float32.")
        if len(longest := max(block.words, key=len)) > MAX_WORD:
            place = block.places[block.words.index(longest)]
            raise self.fail(place, f"a word is longer than the limit of {MAX_WORD:,} characters.")

    def _declare(self, header: re.Match[str], line: int) -> None:
        self.declared, self.dimensions = int(header[1]), int(header[2])
        if min(self.declared, self.limit or self.declared) > MAX_ROWS:
            limit = f"past the limit of {MAX_ROWS:,}. Take the first ones with --limit"
            raise self.fail(line, f"the header declares {self.declared:,} rows, {limit}.")
        if not 0 < self.dimensions <= MAX_DIMENSIONS:
            raise self.fail(line, f"the header declares {self.dimensions:,} dimensions, not 1 to {MAX_DIMENSIONS:,}.")

    def _room(self) -> int:
        return (self.limit or MAX_ROWS) - self.rows

    def _binary(self, chunks: Iterable[bytes], offset: int) -> Iterator[_Block]:
        size, data = 4 * self.dimensions, b""
        for chunk in chunks:
            data, at, names, rows = data + chunk, 0, list[bytes](), []
            view, room, end = memoryview(data), self._room(), len(data) - size
            while room and (space := data.find(b" ", at, max(end, 0))) >= 0:
                names.append(data[at:space].lstrip(b"\r\n"))
                rows.append(view[space + 1 : (at := space + 1 + size)])
                room -= 1
            if names:
                places = range(self.rows + 1, self.rows + 1 + len(names))
                vectors = np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), -1)
                yield _Block(places, self._binary_words(places, names), vectors)
            data, offset = data[at:], offset + at
            if len(data) > size + 4 * MAX_WORD + 2:
                raise self.fail(self.rows + 1, f"a word is longer than the limit of {MAX_WORD:,} characters.")
        if data.strip():
            where = "vector" if b" " in data else "word"
            start = offset + len(data) - len(data.lstrip())
            raise self.fail(self.rows + 1, f"the file ends inside a {where} (the record starts at byte {start:,}).")

    def _binary_words(self, records: range, names: list[bytes]) -> list[str]:
        """All at once, or one by one to find the fault."""
        with suppress(UnicodeError):
            if len(words := b"\n".join(names).decode(self.encoding).split("\n")) == len(names) and all(words):
                return words
        return list(map(self._binary_word, records, names))

    def _binary_word(self, record: int, name: bytes) -> str:
        if not name or b"\n" in name:
            raise self.fail(record, "no word stands where one should. Is the header's dimension right?")
        try:
            return name.decode(self.encoding, self.errors)
        except UnicodeError:
            cause = f"not valid {self.encoding.upper()}. Name the file's encoding with --encoding."
            raise self.fail(record, f"{cause} {_REPLACE}") from None

    def _text(self, blocks: Iterable[tuple[int, list[str]]]) -> Iterator[_Block]:
        for start, lines in blocks:
            rows = {n: row for n, line in enumerate(lines, start) if (row := line.strip(" "))}
            if rows and not self.dimensions:
                line, first = next(iter(rows.items()))
                if header := HEADER.match(first):
                    self._declare(header, line)
                    del rows[line]
                else:
                    self.dimensions = self._count_values(line, first)
            if places := list(rows)[: self._room()]:
                with np.errstate(over="ignore"):
                    quick = _parse_quickly([rows[line] for line in places], self.dimensions)
                    words, values = quick or zip(*(self._parse(line, rows[line]) for line in places), strict=True)
                    vectors = np.asarray(values).astype(np.float32).reshape(len(places), -1)
                yield _Block(places, list(words), vectors)

    def _count_values(self, line: int, row: str) -> int:
        fields = [field for field in row.split(" ") if field][:0:-1]
        if len(fields) == 1 and fields[0].isdecimal():
            raise self.fail(line, "a word and a count. This is a vocabulary, not a vector file.")
        if count := sum(1 for _ in takewhile(NUMBER.fullmatch, fields)):
            return count
        raise self.fail(line, f"expected a header, or a word and numbers with spaces between, not {row[:60]!r}.")

    def _parse(self, line: int, row: str) -> tuple[str, list[float]]:
        """One row in any spacing. The dimensions decide where the word ends, so it may hold spaces."""
        fields = list(re.finditer("[^ ]+", row))
        numbers = [field[0] for field in fields[-self.dimensions :]]
        expected = f"expected a word and {self.dimensions} values"
        if len(fields) <= self.dimensions:
            raise self.fail(line, f"{expected}, but found {len(fields) - 1} after {fields[0][0][:60]!r}.")
        last = fields[-self.dimensions - 1]
        if last.start() and NUMBER.fullmatch(last[0]):
            raise self.fail(line, f"{expected}, but found more values after {fields[0][0][:60]!r}.")
        if bad := next(filterfalse(NUMBER.fullmatch, numbers), None):
            raise self.fail(line, f"{expected}, but {bad[:60]!r} is not a number.")
        return row[: last.end()], [float(number) for number in numbers]


def _parse_quickly(rows: list[str], dimensions: int) -> tuple[Sequence[str], "array[float]"] | None:
    """Rows in the usual form, read by a JSON parser: several times as fast as any other at numbers."""
    words, _, numbers = zip(*(row.partition(" ") for row in rows), strict=True)
    text = "] [".join(numbers).encode()
    if any(mark in text for mark in (b",", b"t", b"l")):  # JSON would take "1,5", "true" and "false"
        return None
    with suppress(ValueError, TypeError):
        parsed = orjson.loads(b"[[%b]]" % text.replace(b" ", b","))
        if len(parsed) == len(rows) and all(len(row) == dimensions for row in parsed):
            values = array("d")
            for row in parsed:
                values.fromlist(row)
            return words, values
    return None


def _is_binary(body: bytes, dimensions: int, encoding: str) -> bool:
    """Whether the first row is not a word and numbers, and what follows does not look like text at all."""
    fields = re.split(rb"[\r\n]", body.lstrip(), maxsplit=1)[0].decode("latin-1").split()
    if len(fields) > dimensions and all(map(NUMBER.fullmatch, fields[-dimensions:])):
        return False
    vector = body.partition(b" ")[2][: max(4 * dimensions, 256)]
    return bool(re.search("[\x00-\x08\x0e-\x1f]|\ufffd.", vector.decode(encoding, "replace"), re.DOTALL))
