"""Find collocations by normalised PMI (Bouma 2009), and join them in the encoded corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints
from firth.text.phrases import REACH, Merges, Pairs
from trainer.corpus.cooccurrence import Shard, count_windows
from trainer.corpus.encoded import RARE, EncodedCorpus
from trainer.corpus.totals import Keep
from trainer.runtime.scratch import discard
from trainer.runtime.workspace import Workspace

THRESHOLD = 0.5
LEAST_COUNT = 10
MOST_WORDS = 3
MOST_SPELLED = 100_000
"""How many rare tokens with an underscore are kept, since a `new_york` in the text adds to the phrase's count."""


class _Collocation(NamedTuple):
    score: float
    left: str
    right: str


def words_to_find(min_count: int) -> Keep:
    """The words that `find_and_join` needs. Joining changes counts, so it is too early to apply --max-words."""
    return Keep(min_count, rare=MOST_SPELLED, rare_with="_")


def words_to_join(rounds: Sequence[Pairs]) -> list[str]:
    """The words that `join` needs for these rounds, however rare they are."""
    return [word for pairs in rounds for left, right in pairs for word in (left, right, f"{left}_{right}")]


def find_and_join(corpus: EncodedCorpus, work: Workspace, min_count: int) -> EncodedCorpus:
    """Two rounds: the second can add a third word to a phrase of the first."""
    for _ in range(MOST_WORDS - 1):
        pairs = _find(corpus, work, max(min_count, LEAST_COUNT))
        if pairs:
            corpus = join(corpus, work, pairs)
    return corpus


def join(corpus: EncodedCorpus, work: Workspace, pairs: Pairs) -> EncodedCorpus:
    """The corpus with each of these pairs as one word."""
    unused_ids = count(len(corpus.words))
    ids = defaultdict(unused_ids.__next__, zip(corpus.words, count()))
    merges = Merges(pairs, ids.__getitem__)
    joined = corpus.rewritten(work, "Joining phrases", partial(_apply, merges), list(ids), REACH)
    return replace(joined, phrases=[*corpus.phrases, pairs])


def _apply(merges: Merges, _position: int, ids: Ints) -> Ints:
    return merges.apply(ids)


def _find(corpus: EncodedCorpus, work: Workspace, least: int) -> Pairs:
    """The pairs to join, strongest first."""
    frequent = np.flatnonzero(corpus.counts >= least)
    found = []
    for shard in count_windows(corpus, work, before=np.ones(0), after=np.ones(1), words=frequent, multiple=work.cores):
        found += _collocations(corpus, shard, least)
        discard(shard.rows)
    found = [pair for pair in found if RARE not in (pair.left, pair.right)]
    found.sort(key=lambda pair: (-pair.score, pair.left, pair.right))
    lengths = {f"{left}_{right}": 2 for pairs in corpus.phrases for left, right in pairs}
    return [[left, right] for _, left, right in found if lengths.get(left, 1) + lengths.get(right, 1) <= MOST_WORDS]


def _collocations(corpus: EncodedCorpus, shard: Shard, least: int) -> list[_Collocation]:
    """A shard's pairs that occur `least` times, with log(p(ab) / (p(a) p(b))) / -log p(ab) above the threshold."""
    pairs = shard.load()
    often = np.flatnonzero(pairs.values >= least)
    left = pairs.spread(shard.words)[often]
    right = pairs.columns[often]

    tokens = corpus.counts.sum()
    together = pairs.values[often] / tokens
    by_chance = corpus.counts[left] / tokens * corpus.counts[right] / tokens
    scores = np.log(together / by_chance) / -np.log(together)
    strong = np.flatnonzero((scores > THRESHOLD) & (left != right))
    return [_Collocation(float(scores[at]), corpus.words[left[at]], corpus.words[right[at]]) for at in strong]
