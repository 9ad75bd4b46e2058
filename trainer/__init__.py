"""Train, update, align and evaluate word vectors."""

from typing import TYPE_CHECKING

from firth.lazy import lazy_exports
from trainer.settings import LSA, GloVe, Word2Vec

if TYPE_CHECKING:
    from trainer.alignment import align
    from trainer.corpus import Corpus
    from trainer.evaluation.run import evaluate
    from trainer.pipeline import train
    from trainer.updating import update
    from trainer.workspace import Progress

__all__ = ["LSA", "Corpus", "GloVe", "Progress", "Word2Vec", "align", "evaluate", "train", "update"]
__getattr__ = lazy_exports(
    __name__,
    Corpus="corpus",
    Progress="workspace",
    align="alignment",
    evaluate="evaluation.run",
    train="pipeline",
    update="updating",
)
