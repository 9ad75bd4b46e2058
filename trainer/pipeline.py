"""From a corpus to a model: read, join phrases, choose the words, fit, and blend."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from firth.errors import InvalidInput
from firth.io.locations import Location
from firth.manifest import Manifest
from firth.model import Model, TrainingState
from trainer.corpus import phrases
from trainer.corpus.corpus import Corpus, Paths
from trainer.corpus.stream import Encoded
from trainer.corpus.token_ids import encode
from trainer.methods import glove, lsa
from trainer.methods.fit import Fit
from trainer.methods.word2vec import training as word2vec
from trainer.refining import subwords
from trainer.runtime.workspace import Report, Workspace, workspace
from trainer.settings import LSA, GloVe, Method, Word2Vec

log = logging.getLogger("firth")

METHODS: dict[type[Method], Callable[[Encoded, Any, Workspace], Fit]] = {
    Word2Vec: word2vec.fit,
    GloVe: glove.fit,
    LSA: lsa.fit,
}


def train(
    corpus: Corpus | Paths,
    settings: Method | None = None,
    *,
    progress: Report | None = None,
    scheduler: str | None = None,
    scratch: Location | None = None,
) -> Model:
    """Train a model, by default with skip-gram. A string is always a path.

    `scratch` is where the encoded corpus is kept meanwhile. With `scheduler`, the address of a
    Dask scheduler, its workers share the work and must all be able to reach `scratch`.
    """
    corpus, settings = Corpus.of(corpus), settings or Word2Vec()
    if type(settings) not in METHODS:
        raise InvalidInput(f"The settings must be Word2Vec(), GloVe() or LSA(), not {settings!r}.")
    with workspace(settings.threads, progress, scheduler, scratch) as work:
        encoded = encode(corpus, work)
        if settings.phrases:
            encoded = phrases.find_and_join(encoded, work, settings.min_count)
        words = encoded.frequent(settings.min_count)[: settings.max_words]
        if len(words) < 2:
            raise InvalidInput(
                f"Fewer than two words occur {settings.min_count} times in {corpus}. Lower --min-count, or add text."
            )
        encoded = encoded.with_words(work, words)
        log.info("Found %s tokens, and kept %s words.", f"{encoded.summary['tokens']:,}", f"{len(words):,}")
        return to_model(encoded, METHODS[type(settings)](encoded, settings, work), work)


def to_model(corpus: Encoded, fit: Fit, work: Workspace) -> Model:
    settings, state = replace(fit.settings, threads=work.threads), fit.state
    return Model(
        corpus.words,
        subwords.blend(corpus.words, fit.vectors, corpus.counts, work) if settings.subwords else fit.vectors,
        corpus.counts,
        tokenizer=corpus.tokenizer,
        phrases=corpus.phrases,
        manifest=Manifest(type(settings).__name__.lower(), asdict(settings), corpus.summary, loss=fit.loss)).replace(
        training_state=partial(TrainingState, *state) if state else None,
    )
