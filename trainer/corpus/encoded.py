"""`EncodedCorpus`: a stream of word ids with its words and counts, and ways to rewrite it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, repeat
from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Ints
from firth.errors import InvalidInput
from firth.manifest import Record
from firth.text.phrases import Pairs
from firth.text.tokenizer import MAX_WORD, Tokenizer
from trainer.corpus.stream import Stream, translate
from trainer.kernels.text import compact
from trainer.runtime.scratch import ScratchArray, discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import Reading

log = logging.getLogger("firth")

DROP = -2
"""The id of a token that a rewrite leaves out."""
RARE = ""
"""The word that stands for every token that was not kept. It has their count, and keeps their neighbours apart."""
Change = Callable[[int, Ints], Ints]
"""Given a block's position and its ids, as many new ids."""


@dataclass(frozen=True)
class EncodedCorpus:
    """A corpus that has been read. An id in `stream` is a place in `words` and `counts`."""

    stream: Stream
    words: list[str]
    counts: Ints
    tokenizer: Tokenizer
    summary: Record
    """What the manifest records about the corpus."""
    reading: Reading
    phrases: Sequence[Pairs] = ()

    def rewritten(self, work: Workspace, stage: str, change: Change, words: list[str], reach: int = 0) -> Self:
        """The corpus after `change`, which sees `reach` more ids on each side. The old files are deleted."""
        task = partial(_rewrite_chunk, self.stream, fresh_name("ids"), change, reach, len(words))
        parts = []
        counts = np.zeros(len(words), np.int64)
        has_pairs = False
        for chunk in work.map(stage, task, self.stream.chunks()):
            parts.append(chunk.ids)
            counts += chunk.counts
            has_pairs |= chunk.has_pairs
        discard(self.stream.parts)
        if not has_pairs:
            raise InvalidInput(
                "No document holds two words that are kept, so there is nothing to learn from. For a table "
                "with one item a row, use --group-by; otherwise check --document, --min-count and --sample."
            )
        return replace(self, stream=Stream(parts), words=words, counts=counts)

    def with_words(self, work: Workspace, words: list[str]) -> Self:
        """The corpus in the numbering of `words`, without any other word."""
        numbers = dict(zip(words, count()))
        table = np.fromiter(map(numbers.get, self.words, repeat(DROP)), np.int32, len(self.words))
        return self.rewritten(work, "Encoding", partial(_renumber, table), words)

    def frequent(self, min_count: int) -> list[str]:
        """The words seen `min_count` times, most frequent first and then in code-point order."""
        ids = [at for at in np.flatnonzero(self.counts >= min_count).tolist() if self.words[at] != RARE]
        ids.sort(key=self.words.__getitem__)
        by_count = np.argsort(-self.counts[ids], kind="stable").tolist()
        words = [self.words[ids[at]] for at in by_count]
        kept = [word for word in words if len(word) <= MAX_WORD]
        if len(kept) < len(words):
            log.warning("Leaving out %d tokens of over %s characters.", len(words) - len(kept), f"{MAX_WORD:,}")
        return kept


class _RewrittenChunk(NamedTuple):
    ids: ScratchArray
    counts: Ints
    has_pairs: bool
    """Whether any two words stand side by side."""


def _renumber(table: Ints, _position: int, ids: Ints) -> Ints:
    return translate(ids, table)


def _rewrite_chunk(stream: Stream, name: str, change: Change, reach: int, size: int, span: slice) -> _RewrittenChunk:
    kept = []
    counts = np.zeros(size, np.int64)
    has_pairs = False
    for position, old_ids in stream.blocks(span, reach):
        ids = change(position, old_ids)[reach : len(old_ids) - reach]
        length, block_has_pairs = compact(ids, counts)
        kept.append(ids[:length])
        has_pairs |= block_has_pairs
    [stored] = stream.scratch.save(f"{name}-{span.start}", np.concatenate(kept))
    return _RewrittenChunk(stored, counts, has_pairs)
