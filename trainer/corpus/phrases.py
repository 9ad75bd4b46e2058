"""Find collocations by normalised PMI (Bouma 2009), and join them in the encoded corpus."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from firth.arrays import Ints
from firth.text.phrases import REACH, Merges, Pairs
from trainer.corpus.cooccurrence import count_windows
from trainer.corpus.stream import Encoded
from trainer.runtime.scratch import discard
from trainer.runtime.workspace import Workspace

THRESHOLD, LEAST_COUNT, MOST_WORDS = 0.5, 10, 3


def find_and_join(corpus: Encoded, work: Workspace, min_count: int) -> Encoded:
    """Two rounds: the second can add a third word to a phrase of the first."""
    for _ in range(MOST_WORDS - 1):
        if pairs := _collocations(corpus, work, max(min_count, LEAST_COUNT)):
            corpus = join(corpus, work, pairs)
    return corpus


def join(corpus: Encoded, work: Workspace, pairs: Pairs) -> Encoded:
    numbers = defaultdict(count(len(corpus.words)).__next__, zip(corpus.words, count()))
    merges = Merges(pairs, numbers.__getitem__)
    joined = corpus.rewritten(work, "Joining phrases", partial(_apply, merges), list(numbers), REACH)
    return replace(joined, phrases=[*corpus.phrases, pairs])


def _apply(merges: Merges, _: int, ids: Ints) -> Ints:
    return merges.apply(ids)


def _collocations(corpus: Encoded, work: Workspace, least: int) -> Pairs:
    """Pairs with log(p(ab) / (p(a) p(b))) / -log p(ab) above the threshold, strongest first."""
    words, counts, total = corpus.words, corpus.counts, corpus.counts.sum()
    shards = count_windows(corpus, work, np.ones(0), np.ones(1), np.flatnonzero(counts >= least), work.cores)
    found = []
    for shard in shards:
        cells = shard.load()
        often = np.flatnonzero(cells.values >= least)
        left, right, together = (
            cells.spread(shard.words)[often],
            cells.columns[often],
            cells.values[often] / total,
        )
        scores = np.log(together / (counts[left] / total * counts[right] / total)) / -np.log(together)
        strong = (scores > THRESHOLD) & (left != right)
        found += [
            (-s, words[a], words[b])
            for s, a, b in zip(scores[strong].tolist(), left[strong], right[strong], strict=True)
        ]
        discard(shard.saved)
    lengths = {f"{left}_{right}": 2 for pairs in corpus.phrases for left, right in pairs}
    return [[a, b] for _, a, b in sorted(found) if lengths.get(a, 1) + lengths.get(b, 1) <= MOST_WORDS]
