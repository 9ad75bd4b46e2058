"""LSA: weigh a matrix with a row for each context and a column for each word, and factorise it."""

from dataclasses import replace
from functools import partial

import numpy as np

from firth.arrays import Floats
from firth.errors import InvalidInput
from trainer.corpus.cooccurrence import Shard, count_windows, window_weights
from trainer.corpus.encoded import EncodedCorpus
from trainer.corpus.passages import count_passages
from trainer.corpus.sparse_rows import SparseRows, StoredRows
from trainer.corpus.subsampling import subsampled
from trainer.methods.defaults import choose_sample
from trainer.methods.fit import Fit
from trainer.methods.svd import svd_by_shorter_side
from trainer.runtime.scratch import discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import LSA, WEIGHTINGS

PASSAGE = 200
WINDOW = 8


def fit(corpus: EncodedCorpus, settings: LSA, work: Workspace) -> Fit:
    """The matrix's leading singular vectors, scaled by a power of their singular values."""
    size = len(corpus.words)
    _check_enough(size, "words", settings, "Lower --dimensions or --min-count, or add text")
    default_weighting = WEIGHTINGS[settings.context][0]
    settings = replace(settings, weighting=settings.weighting or default_weighting)
    build_matrix = document_matrix if settings.context == "document" else window_matrix
    matrix, settings = build_matrix(corpus, settings, work)
    vectors, values = svd_by_shorter_side(matrix, size, settings.own_dimensions, settings.seed, work)
    if not values[0]:
        raise InvalidInput(f"Every cell is 0 under --weighting {settings.weighting}. Try raw, or a lower --shift.")
    vectors *= (values**settings.power).astype(np.float32)
    return Fit(vectors, settings)


def _check_enough(count: int, things: str, settings: LSA, remedy: str) -> None:
    if count < settings.own_dimensions:
        raise InvalidInput(f"LSA cannot make {settings.own_dimensions} dimensions from {count} {things}. {remedy}.")


def document_matrix(corpus: EncodedCorpus, settings: LSA, work: Workspace) -> tuple[list[StoredRows], LSA]:
    """A weighted row for each passage, and the settings that were used."""
    passage = PASSAGE if settings.passage is None else settings.passage
    settings = replace(settings, passage=passage)
    shards = count_passages(corpus, work, passage)
    documents = sum(shard.row_count for shard in shards)
    _check_enough(documents, "documents", settings, "Lower --dimensions or --passage, or use --context window")
    if settings.weighting == "raw":
        return shards, settings

    entropy = settings.weighting == "log-entropy"
    sum_columns = partial(_column_sums, size=len(corpus.words), entropy=entropy)
    sums = sum(work.pool.map(sum_columns, shards), np.zeros(len(corpus.words)))
    if entropy:  # 1 + Σ p log p / log(n + 1), where p is a document's share of the word's count
        importance = 1 + (sums / corpus.counts - np.log(corpus.counts)) / np.log(documents + 1)
    else:
        importance = 1 + np.log((1 + documents) / (1 + sums))
    weigh = partial(_weigh_documents, importance=importance.astype(np.float32), entropy=entropy)
    return list(work.map("Weighing", weigh, shards, local=True)), settings


def _column_sums(shard: StoredRows, *, size: int, entropy: bool) -> np.ndarray:
    """For each word, Σ count · log count with `entropy`, and otherwise the number of its documents."""
    counts = shard.load()
    terms = counts.values * np.log(counts.values) if entropy else None
    return np.bincount(counts.columns, terms, size)


def _weigh_documents(shard: StoredRows, *, importance: Floats, entropy: bool) -> StoredRows:
    """Each damped count times its word's importance, with each row scaled to length 1."""
    counts = shard.load()
    values = np.log1p(counts.values) if entropy else 1 + np.log(counts.values)
    values *= importance.take(counts.columns)
    lengths = np.sqrt(counts.row_sums(values * values) + 1e-30)
    values /= counts.spread(lengths.astype(np.float32))
    [stored] = shard.scratch.save(fresh_name("weights"), values)
    return shard._replace(values=stored)


def window_matrix(corpus: EncodedCorpus, settings: LSA, work: Workspace) -> tuple[list[StoredRows], LSA]:
    """A weighted row for each word as the context of others, and the settings that were used."""
    sample = choose_sample(settings.sample, corpus.counts)
    window = settings.window or WINDOW
    distance = settings.distance or "inverse"
    settings = replace(settings, window=window, distance=distance, sample=sample)
    weights = window_weights(window, distance)
    thinned = subsampled(corpus, work, sample, settings.seed)
    shards = count_windows(thinned, work, before=weights, after=weights, multiple=work.cores)
    if settings.weighting == "raw":
        return [shard.rows for shard in shards], settings

    totals = np.zeros(len(corpus.words))
    for shard in shards:
        totals[shard.words] = shard.row_sums
    shift = (settings.shift or 1) if settings.weighting == "ppmi" else None
    weigh = partial(_weigh_windows, totals=np.maximum(totals, 1e-9), shift=shift)
    return list(work.map("Weighing", weigh, shards, local=True)), replace(settings, shift=shift)


def _weigh_windows(shard: Shard, *, totals: Floats, shift: float | None) -> StoredRows:
    """log(1 + count), or max(0, PMI - log shift) with context counts to the power 0.75 (Levy et al. 2015)."""
    counts = shard.load()
    if shift is None:
        values = np.log1p(counts.values)
    else:
        contexts = (totals[shard.words] ** 0.75 / (totals**0.75).sum() * shift).astype(np.float32)
        by_chance = counts.spread(contexts) * totals.astype(np.float32).take(counts.columns)
        values = np.log(counts.values / by_chance)
    kept = np.flatnonzero(values > 0)
    discard(shard.rows)
    weighted = SparseRows(np.searchsorted(kept, counts.ends), counts.columns.take(kept), values.take(kept))
    return weighted.save(shard.rows.scratch, fresh_name("weights"))
