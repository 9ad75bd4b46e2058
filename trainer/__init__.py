"""Train, update, align, evaluate and publish word vectors.

    model = trainer.train("news.txt", trainer.Word2Vec(dimensions=50))
    model = trainer.update(model, "today.txt")
    trainer.Release("news").publish(model)

Each name is imported on first use, so importing `trainer` loads neither NumPy nor Numba.
"""

from typing import TYPE_CHECKING

from firth.lazy import lazy_exports
from trainer.settings import METHODS

_HOMES = {
    "Corpus": "corpus.corpus",
    "Progress": "runtime.progress",
    "Release": "release",
    "align": "updates.alignment",
    "annotate": "annotating",
    "evaluate": "evaluation.run",
    "index": "indexing.building",
    "train": "pipeline",
    "update": "updates.updating",
    **{method.__name__: "settings" for method in METHODS.values()},
}

if TYPE_CHECKING:
    from trainer.annotating import annotate as annotate
    from trainer.corpus.corpus import Corpus as Corpus
    from trainer.evaluation.run import evaluate as evaluate
    from trainer.indexing.building import index as index
    from trainer.pipeline import train as train
    from trainer.release import Release as Release
    from trainer.runtime.progress import Progress as Progress
    from trainer.settings import *  # noqa: F403
    from trainer.updates.alignment import align as align
    from trainer.updates.updating import update as update
else:
    __all__ = sorted(_HOMES)
    __getattr__ = lazy_exports(__name__, **_HOMES)

    def __dir__() -> list[str]:
        return __all__
