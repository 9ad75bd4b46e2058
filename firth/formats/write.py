"""Write vectors for other tools. Every format reads back to exactly the same float32 values."""

import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

import numpy as np
import orjson

from firth.arrays import Floats, row_blocks
from firth.errors import InvalidInput, Unavailable
from firth.formats.projector import labels_name
from firth.formats.spreadsheets import is_formula
from firth.formats.text import NUMBER
from firth.io.archives import COMPRESSORS, plain_suffix
from firth.io.locations import Location, storage_errors
from firth.model import Model

Format = Literal["text", "binary", "glove", "projector", "csv"]
EXTENSIONS: dict[str, Format] = {
    ".txt": "text",
    ".vec": "text",
    ".bin": "binary",
    ".glove": "glove",
    ".tsv": "projector",
    ".csv": "csv",
}


def _numbers(vector: Floats, separator: bytes) -> bytes:
    """The shortest decimals that give the same float32 values back."""
    return orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].replace(b",", separator)


def _text_row(word: bytes, vector: Floats) -> bytes:
    return b"%b %b\n" % (word, _numbers(vector, b" "))


_ROWS: dict[Format, Callable[[bytes, Floats], bytes]] = {
    "text": _text_row,
    "glove": _text_row,
    "binary": lambda word, vector: b"%b %b\n" % (word, vector.tobytes()),
    "projector": lambda _, vector: _numbers(vector, b"\t") + b"\n",
    "csv": lambda word, vector: b'"%b","[%b]"\n' % (word.replace(b'"', b'""'), _numbers(vector, b",")),
}
# Words that a format's readers would split, trim or mistake for a value.
_CANNOT_HOLD = {
    "text": re.compile(rf"[\t\r]|^ | $| ({NUMBER.pattern})$", re.IGNORECASE),
    "glove": re.compile(r"[ \t\r]"),
    "binary": re.compile(r" |^\r"),
    "projector": re.compile(r"[\t\r]|^[\s\ufeff]*$"),  # it has no quoting, and skips blank lines
    "csv": re.compile(r"\x00"),
}


def write_vectors(
    model: Model, path: Location, format: Format | None = None, overwrite: bool = False, *, verbatim: bool = False
) -> list[Path]:
    """Write the model to `path`, in `format` or the one that its extension names; return the files made.

    `projector` makes a second file beside it, for the words. An added `.gz`, `.bz2`, `.xz` or
    `.zst` compresses. A file appears whole or not at all. `csv` and `projector` refuse a word
    that a spreadsheet would run as a formula, unless `verbatim`.
    """
    if "://" in str(path):
        raise InvalidInput("Export writes local files only. Export first, then upload.")
    path = Path(path)
    if (format := format or EXTENSIONS.get(plain_suffix(path.name))) not in _ROWS or format is None:
        known = ", ".join(f"{kind} ({extension})" for extension, kind in EXTENSIONS.items())
        raise InvalidInput(f"Cannot tell the format of {path}. Choose one with --format or an extension: {known}.")
    _check_words(model, format)
    if format in ("csv", "projector") and not verbatim:
        _check_formulas(model, format)
    files: dict[Path, Iterable[bytes]] = {path: _rows(model, format)}
    if format == "projector":
        labels = path.with_name(labels_name(path.name))
        files[labels] = (f"{word}\n".encode() for word in model.words)  # one column takes no header
    _write_whole(files, overwrite)
    return list(files)


def _check_words(model: Model, format: Format) -> None:
    bad = next(filter(_CANNOT_HOLD[format].search, model.words), None)
    if format in ("glove", "projector") and model.words[0].startswith("\ufeff"):  # it would pass for a byte-order mark
        bad = model.words[0]
    if bad is not None:
        raise InvalidInput(f"The {format} format cannot hold the word {bad!r}. Choose another with --format.")


def _check_formulas(model: Model, format: Format) -> None:
    for word in model.words:
        # Projector labels are not quoted, so a spreadsheet takes a word's own quotation marks off.
        cell = word.replace('"', "") if format == "projector" else word
        if is_formula(cell):
            raise InvalidInput(
                f"A spreadsheet would run the word {word!r} as a formula. "
                "If the file is for a program, write it with --verbatim (in Python, verbatim=True)."
            )


def _rows(model: Model, format: Format) -> Iterator[bytes]:
    if format in ("text", "binary"):
        yield b"%d %d\n" % model.vectors.shape
    if format == "csv":
        yield b"word,embedding\n"
    for block in row_blocks(model.vectors, 1 << 17):
        vectors = model.vectors[block].astype(np.float32, copy=False)
        yield b"".join(map(_ROWS[format], map(str.encode, model.words[block]), vectors))


def _write_whole(files: dict[Path, Iterable[bytes]], overwrite: bool) -> None:
    def check_free() -> None:
        for path in files:
            if path.exists() and not (overwrite and path.is_file()):
                raise InvalidInput(f"{path} already exists. Choose another name, or replace it with --force.")
            if not path.parent.is_dir():
                raise Unavailable(f"Cannot write {path}: there is no folder {path.parent}.")

    check_free()
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.tmp") for path in files}
    try:
        for path, chunks in files.items():
            _, compress = COMPRESSORS.get(path.suffix.lower(), (None, None))
            with (
                storage_errors(path),
                drafts[path].open("xb") as raw,
                compress(raw, "wb") if compress else nullcontext(raw) as file,
            ):
                file.writelines(chunks)
        check_free()
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
