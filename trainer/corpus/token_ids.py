"""Read a corpus once, and leave it on disk as word ids."""

from functools import partial

import numpy as np

from firth.errors import InvalidInput
from firth.text.tokenizer import Tokenizer
from trainer.corpus import sources
from trainer.corpus.corpus import Corpus
from trainer.corpus.encoded import RARE, EncodedCorpus
from trainer.corpus.encoder import Rules, Split
from trainer.corpus.feeds import map_turns
from trainer.corpus.grouping import grouped
from trainer.corpus.parts import joined, write_parts
from trainer.corpus.texts import spooled
from trainer.corpus.totals import Keep, kept_counts
from trainer.runtime.workspace import Workspace

EVERY_TOKEN = Keep()


def encode(
    corpus: Corpus,
    work: Workspace,
    keep: Keep = EVERY_TOKEN,
    tokenizer: Tokenizer | None = None,
    split: Split | None = None,
) -> EncodedCorpus:
    """The corpus with a number for each word to `keep`, in no set order, and `RARE` for every other token.

    Memory follows the words that are kept. `tokenizer` replaces the corpus's, and `split` the tokenizer's own.
    """
    files = sources.find(corpus, work)
    if corpus.texts is None:
        readable = grouped(files, corpus.options, work)
    else:
        readable = [spooled(corpus.texts, corpus.options, work.scratch)]
    chosen = tokenizer or corpus.tokenizer
    task = partial(write_parts, work.scratch, Rules(chosen, split or chosen.split))
    parts = [part for written in map_turns(task, readable, corpus.options, work) for part in written]

    tokens = sum(part.tokens for part in parts)
    if not tokens:
        raise InvalidInput(f"There is nothing to train on: {corpus} holds no tokens.")
    if not (tokenizer or corpus.options.tokenizer or any(part.had_text for part in parts)):
        chosen = Tokenizer("whitespace")

    counts = kept_counts([part.tally for part in parts], keep, work)
    stream = joined(parts, list(counts), work)
    left_out = tokens - sum(counts.values())
    if left_out:
        counts[RARE] = left_out
    documents = sum(work.executor.map(stream.count_documents, stream.chunks()))
    summary = sources.summary(files, corpus.options) | {"tokens": tokens, "documents": documents}
    totals = np.fromiter(counts.values(), np.int64)
    return EncodedCorpus(stream, list(counts), totals, chosen, summary, corpus.options)
