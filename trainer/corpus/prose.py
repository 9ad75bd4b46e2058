"""Plain text: where its documents end, and how to read any part of it without cutting a word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

import regex

from firth.errors import BadFile
from firth.io.decoding import Undecodable, decode
from firth.io.files import File
from firth.io.streams import CHUNK
from firth.text.tokenizer import UNSPACED
from trainer.corpus.markup import Markup

LONGEST_RUN = 1 << 20
"""A run is what stands between two spaces."""

_BLANK_LINES = re.compile(r"\n\s*\n")
_LAST_SPACE = regex.compile(r"(?r)[\s\x1c-\x1f]+")
_RUN_START = re.compile(rb"[ \t\r\n][!-~\xc3-\xe0\xe4-\xee\xf0-\xf4]")  # no space or BOM starts with these
_PUNCTUATED = re.compile(r"[^\W\d][.,;!?] ")
_UNSPACED_RUN = regex.compile(rf"[{UNSPACED}\u3001-\u303f\u30fc\uff01-\uff1f]{{16,}}")


def is_wrapped(sample: str) -> bool:
    """Whether most lines break mid-sentence, just where the next word would have crossed one margin."""
    lines = [line.rstrip() for line in sample.split("\n")[:-1]]
    filled = [line for line in lines if line]
    if len(filled) < 5:
        return False
    margin = sorted(map(len, filled))[len(filled) * 95 // 100]
    return (
        30 <= margin <= 160
        and _break_at(margin, lines, len(filled))
        and not _have_one_word_count(filled)
        # Lists of ids can also have one width, but they have neither sentences nor paragraphs.
        and (_have_sentences(filled) or _have_paragraphs(lines, margin))
    )


def _break_at(margin: int, lines: list[str], filled: int) -> bool:
    """Whether most lines leave no room for the next word, and end no sentence."""
    followed = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    full = sum(len(line) + len(word) >= margin - 4 and line[-1] not in ".!?" for line, word in followed)
    return full > max(len(followed) * 0.6, filled / 3)


def _have_one_word_count(lines: list[str]) -> bool:
    """Such lines have about one width too, but they were cut, not wrapped."""
    counts = Counter(len(line.split()) for line in lines)
    return max(counts.values()) >= 0.9 * len(lines)


def _have_sentences(lines: list[str]) -> bool:
    return sum(bool(_PUNCTUATED.search(line)) for line in lines) > len(lines) / 20


def _have_paragraphs(lines: list[str], margin: int) -> bool:
    """Whether several short lines are followed by a blank one."""
    return sum(not after and 0 < len(line) < margin * 0.75 for line, after in pairwise(lines)) > 1


def unspaced_warning(sample: str, label: str) -> str | None:
    """What to tell the user, if much of the text has no spaces between its words."""
    runs = [] if sample.isascii() else list(_UNSPACED_RUN.finditer(sample))
    if sum(len(run[0]) for run in runs) <= len(sample) / 4:
        return None
    line = sample.count("\n", 0, runs[0].start()) + 1
    return f"{label}, line {line}: this script is written without spaces. Segment it into words first."


def as_lines(text: str, document: str) -> str:
    """The text with line breaks only where documents end."""
    if document == "line":
        return text
    parts = _BLANK_LINES.split(text) if document == "paragraph" else [text]
    return "\n".join([part.replace("\n", " ") for part in parts])


def blocks(
    file: File, encoding: str, document: str, start: int = 0, stop: int | None = None, markup: Markup | None = None
) -> Iterator[str]:
    """The file's text, or that of the words that start between two offsets, in blocks that end words."""
    texts = _part(file, encoding, start, stop) if start or stop else decode(file.chunks(), file.label, encoding)
    if markup:
        texts = markup.texts(texts, file.label)
    for text in _whole_runs(texts, file.label):
        yield as_lines(text, document)
    if stop is None:
        yield "\n"


def _part(file: File, encoding: str, start: int, stop: int | None) -> Iterator[str]:
    """The text of the runs that start between two offsets. An error names the line of the whole file."""
    with file.raw() as raw:
        first = _next_run(raw, start) if start else 0
        last = _next_run(raw, stop) if stop else None
        try:
            yield from decode(_between(raw, first, last), file.label, encoding)
        except Undecodable as error:
            earlier = sum(chunk.count(b"\n") for chunk in _between(raw, 0, first))
            raise Undecodable(file.label, earlier + error.line, encoding) from None


def _next_run(raw: BinaryIO, offset: int) -> int:
    """The first place after `offset` where a run surely starts."""
    while True:
        raw.seek(offset)
        data = raw.read(1 << 16)
        if found := _RUN_START.search(data):
            return offset + found.start() + 1
        if len(data) <= 1:
            return offset + len(data)
        offset += len(data) - 1  # the last byte may be the space before a run


def _between(raw: BinaryIO, start: int, stop: int | None) -> Iterator[bytes]:
    raw.seek(start)
    while chunk := raw.read(CHUNK if stop is None else min(CHUNK, stop - raw.tell())):
        yield chunk


def _whole_runs(texts: Iterable[str], label: str) -> Iterator[str]:
    """Hold back each text's last space and run, since the next text may continue either."""
    held = ""
    for text in texts:
        whole, space, run = _at_last_space(held + text)
        if len(run) > LONGEST_RUN:
            raise BadFile(f"{label} has over {LONGEST_RUN:,} characters without a space, near {run[:20]!r}.")
        held = _shortened(space) + run
        yield whole + " "
    yield held + " "


def _at_last_space(text: str) -> tuple[str, str, str]:
    """As `str.rpartition`, at a stretch of any spaces."""
    space = _LAST_SPACE.search(text)
    if not space:
        return "", "", text
    return text[: space.start()], space[0], text[space.end() :]


def _shortened(space: str) -> str:
    """The shortest space that ends the same line or paragraph."""
    line_breaks = min(space.count("\n"), 2)
    return "\n" * line_breaks or space[:1]
