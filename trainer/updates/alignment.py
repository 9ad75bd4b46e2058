"""Rotate one model onto another, so that their vectors can be compared."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from firth.arrays import Floats, unit
from firth.errors import InvalidInput
from firth.model import Model, TrainingState

ANCHORS = 10_000


def align(model: Model, target: Model) -> Model:
    """The model turned by the rotation that best fits its frequent words to the target's (orthogonal Procrustes).

    Cosines within the model do not change. The manifest records the target, and as `fit` the mean
    cosine between the two vectors of each of those words.
    """
    label = target.manifest.label if target.name else "an unpublished model"
    if model.dimensions != target.dimensions:
        raise InvalidInput(f"Cannot align {model.dimensions} dimensions to the {target.dimensions} of {label}.")
    rows = ((row, target.find(word)) for row, word in enumerate(model.words))
    shared = np.array(list(islice((pair for pair in rows if pair[1] is not None), ANCHORS)))
    if len(shared) < 2:
        raise InvalidInput(f"Cannot align to {label}: the two models share fewer than two words.")
    ours, theirs = unit(model.vectors[shared[:, 0]]), unit(target.vectors[shared[:, 1]])
    if not np.array_equal(ours, theirs):  # a run that is repeated keeps its bytes
        left, _, right = np.linalg.svd(ours.T @ theirs)
        ours, model = ours @ left @ right, _rotated(model, (left @ right).astype(np.float32))
    record = {"target": label, "words": len(shared), "fit": round(float(np.vecdot(ours, theirs).mean()), 4)}
    return model.replace(manifest=replace(model.manifest, alignment=record, name=None, version=None))


def _rotated(model: Model, rotation: Floats) -> Model:
    state = model.training_state and partial(_rotated_state, model.training_state, rotation)
    with np.errstate(over="ignore"):  # `Model` names a vector that does not fit
        vectors = (model.vectors @ rotation).astype(model.vectors.dtype, copy=False)
    return model.replace(vectors=vectors, training_state=state)


def _rotated_state(state: Callable[[], TrainingState], rotation: Floats) -> TrainingState:
    return TrainingState(*(part @ rotation for part in state()))
