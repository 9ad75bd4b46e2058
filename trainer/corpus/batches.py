"""Gather a source's blocks, which may be as small as one record, into batches that are worth a kernel's call."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import Any

from firth.errors import BadFile
from trainer.corpus.sources import Block

BATCH = 1 << 19
"""A batch ends once it has this many characters or tokens."""


def batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """The blocks in order, with neighbours of one kind joined."""
    remaining = iter(blocks)
    while batch := [_joined(kind, alike) for kind, alike in groupby(_next_batch(remaining), type)]:
        yield batch


def utf8(text: str) -> bytes:
    """The text's bytes."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise BadFile(f"The text holds half a character: {text[error.start :][:20]!r}.") from None


def _next_batch(blocks: Iterator[Block]) -> Iterator[Block]:
    size = 0
    for block in blocks:
        yield block
        size += len(block)
        if size >= BATCH:
            return


def _joined(kind: type, blocks: Iterable[Any]) -> Block:
    return "".join(blocks) if kind is str else list(chain.from_iterable(blocks))
