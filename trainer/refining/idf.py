"""How much each word says about a text: its inverse document frequency, over passages."""

import numpy as np

from firth.arrays import Floats
from firth.text.pooling import inverse_frequency
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.sparse_rows import StoredRows

LONG_DOCUMENT = 256
WHOLE_PASSAGE = 128
SHORT_PASSAGE = 48


def has_short_documents(corpus: EncodedCorpus) -> bool:
    """Whether they are like abstracts and messages, rather than articles and books."""
    return bool(corpus.counts.sum() <= LONG_DOCUMENT * corpus.summary["documents"])


def passage_length(corpus: EncodedCorpus) -> int:
    """Short documents are cut little. Of long ones, shorter passages say more about each word."""
    return WHOLE_PASSAGE if has_short_documents(corpus) else SHORT_PASSAGE


def of_passages(passages: list[StoredRows], words: int) -> Floats:
    """BM25's idf of each word."""
    having = np.zeros(words)
    for shard in passages:
        having += np.bincount(shard.columns.load(), minlength=words)
    return inverse_frequency(having, sum(shard.row_count for shard in passages))
