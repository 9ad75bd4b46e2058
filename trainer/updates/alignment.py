"""Rotate one model onto another, so that their vectors can be compared."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from firth.arrays import Floats, unit
from firth.errors import InvalidInput
from firth.manifest import is_heeded
from firth.model import Model
from firth.prediction import TrainingState

ANCHORS = 10_000


def align(model: Model, target: Model) -> Model:
    """The model turned by the rotation that best fits its frequent words to the target's (orthogonal Procrustes).

        aligned = trainer.align(trainer.train("2025.txt"), firth.load("news"))
        aligned.manifest.alignment["fit"]

    Cosines within the model do not change. The manifest records the target, and as `fit` the mean
    cosine between the two vectors of each of those words.
    """
    label = target.manifest.label if target.name else "an unpublished model"
    if model.dimensions != target.dimensions:
        raise InvalidInput(f"Cannot align {model.dimensions} dimensions to the {target.dimensions} of {label}.")
    our_rows, their_rows = _anchor_rows(model, target)
    if len(our_rows) < 2:
        raise InvalidInput(f"Cannot align to {label}: the two models share fewer than two words.")

    ours = unit(model.vectors[our_rows])
    theirs = unit(target.vectors[their_rows])
    if not np.array_equal(ours, theirs):  # a run that is repeated keeps its bytes
        left, _, right = np.linalg.svd(ours.T @ theirs)
        ours = ours @ left @ right
        model = _rotated(model, (left @ right).astype(np.float32))
    mean_cosine = float(np.vecdot(ours, theirs).mean())
    record = {"target": label, "words": len(our_rows), "fit": round(mean_cosine, 4)}
    return model.replace(manifest=replace(model.manifest, alignment=record, name=None, version=None))


def _anchor_rows(model: Model, target: Model) -> tuple[list[int], list[int]]:
    """The rows, in each of the two, of the model's first words that the target has too."""
    our_rows = []
    their_rows = []
    for our_row, word in enumerate(model.words):
        their_row = target.find(word)
        if their_row is not None:
            our_rows.append(our_row)
            their_rows.append(their_row)
        if len(our_rows) == ANCHORS:
            break
    return our_rows, their_rows


def _rotated(model: Model, rotation: Floats) -> Model:
    state = model.training_state
    if state and not is_heeded(model.manifest.teacher):  # a taught model's state is in the method's own space
        state = partial(_rotated_state, state, rotation)
    with np.errstate(over="ignore"):  # `Model` names a vector that does not fit
        vectors = (model.vectors @ rotation).astype(model.vectors.dtype, copy=False)
    return model.replace(vectors=vectors, training_state=state)


def _rotated_state(state: Callable[[], TrainingState], rotation: Floats) -> TrainingState:
    return TrainingState(*(part @ rotation for part in state()))
