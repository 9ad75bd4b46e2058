"""Add text to a model without starting again."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from firth.arrays import Floats, Ints, Mask
from firth.embedding import importance
from firth.errors import InvalidInput, listed
from firth.manifest import Manifest
from firth.model import Model, TrainingState
from trainer import phrases, word2vec
from trainer.corpus import Corpus, Paths
from trainer.encoding import encode
from trainer.pipeline import to_model
from trainer.placement import place
from trainer.settings import Update, Word2Vec
from trainer.stream import Encoded
from trainer.workspace import Report, Workspace, workspace

log = logging.getLogger("firth")


def update(model: Model, corpus: Corpus | Paths, *, progress: Report | None = None, **options: Any) -> Model:
    """A child of `model` that has also read `corpus`. The options are the fields of `settings.Update`.

    word2vec goes on training. Other models, and word2vec with `new_words_only`, keep every old
    vector and place each new word from its contexts.
    """
    corpus, settings = Corpus.of(corpus), Update(**options)
    continues = model.training_state is not None and not settings.new_words_only
    if not continues and (settings.epochs or settings.learning_rate):
        raise InvalidInput("--epochs and --learning-rate apply only where word2vec goes on training.")
    if corpus.options.tokenizer or corpus.options.token_pattern or corpus.options.keep_case:
        raise InvalidInput("An update reads with its parent's tokenizer, so it takes no tokenizer options.")
    min_count = settings.min_count or model.manifest.settings.get("min_count", 5)
    with workspace(settings.threads, progress) as work:
        text, counts, rows = _read(model, corpus, min_count, work)
        state = model.training_state() if model.training_state else None
        old = [*(() if continues else [model.vectors]), *(state[:2] if state else ())]
        matrices = [_extended(matrix, rows) for matrix in old]
        stranded = new = rows < 0
        if new.any():
            stranded = place(text, importance(counts, len(rows)), new, matrices, work)
        state = state and TrainingState(matrices[-2], matrices[-1], state.mean)
        if continues and state and counts is not None:
            child = _continue(model, text, counts, state, stranded, settings, work)
        else:
            child = _frozen(model, text, counts, matrices[0], state, stranded)
    added = len(child) - len(model)
    log.info("Read %s tokens, and added %s words.", f"{text.summary['tokens']:,}", f"{added:,}")
    record = {"continued": continues, "new_words": added}
    parent = model.manifest.label if model.name else None
    used = child.manifest.settings | {"min_count": min_count, "max_words": None}
    manifest = replace(child.manifest, settings=used, parent=parent, update=record, credit=model.manifest.credit)
    return child.replace(manifest=manifest)


def _read(model: Model, corpus: Corpus, min_count: int, work: Workspace) -> tuple[Encoded, Ints | None, Ints]:
    """The text in the child's numbering, the child's counts, and each word's row in the parent or -1."""
    text = encode(corpus, work, model.tokenizer, model.embedder.split)
    for pairs in model.phrases:
        text = phrases.join(text, work, pairs)
    words = list(model.words)
    known = set(words)
    words += [word for word in text.frequent(min_count) if word not in known]
    order, counts = np.arange(len(words)), None
    if model.counts is not None:
        seen = dict(zip(text.words, text.counts.tolist(), strict=True))
        counts = np.pad(model.counts, (0, len(words) - len(model))) + [seen.get(word, 0) for word in words]
        order = np.argsort(-counts, kind="stable")
        counts = counts[order]
    return text.with_words(work, [words[at] for at in order]), counts, np.where(order < len(model), order, -1)


def _extended(matrix: Floats, rows: Ints) -> Floats:
    result = matrix[rows].astype(np.float32, copy=False)
    result[rows < 0] = 0
    return result


def _continue(
    model: Model, text: Encoded, counts: Ints, state: TrainingState, stranded: Mask, settings: Update, work: Workspace
) -> Model:
    noise = np.random.default_rng(settings.seed).random((stranded.sum(), model.dimensions)) - 0.5
    state.word[stranded] = noise / model.dimensions
    rate = settings.learning_rate or model.manifest.settings["learning_rate"]
    changed: dict[str, Any] = {"epochs": settings.epochs, "learning_rate": rate, "seed": settings.seed}
    whole, start = replace(text, counts=counts), word2vec.Start(state, text.counts / counts)
    return to_model(whole, word2vec.fit(whole, Word2Vec(**model.manifest.settings | changed), work, start), work)


def _frozen(
    model: Model,
    text: Encoded,
    counts: Ints | None,
    vectors: Floats,
    state: TrainingState | None,
    stranded: Mask,
) -> Model:
    if stranded.any():
        names = listed([text.words[at] for at in np.flatnonzero(stranded)])
        log.warning("Leaving out new words that never stand near a known word: %s.", names)
    kept = np.flatnonzero(~stranded)
    return model.replace(
        words=[text.words[at] for at in kept],
        vectors=vectors[kept],
        counts=None if counts is None else counts[kept],
        training_state=state and partial(TrainingState, state.word[kept], state.context[kept], state.mean),
        manifest=Manifest(model.manifest.method, model.manifest.settings, text.summary),
    )
