"""Count the words of each passage or document, into a sparse matrix that stays on disk."""

from functools import partial

import numpy as np

from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.sparse_rows import SparseRows, StoredRows, dense_row
from trainer.corpus.stream import END, Stream
from trainer.kernels import counting as kernels
from trainer.runtime.scratch import fresh_name
from trainer.runtime.workspace import Workspace


def count_passages(corpus: EncodedCorpus, work: Workspace, passage: int) -> list[StoredRows]:
    """A row of word counts for each passage, or for each whole document if `passage` is 0, in shards."""
    task = partial(_count_passages, corpus.stream, fresh_name("passages"), len(corpus.words), passage)
    chunks = work.map("Counting", task, corpus.stream.chunks())
    return [shard for shards in chunks for shard in shards]


def _count_passages(stream: Stream, name: str, size: int, passage: int, span: slice) -> list[StoredRows]:
    """A whole document belongs to the span in which it starts. A passage just ends with its span."""
    if not passage:
        span = _whole_documents(stream, span)
    shards = []
    row, seen = dense_row(size)
    unfinished = np.zeros(2, np.int64)
    with stream.scratch.writer(f"{name}-{span.start}-{span.stop}") as writer:
        for position, ids in stream.blocks(span):
            if position + len(ids) == span.stop:
                ids = np.append(ids, np.int32(END))
            counts = SparseRows.allocate(rows=len(ids), cells=len(ids) + unfinished[kernels.CELLS])
            finished = kernels.count_passages(ids, passage, unfinished, row, seen, *counts)
            if finished:
                shards.append(counts.take(0, finished).write(writer))
    return shards


def _whole_documents(stream: Stream, span: slice) -> slice:
    """The span of the documents that start within `span`."""
    start = _document_start(stream, span)
    if start == span.stop:
        return slice(start, start)
    return slice(start, _document_start(stream, slice(span.stop, len(stream))))


def _document_start(stream: Stream, span: slice) -> int:
    """The first position in the span at which a document starts, or else the span's end."""
    for position, ids in stream.blocks(slice(span.start - 1, span.stop - 1)):
        ends = np.flatnonzero(ids == END)
        if len(ends):
            return position + int(ends[0]) + 1
    return span.stop
