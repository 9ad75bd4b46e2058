"""Read a corpus once, and leave it on disk as word ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice

import numpy as np

from firth.arrays import Ints
from firth.errors import BadFile, InvalidInput
from firth.text.tokenizer import BREAK, Tokenizer
from trainer.corpus import sources
from trainer.corpus.corpus import Corpus
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.shards import shards
from trainer.corpus.sources import Block, Source
from trainer.corpus.stream import END, Stream
from trainer.corpus.texts import spooled
from trainer.kernels.text import expand, intern
from trainer.runtime.scratch import Scratch, ScratchArray, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import Reading

Split = Callable[[Sequence[str]], list[str]]
BLOCK = 1 << 19


@dataclass(frozen=True)
class _Shard:
    """One shard's ids, in its own numbering."""

    ids: ScratchArray
    words: list[str]
    counts: Ints
    had_text: bool


def encode(
    corpus: Corpus, work: Workspace, tokenizer: Tokenizer | None = None, split: Split | None = None
) -> EncodedCorpus:
    """Every token of the corpus, numbered in order of appearance. `split` replaces the tokenizer's own."""
    found = sources.find(corpus, work)
    chosen = tokenizer or corpus.tokenizer
    task = partial(_encode_shard, work.scratch, chosen, split or chosen.split)
    readable = found if corpus.texts is None else [spooled(corpus.texts, corpus.options, work.scratch)]
    groups = [(fresh_name("shard"), group) for group in shards(readable, work.width)]
    results = work.map("Reading", partial(_encode_sources, task, corpus.options), groups)

    numbers: dict[str, int] = defaultdict(count().__next__)
    parts, numberings, counts, had_text = [], [], np.zeros(0, np.int64), False
    for shard in results:
        numbering = np.fromiter(map(numbers.__getitem__, shard.words), np.int32, len(shard.words))
        counts = np.pad(counts, (0, len(numbers) - len(counts)))
        counts[numbering] += shard.counts
        parts.append(shard.ids)
        numberings.append(numbering)
        had_text |= shard.had_text
    if not numbers:
        raise InvalidInput(f"There is nothing to train on: {corpus} holds no tokens.")
    if not (had_text or tokenizer or corpus.options.tokenizer):
        chosen = Tokenizer("whitespace")
    summary = sources.summary(found) | {"tokens": int(counts.sum())}
    return EncodedCorpus(Stream(parts, numberings), list(numbers), counts, chosen, summary, readable, corpus.options)


def _encode_sources(
    task: Callable[[str, Iterable[Block]], _Shard], options: Reading, group: tuple[str, list[Source]]
) -> _Shard:
    name, members = group
    return task(name, (block for source in members for block in source.blocks(options)))


def _encode_shard(scratch: Scratch, tokenizer: Tokenizer, split: Split, name: str, blocks: Iterable[Block]) -> _Shard:
    encoder, total, had_text = _Encoder(tokenizer, split), 0, False
    with scratch.writer(name) as writer:
        first = writer.add(np.zeros(0, np.int32))
        for block in _gathered(blocks):
            for ids in encoder.text(block) if isinstance(block, str) else [encoder.tokens(block)]:
                total += writer.add(ids).shape[0]
            had_text |= isinstance(block, str) and not block.isspace()
    words = list(islice(encoder.numbers, 1, None))
    return _Shard(replace(first, shape=(total,)), words, encoder.counts[: len(words)], had_text)


def _gathered(blocks: Iterable[Block]) -> Iterator[Block]:
    """Small blocks of one kind joined into large ones, in order."""
    texts: list[str] = []
    tokens: list[str] = []
    size = 0
    for block in blocks:
        if size >= BLOCK or (tokens if isinstance(block, str) else texts):
            yield tokens or "".join(texts)
            texts, tokens, size = [], [], 0
        if isinstance(block, str):
            texts.append(block)
        else:
            tokens += block
        size += len(block)
    yield tokens or "".join(texts)


class _Encoder:
    """Text repeats itself. So a kernel numbers its runs of non-space bytes, and Python tokenizes each once."""

    def __init__(self, tokenizer: Tokenizer, split: Split) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__, {BREAK: END})
        self.counts = np.zeros(0, np.int64)
        self._split = split
        self._bytes = np.tile(np.arange(256, dtype=np.uint8), (2, 1))
        self._bytes[:, :128] = [[ord(tokenizer.simplify(chr(c), last)) for c in range(128)] for last in (False, True)]
        self._forget(0)

    def _forget(self, slots: int) -> None:
        """Start a new table of runs, which bounds its memory. Run 0 is the line break."""
        self._slots, self._runs = np.zeros((slots, 2), np.uint64), 1
        self._run_bytes, self._byte_starts = np.empty(0, np.uint8), np.zeros(slots + 2, np.int64)
        self._run_tokens, self._token_starts = np.full(1, END, np.int32), np.zeros(slots + 2, np.int64)

    def text(self, text: str) -> Iterator[Ints]:
        try:
            data = np.frombuffer(text.encode(), np.uint8)
        except UnicodeEncodeError as error:
            raise BadFile(f"The text holds half a character: {text[error.start :][:20]!r}.") from None
        while len(data):
            if self._runs >= len(self._slots) * 0.7:
                self._forget(min(max(1 << len(data).bit_length(), 4 * len(self._slots), 16), 1 << 20))
            known, used = self._runs, int(self._byte_starts[self._runs])
            if used + len(data) >= len(self._run_bytes):
                self._run_bytes = np.pad(self._run_bytes[:used], (0, used + 2 * len(data)))
            runs = np.empty(len(data), np.int32)
            read, found, self._runs = intern(
                data, self._bytes, self._slots, self._run_bytes, self._byte_starts, known, runs
            )
            self._learn(known, self._run_bytes[used : self._byte_starts[self._runs]].tobytes().decode())
            yield expand(runs[:found], self._token_starts, self._run_tokens, self.counts)
            data = data[read:]

    def tokens(self, tokens: list[str]) -> Ints:
        ids = self._number(tokens)
        np.add.at(self.counts, ids[ids != END], 1)
        return ids

    def _learn(self, first: int, new_runs: str) -> None:
        """Tokenize new runs. In `_run_tokens`, each run's tokens are followed by END."""
        ids = self._number(self._split(new_runs.split("\n")[:-1]))
        starts = np.concatenate([[0], np.flatnonzero(ids == END) + 1])
        self._token_starts[first : self._runs + 1] = starts + len(self._run_tokens)
        self._run_tokens = np.concatenate([self._run_tokens, ids])

    def _number(self, tokens: list[str]) -> Ints:
        ids = np.fromiter(map(self.numbers.__getitem__, tokens), np.int32, len(tokens))
        if len(self.numbers) > len(self.counts):
            self.counts = np.pad(self.counts, (0, len(self.numbers)))
        return ids
