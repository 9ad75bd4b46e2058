"""The last step of training and of resuming: refine a method's vectors, and make a `Model` of them."""

from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING

from firth.arrays import Floats
from firth.manifest import Manifest, is_heeded
from firth.model import Model
from firth.prediction import TrainingState
from firth.search.table import Table
from firth.text.vocabulary import Vocabulary
from trainer.corpus.encoded import EncodedCorpus
from trainer.methods.fit import Fit
from trainer.refining import subwords
from trainer.runtime.workspace import Workspace

if TYPE_CHECKING:
    from trainer.refining.teacher.lesson import Lesson


def finished_model(
    corpus: EncodedCorpus, fit: Fit, work: Workspace, idf: Floats | None, lesson: "Lesson | None" = None
) -> Model:
    """The model, with a manifest that records how it was trained. It keeps `idf` if it pools by that."""
    settings = fit.settings
    vectors = fit.vectors
    if settings.subwords:
        vectors = subwords.blend(corpus.words, vectors, corpus.counts, work)

    teacher = None
    if lesson:
        vectors, teacher = lesson.teach(vectors)
    pooling = settings.final_pooling(taught=is_heeded(teacher))

    used = replace(settings, threads=work.threads, dimensions=vectors.shape[1], pooling=pooling)
    return Model.of_table(
        Table.of(Vocabulary.of(corpus.words), vectors),
        counts=corpus.counts,
        idf=idf if pooling == "idf" else None,
        tokenizer=corpus.tokenizer,
        phrases=corpus.phrases,
        manifest=Manifest(used.name, asdict(used), corpus.summary, loss=fit.loss, teacher=teacher),
        training_state=partial(TrainingState, *fit.state) if fit.state else None,
    )
