"""Find collocations by normalised PMI (Bouma 2009), and join them in the encoded corpus."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from firth.arrays import Ints
from firth.text.phrases import REACH, Merges, Pairs
from trainer.corpus.cooccurrence import Shard, count_windows
from trainer.corpus.encoded import EncodedCorpus
from trainer.runtime.scratch import discard
from trainer.runtime.workspace import Workspace

THRESHOLD = 0.5
LEAST_COUNT = 10
MOST_WORDS = 3


class _Collocation(NamedTuple):
    score: float
    left: str
    right: str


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
