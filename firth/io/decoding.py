"""From bytes to text, and from text to lines."""

import codecs
import io
from collections.abc import Iterable, Iterator

from firth.errors import BadFile, InvalidInput


def check_encoding(encoding: str, flag: str = "--encoding") -> str:
    """The encoding's usual name."""
    try:
        "".encode(encoding)
    except LookupError:
        raise InvalidInput(f"{flag} {encoding!r} is not a known text encoding.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


class Undecodable(BadFile):
    """Bytes that are not text in the encoding that was named."""

    def __init__(self, label: str, line: int, encoding: str, flag: str = "--encoding") -> None:
        super().__init__(label, line, encoding, flag)
        self.label = label
        self.line = line

    def __str__(self) -> str:
        label, line, encoding, flag = self.args
        return f"{label}, line {line:,}: not valid {encoding.upper()}. Name the file's encoding with {flag}."


def decode(chunks: Iterable[bytes], label: str, encoding: str, errors: str = "strict") -> Iterator[str]:
    """Text without a byte-order mark, and with `\\n` for every kind of line end."""
    codec = codecs.getincrementaldecoder("utf-8-sig" if encoding == "utf-8" else encoding)(errors)
    decoder = io.IncrementalNewlineDecoder(codec, translate=True)
    line = 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            yield text
            line += text.count("\n")
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        raise Undecodable(label, line + before.count(b"\n"), encoding) from None


def line_blocks(texts: Iterable[str], label: str, longest: int) -> Iterator[tuple[int, list[str]]]:
    """Whole lines, a list at a time, each list with the number of its first line."""
    number = 1
    rest = ""
    for text in texts:
        lines = text.split("\n")
        rest += lines[0]  # in place, so that a long line takes linear time
        if len(lines) > 1:
            lines[0] = rest
            rest = lines[-1]
        lines.pop()
        yield number, lines
        number += len(lines)
        if len(rest) > longest:
            raise BadFile(f"{label}, line {number:,}: longer than the limit of {longest:,} characters.")
    yield number, [rest] if rest else []
