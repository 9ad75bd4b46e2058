"""An encoded corpus: one long run of word ids, kept in scratch files."""

import logging
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, count, repeat

import numpy as np

from firth.arrays import Floats, Ints, spans
from firth.errors import InvalidInput
from firth.manifest import Record
from firth.text.phrases import Pairs
from firth.text.tokenizer import MAX_WORD, Tokenizer
from trainer.kernels.text import compact
from trainer.runtime.scratch import Saved, discard, fresh_name
from trainer.runtime.workspace import Workspace

log = logging.getLogger("firth")

END, DROP = -1, -2
CHUNK = 1 << 22


@dataclass(frozen=True)
class Stream:
    """Word ids with END after each document. A document may run on from one part into the next."""

    parts: list[Saved]
    numberings: Sequence[Ints] | None = None
    """For each part that has ids of its own, the shared id of each."""

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(part.shape[0] for part in self.parts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def read(self, start: int, stop: int) -> Ints:
        """The ids at these positions, with END at any that are outside the corpus."""
        pieces: list[Ints] = [np.full(-start, END, np.int32)] if start < 0 else []
        at = max(start, 0)
        while at < min(stop, len(self)):
            part = bisect_right(self._starts, at) - 1
            offset, until = self._starts[part], min(stop, self._starts[part + 1])
            ids = self.parts[part].load(at - offset, until - offset)
            pieces.append(translate(ids, self.numberings[part]) if self.numberings else ids)
            at = until
        if at < stop or not pieces:
            pieces.append(np.full(stop - at, END, np.int32))
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def chunks(self) -> list[slice]:
        """Equal shares for tasks. They depend only on the length, so results do not depend on the executor."""
        shares = 2 * -(-len(self) // (2 * CHUNK)) if len(self) > CHUNK // 16 else 1
        return list(spans(len(self), -(-len(self) // shares)))

    def blocks(self, span: slice, reach: int = 0) -> Iterator[tuple[int, Ints]]:
        """(position, ids) over a span, in pieces that fit the cache, with `reach` more ids on each side."""
        step = 1 << (18 if self.parts[0].scratch.is_local else 22)
        for start in range(span.start, span.stop, step):
            yield start, self.read(start - reach, min(start + step, span.stop) + reach)


def translate(ids: Ints, table: Ints) -> Ints:
    """table[ids], with END kept."""
    return np.append(table, np.int32(END)).take(ids)


@dataclass(frozen=True)
class Encoded:
    stream: Stream
    words: list[str]
    counts: Ints
    tokenizer: Tokenizer
    summary: Record
    phrases: Sequence[Pairs] = ()

    def rewritten(
        self,
        work: Workspace,
        stage: str,
        change: Callable[[int, Ints], Ints],
        words: list[str],
        reach: int = 0,
    ) -> "Encoded":
        """The corpus after `change(position, ids)`, which may set ids to DROP. The old files are deleted."""
        task = partial(_rewrite, self.stream, fresh_name("ids"), change, reach, len(words))
        parts, counts, pairs = [], np.zeros(len(words), np.int64), False
        for part, part_counts, part_pairs in work.map(stage, task, self.stream.chunks()):
            parts.append(part)
            counts += part_counts
            pairs |= part_pairs
        discard(self.stream.parts)
        if not pairs:
            raise InvalidInput(
                "No document holds two words that are kept, so there is nothing to learn from. For a table "
                "with one item a row, use --group-by; otherwise check --document, --min-count and --sample."
            )
        return replace(self, stream=Stream(parts), words=words, counts=counts)

    def with_words(self, work: Workspace, words: list[str]) -> "Encoded":
        """The corpus in the numbering of `words`, without any other word."""
        numbers = dict(zip(words, count()))
        table = np.fromiter(map(numbers.get, self.words, repeat(DROP)), np.int32, len(self.words))
        return self.rewritten(work, "Encoding", partial(_renumber, table), words)

    def frequent(self, min_count: int) -> list[str]:
        """The words seen `min_count` times, most frequent first and then in code-point order."""
        kept = sorted(np.flatnonzero(self.counts >= min_count).tolist(), key=self.words.__getitem__)
        words = [self.words[kept[at]] for at in np.argsort(-self.counts[kept], kind="stable").tolist()]
        if long := sum(len(word) > MAX_WORD for word in words):
            log.warning("Leaving out %d tokens of over %s characters.", long, f"{MAX_WORD:,}")
        return [word for word in words if len(word) <= MAX_WORD]

    def thinned(self, work: Workspace, sample: float, seed: int) -> "Encoded":
        keep = keep_probabilities(self.counts, sample)
        return self if keep.min() == 1 else self.rewritten(work, "Subsampling", partial(_thin, keep, seed), self.words)


def default_sample(counts: Ints) -> float:
    """1e-4, raised where the vocabulary is so small that every word would count as frequent."""
    return min(max(1e-4, float(f"{2 / len(counts):.2g}")), 1.0)


def default_epochs(counts: Ints, least: int) -> int:
    return round(min(max(3000 * least / counts.sum() ** 0.5, least), 50))


def keep_probabilities(counts: Ints, sample: float) -> Floats:
    """min(1, √(t/f) + t/f) for a word of frequency f, as in word2vec."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def _renumber(table: Ints, _: int, ids: Ints) -> Ints:
    return translate(ids, table)


def _thin(keep: Floats, seed: int, position: int, ids: Ints) -> Ints:
    draws = np.random.default_rng([seed, position]).random(len(ids), np.float32)
    return np.where((draws < keep.take(ids)) | (ids == END), ids, DROP)


def _rewrite(
    stream: Stream, name: str, change: Callable[[int, Ints], Ints], reach: int, size: int, span: slice
) -> tuple[Saved, Ints, bool]:
    counts, kept, pairs = np.zeros(size, np.int64), [], False
    for position, ids in stream.blocks(span, reach):
        ids = change(position, ids)[reach : len(ids) - reach]
        length, paired = compact(ids, counts)
        kept.append(ids[:length])
        pairs |= paired
    [saved] = stream.parts[0].scratch.save(f"{name}-{span.start}", np.concatenate(kept))
    return saved, counts, pairs
