"""Total a corpus's tallies, a share of the words at a time, and bring into memory only the words worth keeping."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints, Mask, spans
from firth.text.tokenizer import MAX_WORD
from trainer.corpus.lexicon import Lexicon, pack_lines, unpack_lines, with_room
from trainer.corpus.tallies import BUCKETS, Tally
from trainer.runtime.scratch import ScratchArray, discard, fresh_name
from trainer.runtime.workspace import Workspace

SHARE_BYTES = 16 << 20
"""About how much memory the words of one share take while they are totalled."""
WORD_BYTES = 50
"""What a word takes there besides its own bytes."""


@dataclass(frozen=True)
class Keep:
    """Which tokens get a number. Where there is a limit, the most frequent come first, and then code-point order."""

    min_count: int = 1
    max_words: int | None = None
    """A limit on the words seen `min_count` times."""
    named: Sequence[str] = ()
    """Words that are kept whatever their count, outside any limit."""
    rare: int = 0
    """How many of the tokens below `min_count` are kept as well."""
    rare_with: str = ""
    """What those tokens must contain."""


class _Counted(NamedTuple):
    lines: ScratchArray
    counts: ScratchArray


class _Share(NamedTuple):
    """The words of some buckets that may be kept, with their totals."""

    certain: _Counted
    frequent: _Counted
    """Those that compete for `max_words` places."""
    rare: _Counted
    """Those that compete for `rare` places."""


def kept_counts(tallies: list[Tally], keep: Keep, work: Workspace) -> dict[str, int]:
    """The exact total of each word that is kept."""
    names = Lexicon()
    names.number(pack_lines(keep.named))
    named = Tally.save(work.scratch, names, np.zeros(len(names), np.int64))
    task = partial(_total_share, named, tallies, replace(keep, named=()))
    shares = list(work.map("Counting words", task, _shares(tallies)))

    kept = dict(_entries(share.certain for share in shares))
    kept |= _most_frequent(_entries(share.frequent for share in shares), keep.max_words or 0)
    rare = _entries(share.rare for share in shares)
    kept |= _most_frequent((entry for entry in rare if keep.rare_with in entry[0]), keep.rare)
    discard([named.lines, *(counted.lines for share in shares for counted in share)])
    return kept


def _shares(tallies: list[Tally]) -> list[slice]:
    """Ranges of buckets whose distinct words take about SHARE_BYTES, to judge by the first bucket."""
    sample = Lexicon()
    for tally in tallies:
        sample.number(tally.sample)
    bucket_bytes = len(sample.lines) + WORD_BYTES * len(sample)
    count = max(math.ceil(BUCKETS * bucket_bytes / SHARE_BYTES), 1)
    return list(spans(BUCKETS, math.ceil(BUCKETS / count)))


def _total_share(named: Tally, tallies: list[Tally], keep: Keep, buckets: slice) -> _Share:
    words = Lexicon()
    named_count = len(words.number(named.load(buckets)[0]))
    totals = _add_up(words, tallies, buckets)

    numbers = np.flatnonzero(totals)
    is_named = numbers < named_count
    is_frequent = totals[numbers] >= keep.min_count
    is_rare = ~is_frequent & bool(keep.rare)
    # A word that may be too long for a model must not take another's place, but is left for a warning.
    competes = bool(keep.max_words) & (words.sizes(numbers) <= MAX_WORD)

    with named.lines.scratch.writer(fresh_name("totals")) as writer:

        def save(chosen: Mask) -> _Counted:
            return _Counted(writer.add(words.take(numbers[chosen])), writer.add(totals[numbers[chosen]]))

        return _Share(
            certain=save(is_named | (is_frequent & ~competes)),
            frequent=save(~is_named & is_frequent & competes),
            rare=save(~is_named & is_rare),
        )


def _add_up(words: Lexicon, tallies: list[Tally], buckets: slice) -> Ints:
    """Add the words of some buckets to a lexicon, and return the total of each of its words."""
    totals: Ints = np.zeros(0, np.int64)
    for tally in tallies:
        lines, counts = tally.load(buckets)
        numbers = words.number(lines)
        totals = with_room(totals, len(words))
        totals[numbers] += counts
    return totals


def _entries(groups: Iterable[_Counted]) -> Iterator[tuple[str, int]]:
    for lines, counts in groups:
        yield from zip(unpack_lines(lines.load()), counts.load().tolist(), strict=True)


def _most_frequent(entries: Iterable[tuple[str, int]], limit: int) -> dict[str, int]:
    ranks = ((-count, word) for word, count in entries if len(word) <= MAX_WORD)
    return {word: -negated for negated, word in nsmallest(limit, ranks)}
