"""LSA: weigh a matrix with a row for each context and a column for each word, and factorise it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from firth.arrays import Floats
from firth.errors import InvalidInput
from trainer.corpus.cooccurrence import Cells, Shard, count_passages, count_windows, window_weights
from trainer.corpus.stream import Encoded, default_sample
from trainer.methods.fit import Fit
from trainer.methods.svd import truncated_svd
from trainer.runtime.scratch import Saved, discard, fresh_name
from trainer.runtime.workspace import Workspace
from trainer.settings import LSA, WEIGHTINGS

Matrix = Sequence[Sequence[Saved]]


def fit(corpus: Encoded, settings: LSA, work: Workspace) -> Fit:
    size = len(corpus.words)
    _check_enough(size, "words", settings, "Lower --dimensions or --min-count, or add text")
    settings = replace(settings, weighting=settings.weighting or WEIGHTINGS[settings.context][0])
    matrix, settings = (_documents if settings.context == "document" else _windows)(corpus, settings, work)
    vectors, values = truncated_svd(matrix, size, settings.dimensions, settings.seed, work)
    if not values[0]:
        raise InvalidInput(f"Every cell is 0 under --weighting {settings.weighting}. Try raw, or a lower --shift.")
    vectors *= (values**settings.power).astype(np.float32)
    return Fit(vectors, settings)


def _check_enough(count: int, things: str, settings: LSA, remedy: str) -> None:
    if count < settings.dimensions:
        raise InvalidInput(f"LSA cannot make {settings.dimensions} dimensions from {count} {things}. {remedy}.")


def _documents(corpus: Encoded, settings: LSA, work: Workspace) -> tuple[Matrix, LSA]:
    passage = 200 if settings.passage is None else settings.passage
    shards, settings = count_passages(corpus, work, passage), replace(settings, passage=passage)
    documents = sum(ends.shape[0] - 1 for ends, _, _ in shards)
    _check_enough(documents, "documents", settings, "Lower --dimensions or --passage, or use --context window")
    if settings.weighting == "raw":
        return shards, settings
    entropy = settings.weighting == "log-entropy"

    def column_sums(saved: Sequence[Saved]) -> np.ndarray:
        _, columns, counts = Cells.load(saved)
        return np.bincount(columns, counts * np.log(counts) if entropy else None, len(corpus.words))

    sums = sum(work.pool.map(column_sums, shards), np.zeros(len(corpus.words)))
    if entropy:  # 1 + Σ p log p / log(n + 1), where p is a document's share of the word's count
        importance = 1 + (sums / corpus.counts - np.log(corpus.counts)) / np.log(documents + 1)
    else:
        importance = 1 + np.log((1 + documents) / (1 + sums))
    importance = importance.astype(np.float32)

    def weigh(saved: Sequence[Saved]) -> list[Saved]:
        cells = Cells.load(saved)
        values = (np.log1p(cells.values) if entropy else 1 + np.log(cells.values)) * importance.take(cells.columns)
        values /= cells.spread(np.sqrt(cells.row_sums(values * values) + 1e-30).astype(np.float32))
        return [*saved[:2], *work.scratch.save(fresh_name("weights"), values)]

    return list(work.map("Weighing", weigh, shards, local=True)), settings


def _windows(corpus: Encoded, settings: LSA, work: Workspace) -> tuple[Matrix, LSA]:
    sample = default_sample(corpus.counts) if settings.sample is None else settings.sample
    window, distance = settings.window or 8, settings.distance or "inverse"
    settings = replace(settings, window=window, distance=distance, sample=sample)
    weights = window_weights(window, distance)
    shards = count_windows(corpus.thinned(work, sample, settings.seed), work, weights, weights, multiple=work.cores)
    if settings.weighting == "raw":
        return [shard.saved for shard in shards], settings
    totals = np.zeros(len(corpus.words))
    for shard in shards:
        totals[shard.words] = shard.sums
    shift = (settings.shift or 1) if settings.weighting == "ppmi" else None
    weigh = partial(_weigh_window, np.maximum(totals, 1e-9), shift)
    return list(work.map("Weighing", weigh, shards, local=True)), replace(settings, shift=shift)


def _weigh_window(totals: Floats, shift: float | None, shard: Shard) -> list[Saved]:
    """log(1 + count), or max(0, PMI - log shift) with context counts to the power 0.75 (Levy et al. 2015)."""
    cells = shard.load()
    if shift is None:
        values = np.log1p(cells.values)
    else:
        contexts = (totals[shard.words] ** 0.75 / (totals**0.75).sum() * shift).astype(np.float32)
        values = np.log(cells.values / (cells.spread(contexts) * totals.astype(np.float32).take(cells.columns)))
    kept = np.flatnonzero(values > 0)
    discard(shard.saved)
    weighed = Cells(np.searchsorted(kept, cells.ends), cells.columns.take(kept), values.take(kept))
    return shard.saved[0].scratch.save(fresh_name("weights"), *weighed)
