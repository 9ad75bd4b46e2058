"""The last step of training and of resuming: refine a method's vectors, and make a `Model` of them."""

from dataclasses import asdict, replace
from functools import partial

from firth.manifest import Manifest
from firth.model import Model, TrainingState
from firth.search.table import Table
from firth.text.vocabulary import Vocabulary
from trainer.corpus.encoded import EncodedCorpus
from trainer.methods.fit import Fit
from trainer.refining import subwords
from trainer.runtime.workspace import Workspace


def finished_model(corpus: EncodedCorpus, fit: Fit, work: Workspace) -> Model:
    """The model, with a manifest that records how it was trained."""
    settings = replace(fit.settings, threads=work.threads)
    vectors = fit.vectors
    if settings.subwords:
        vectors = subwords.blend(corpus.words, vectors, corpus.counts, work)
    return Model.of_table(
        Table.of(Vocabulary.of(corpus.words), vectors),
        counts=corpus.counts,
        tokenizer=corpus.tokenizer,
        phrases=corpus.phrases,
        manifest=Manifest(settings.name, asdict(settings), corpus.summary, loss=fit.loss),
        training_state=partial(TrainingState, *fit.state) if fit.state else None,
    )
