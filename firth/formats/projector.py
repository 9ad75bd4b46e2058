"""TensorBoard Projector's pair of files: rows of numbers in one, and their words in the other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePosixPath

from firth.errors import BadFile, FirthError
from firth.formats.intake import Block, Intake
from firth.formats.text import LONGEST_LINE, NUMBER, Rows, TextReader
from firth.io.decoding import decode, line_blocks
from firth.io.files import File


def labels_name(name: str) -> str:
    """What the export calls the file of words beside a file of vectors."""
    path = PurePosixPath(name)
    return f"{path.stem}.metadata{path.suffix}"


def labels_of(file: File, members: Sequence[File]) -> File:
    """The file of words, beside the vectors or among the members of their archive."""
    theirs = re.sub("tensors?|vectors|vecs", "metadata", file.basename)
    for name in dict.fromkeys([labels_name(file.basename), theirs, "metadata.tsv", "meta.tsv"]):
        beside = _renamed(file.location, file.basename, name)
        label = _renamed(file.label, file.basename, name)
        found = [member for member in members if member.label == label] if file.member else [File.at(beside)]
        with suppress(FirthError):
            if name != file.basename and found and found[0].head(1):
                return found[0]
    raise BadFile(
        f"{file.label} has numbers but no words. Put them beside it, one a line, in {labels_name(file.basename)}."
    )


def blocks(rows: Iterable[Rows], labels: File, intake: Intake, encoding: str, errors: str) -> Iterator[Block]:
    """Each row of numbers with the next word."""
    intake.say(f"{intake.label}: taking its words from {labels.label}")
    words = _words(labels, encoding, errors)
    with_dummies = ({line: f"_ {row}" for line, row in block.items()} for block in rows)
    for block in TextReader(intake).blocks(with_dummies):
        own = list(islice(words, len(block.words)))
        if len(own) < len(block.words):
            raise intake.fail(block.places[len(own)], f"{labels.label} has no word for this row")
        yield replace(block, words=own)
    if next(words, None):
        raise BadFile(f"{labels.label} has more words than the {intake.rows:,} rows of {intake.label}.")


def _renamed(place: str, old: str, new: str) -> str:
    before, _, after = place.rpartition(old)
    return before + new + after


def _words(labels: File, encoding: str, errors: str) -> Iterator[str]:
    """Several columns have a header, and the words are in the first that does not start with a number."""
    texts = decode(labels.chunks(), labels.label, encoding, errors)
    lines = (line for _, block in line_blocks(texts, labels.label, LONGEST_LINE) for line in block if line.strip(" \t"))
    top = list(islice(lines, 2))
    if not top or "\t" not in top[0]:
        return chain(top, lines)
    place = next((at for at, cell in enumerate(top[-1].split("\t")) if not NUMBER.fullmatch(cell)), 0)
    return ("".join(line.split("\t")[place : place + 1]) for line in chain(top[1:], lines))
