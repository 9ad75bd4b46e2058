"""Read other tools' vector files, told apart by their content."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from firth.arrays import Floats
from firth.errors import BadFile, InvalidInput, listed
from firth.formats import kinds, projector, vector_tables
from firth.formats.binary import REPLACE, BinaryReader, is_binary
from firth.formats.intake import Block, Intake
from firth.formats.text import TextReader, text_rows
from firth.io.decoding import Undecodable, check_encoding, decode
from firth.io.files import File
from firth.io.locations import Location
from firth.io.streams import CHUNK
from firth.manifest import Manifest
from firth.model import Model
from firth.search.table import Table
from firth.tables.json_lines import is_json
from firth.tables.opening import is_binary_table
from firth.text.vocabulary import Vocabulary

log = logging.getLogger("firth")

MOST_MEMBERS = 100
_TO_TEXT = "KeyedVectors.save_word2vec_format"
_OTHER_KINDS = {
    # Current models start with a magic number, and older ones with four small settings.
    rb"\xba\x16\x4f\x2f|(.[\x00-\x03]\x00\x00){4}": (
        f"a fastText model. Import its .vec file, or write one with gensim: load_facebook_vectors, then {_TO_TEXT}"
    ),
    rb"\x80[\x02-\x05]": f"a Python pickle, such as gensim saves. Load it there and export it with {_TO_TEXT}",
    rb"\x93NUMPY": "a NumPy array, which has no words. In Python, publish firth.Model(words, vectors)",
    rb"PK\x03\x04": "a zip archive or a PyTorch file. Name an archive .zip, or export word2vec text",
    rb"\x89HDF|SQLite format": "a database, not a vector file. Export word2vec text",
}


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
    source = _Source(File.at(path), check_encoding(encoding), encoding_errors).unpacked()
    try:
        words, vectors = source.read(limit)
    except Undecodable as error:
        raise BadFile(f"{error} {REPLACE}.") from None
    manifest = Manifest(settings={"limit": limit}, corpus={"files": [{"name": source.file.basename}]})
    return Model.of_table(Table.of(Vocabulary.of(words), vectors), manifest=manifest)


@dataclass(frozen=True)
class _Source:
    file: File
    encoding: str
    errors: str
    members: Sequence[File] = ()
    """Those of the archive that it lies in."""

    def unpacked(self) -> "_Source":
        """The file itself, or an archive's one vector file, which may stand beside a README or a licence."""
        if not self.file.is_archive:
            return self
        members = [member for member in self.file.members() if not member.is_hidden_member]
        found = [replace(self, file=member, members=members) for member in members]
        if 1 < len(found) <= MOST_MEMBERS:
            found = [source for source in found if source.holds_vectors()]
        if len(found) != 1:
            names = listed([member.label.removeprefix(f"{self.file.label}/") for member in members]) or "no files"
            raise BadFile(f"{self.file.label} holds {names}. Unpack it and import one vector file.")
        log.info("Reading %s.", found[0].file.label)
        return found[0].unpacked()

    def holds_vectors(self) -> bool:
        try:
            _, vectors = replace(self, errors="replace").read(limit=3, quiet=True)
        except BadFile:
            return False
        return min(vectors.shape) > 1

    def read(self, limit: int | None, *, quiet: bool = False) -> tuple[list[str], Floats]:
        intake = Intake(self.file.label, limit, quiet)
        return intake.collect(self._blocks(intake))

    def _blocks(self, intake: Intake) -> Iterator[Block]:
        file = self.file
        head = file.head(CHUNK)
        if is_binary_table(file, head):
            return vector_tables.blocks(file, intake, self.encoding, self.errors)
        _refuse_other_kinds(file.label, head)
        if is_binary(head, self.encoding):
            return BinaryReader(intake, self.encoding, self.errors).blocks(head, file.chunks())
        start = "".join(decode([head], file.label, self.encoding, "replace"))
        lines = [line for line in start.split("\n")[: -1 if len(head) == CHUNK else None] if line.strip(" \t")][:20]
        rows = text_rows(decode(file.chunks(), file.label, self.encoding, self.errors), file.label)
        if kinds.has_no_words(lines):
            return projector.blocks(rows, projector.labels_of(file, self.members), intake, self.encoding, self.errors)
        if is_json(start) or kinds.is_table(lines):
            return vector_tables.blocks(file, intake, self.encoding, self.errors)
        return TextReader(intake).blocks(rows)


def _refuse_other_kinds(label: str, head: bytes) -> None:
    for magic, kind in _OTHER_KINDS.items():
        if re.match(magic, head, re.DOTALL):
            raise BadFile(f"{label} is {kind}.")
