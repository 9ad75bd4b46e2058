"""How much each word says about a text: its inverse document frequency, over passages."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from firth.arrays import Floats
from firth.text.pooling import inverse_frequency
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.passages import count_passages
from trainer.corpus.sparse_rows import StoredRows
from trainer.runtime.workspace import Workspace

LONG_DOCUMENT = 256
WHOLE_PASSAGE = 128
SHORT_PASSAGE = 48


def has_short_documents(corpus: EncodedCorpus) -> bool:
    """Whether they are like abstracts and messages, rather than articles and books."""
    return bool(corpus.counts.sum() <= LONG_DOCUMENT * corpus.summary["documents"])


@dataclass(frozen=True)
class Passages:
    """The word counts of every passage, and each word's idf over them."""

    shards: list[StoredRows]
    idf: Floats

    @classmethod
    def count(cls, corpus: EncodedCorpus, work: Workspace) -> Self:
        """Short documents are cut little. Of long ones, shorter passages say more about each word."""
        shards = count_passages(corpus, work, WHOLE_PASSAGE if has_short_documents(corpus) else SHORT_PASSAGE)
        having = np.zeros(len(corpus.words))
        for shard in shards:
            having += np.bincount(shard.columns.load(), minlength=len(having))
        return cls(shards, inverse_frequency(having, sum(shard.row_count for shard in shards)))
