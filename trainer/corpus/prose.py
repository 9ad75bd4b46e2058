"""Plain text: where its documents end, and how to read any part of it without cutting a word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

import regex

from firth.errors import BadFile
from firth.io.decoding import Undecodable, decode
from firth.io.files import CHUNK, File
from firth.text.tokenizer import UNSPACED

LONGEST_RUN = 1 << 20
_BLANK_LINES = re.compile(r"\n\s*\n")
_LAST_SPACE = regex.compile(r"(?r)[\s\x1c-\x1f]+")
_RUN_START = re.compile(rb"[ \t\r\n][!-~\xc3-\xe0\xe4-\xee\xf0-\xf4]")  # no space or BOM starts with these
_UNSPACED_RUN = regex.compile(rf"[{UNSPACED}\u3001-\u303f\u30fc\uff01-\uff1f]{{16,}}")


def is_wrapped(sample: str) -> bool:
    """Whether most lines break mid-sentence, just where the next word would have crossed one margin."""
    lines = [line.rstrip() for line in sample.split("\n")[:-1]]
    widths = sorted(len(line) for line in lines if line)
    if len(widths) < 5 or not 30 <= (margin := widths[len(widths) * 95 // 100]) <= 160:
        return False
    followed = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    full = sum(len(line) + len(word) >= margin - 4 and line[-1] not in ".!?" for line, word in followed)
    # Lists of ids can also have one width, but they have neither sentences nor paragraphs.
    punctuated = sum(bool(re.search(r"[^\W\d][.,;!?] ", line)) for line in lines) > len(widths) / 20
    paragraphs = sum(not after and 0 < len(line) < margin * 0.75 for line, after in pairwise(lines)) > 1
    # Lines of a fixed number of words have about one width too, but they were cut, not wrapped.
    [(_, alike)] = Counter(len(line.split()) for line in lines if line).most_common(1)
    return alike < 0.9 * len(widths) and full > max(len(followed) * 0.6, len(widths) / 3) and (punctuated or paragraphs)


def unspaced_warning(sample: str, label: str) -> str | None:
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


def blocks(file: File, encoding: str, document: str, start: int = 0, stop: int | None = None) -> Iterator[str]:
    """The file's text, or that of the words that start between two offsets, in blocks that end words."""
    if start or stop:
        with file.raw() as raw:
            start, stop = start and _next_run(raw, start), stop and _next_run(raw, stop)
    chunks = _between(file, start, stop) if start or stop else file.chunks()
    try:
        for text in _whole_runs(decode(chunks, file.label, encoding), file.label):
            yield as_lines(text, document)
    except Undecodable as error:
        earlier = sum(chunk.count(b"\n") for chunk in _between(file, 0, start))
        raise Undecodable(file.label, earlier + error.line, encoding) from None
    if stop is None:
        yield "\n"


def _whole_runs(texts: Iterable[str], label: str) -> Iterator[str]:
    """Hold back each text's last space and word, since the next text may continue either."""
    rest = ""
    for text in texts:
        text = rest + text
        space = _LAST_SPACE.search(text)
        start, end = space.span() if space else (0, 0)
        if len(text) - end > LONGEST_RUN:
            raise BadFile(f"{label} has over {LONGEST_RUN:,} characters without a space, near {text[end:][:20]!r}.")
        rest = ("\n" * min(space[0].count("\n"), 2) or " ") + text[end:] if space else text
        yield text[:start] + " "
    yield rest + " "


def _next_run(raw: BinaryIO, offset: int) -> int:
    """The first place after `offset` where a run of non-space characters surely starts."""
    raw.seek(offset)
    while len(data := raw.read(1 << 16)) > 1:
        if found := _RUN_START.search(data):
            return offset + found.start() + 1
        offset = raw.seek(offset + len(data) - 1)
    return offset + len(data)


def _between(file: File, start: int, stop: int | None) -> Iterator[bytes]:
    if start == stop:
        return
    with file.raw() as raw:
        raw.seek(start)
        while chunk := raw.read(CHUNK if stop is None else min(CHUNK, stop - raw.tell())):
            yield chunk
