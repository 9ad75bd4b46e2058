"""Train, update, align and evaluate word vectors."""

from typing import TYPE_CHECKING

from firth.lazy import lazy_exports
from trainer.settings import LSA, GloVe, Word2Vec

if TYPE_CHECKING:
    from trainer.corpus.corpus import Corpus
    from trainer.evaluation.run import evaluate
    from trainer.pipeline import train
    from trainer.runtime.workspace import Progress
    from trainer.updates.alignment import align
    from trainer.updates.updating import update

__all__ = ["LSA", "Corpus", "GloVe", "Progress", "Word2Vec", "align", "evaluate", "train", "update"]
__getattr__ = lazy_exports(
    __name__,
    Corpus="corpus.corpus",
    Progress="runtime.workspace",
    align="updates.alignment",
    evaluate="evaluation.run",
    train="pipeline",
    update="updates.updating",
)
