"""Texts in memory as a source like any file, which any thread or worker can read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from firth.io.files import File
from trainer.corpus import records
from trainer.corpus.batches import batches, utf8
from trainer.corpus.sources import Block, Source
from trainer.runtime.scratch import Scratch, fresh_name
from trainer.settings import Reading

LABEL = "The texts"


@dataclass(frozen=True)
class _SpooledTexts(Source):
    """A scratch file with a batch of blocks on each line, as JSON."""

    def blocks(self, _options: Reading) -> Iterator[Block]:
        with self.file.raw() as lines:
            for line in lines:
                yield from orjson.loads(line)


def spooled(texts: Iterable[Any], options: Reading, scratch: Scratch) -> Source:
    """Copy texts to scratch. They are read on this thread, since a generator may hold a database cursor."""
    name = fresh_name("texts")
    with scratch.folder.create(name, durable=False) as file:
        for batch in batches(records.blocks(records.in_memory(texts), LABEL, options)):
            file.write(_json_line(batch))
        size = file.tell()
    return _SpooledTexts(File(scratch.folder.url(name), LABEL), size, named=True)


def _json_line(batch: list[Block]) -> bytes:
    try:
        return orjson.dumps(batch, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        for block in batch:
            utf8("".join(block))  # names the character that orjson refused
        raise
