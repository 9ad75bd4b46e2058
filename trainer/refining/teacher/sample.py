"""A seeded sample of the corpus's passages, and the short form in which the teacher reads them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from firth.arrays import Floats, Ints, spans
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.sparse_rows import SparseRows, StoredRows
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Workspace

LEAST_TOKENS = 2_000_000
"""The corpus's own topics are taken from this many tokens, however few the teacher reads."""
FREQUENT = 1e-3
"""A word with a larger share of the corpus is shown to the teacher only as often as if it had this share."""
SHARD_ROWS = 1 << 10


@dataclass(frozen=True)
class Sample:
    """Matrices with a row for each sampled passage, in the corpus's order, and a column for each word."""

    counts: sparse.csr_array
    shown: sparse.csr_array
    """1 for each word that the teacher would be shown. A row's cells are in the order of the text.

    Leaving out repeats and most function words halves the teacher's time, and teaches as well.
    """
    to_read: Ints
    """The rows that the teacher has time for."""

    @classmethod
    def draw(cls, corpus: EncodedCorpus, passages: list[StoredRows], teacher_tokens: int, seed: int) -> Self:
        """Its size follows `teacher_tokens`, and not the corpus's."""
        random = np.random.default_rng(seed)
        share = max(teacher_tokens, LEAST_TOKENS) / corpus.counts.sum()
        shards = (_matrix(shard.load(), len(corpus.words)) for shard in passages)
        counts = sparse.vstack([shard[random.random(shard.shape[0]) < share] for shard in shards], format="csr")

        shown = counts.copy()
        chances = FREQUENT * corpus.counts.sum() / corpus.counts
        least_chance = 100 / corpus.counts  # in a small corpus or vocabulary, every word has a large share
        chances = np.maximum(chances, least_chance)
        all_dropped = np.maximum(1 - chances[shown.indices], 0) ** shown.data  # each occurrence has its chance
        shown.data[:] = random.random(shown.nnz) >= all_dropped
        shown.eliminate_zeros()

        order = random.permutation(np.flatnonzero(np.diff(shown.indptr)))
        tokens = counts @ np.ones(counts.shape[1])
        return cls(counts, shown, order[np.cumsum(tokens[order]) <= teacher_tokens])

    def texts(self, words: list[str]) -> list[str]:
        """What the teacher reads."""
        rows = (self.shown.indices[self.shown.indptr[row] : self.shown.indptr[row + 1]] for row in self.to_read)
        return [" ".join([words[word] for word in row.tolist()]) for row in rows]


def pooling(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Rows of length 1 that, times the word vectors, give the passages' vectors as `Model.embed` would."""
    rows = SparseRows(counts.indptr, counts.indices, np.log1p(counts.data) * idf[counts.indices])
    sizes = np.sqrt(rows.row_sums(rows.values**2)).astype(np.float32)
    return _matrix(rows._replace(values=rows.values / rows.spread(sizes)), len(idf))


def stored(matrix: sparse.csr_array, work: Workspace) -> list[StoredRows]:
    """The matrix in shards, as `Gram` takes it."""
    rows = SparseRows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)
    shards = (rows.take(span.start, span.stop) for span in spans(rows.row_count, SHARD_ROWS))
    return [shard.save(work.scratch, fresh_name("sample")) for shard in shards]


def _matrix(rows: SparseRows, columns: int) -> sparse.csr_array:
    return sparse.csr_array((rows.values, rows.columns.copy(), rows.ends), (rows.row_count, columns))
