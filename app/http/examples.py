"""Fit a route's example, which is written for the starter, to what the server holds."""

from collections.abc import Callable
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np

from app.serving.snapshot import Snapshot
from firth import Collection, Model
from firth.collection import Artifact

Example = dict[str, Any]
WORD_FIELDS = {"word", "words", "a", "b", "c", "pairs"}


def fitted(example: Example, path: str, served: Snapshot) -> Example:
    """The example with a model that can answer it, and with words which that model has."""
    able = [artifact for artifact in served.models.values() if _answers(artifact, path)]
    if not able:
        return example
    chosen = min(able, key=lambda artifact: artifact.name != served.default)
    if "{name}" in path:
        return {"name": chosen.name}
    if isinstance(chosen, Model):
        known = _stand_ins(chosen)
        example = {name: _each(known, value) if name in WORD_FIELDS else value for name, value in example.items()}
    return example if chosen.name == served.default else example | {"model": chosen.name}


def _answers(artifact: Artifact, path: str) -> bool:
    if path == "/predict":
        return artifact.manifest.predicts
    return isinstance(artifact, Collection if path == "/search" else Model)


def _stand_ins(model: Model) -> Callable[[str], str]:
    """Leaves a word that the model has, and gives each other one a frequent word of its own."""
    with_direction = np.flatnonzero(model.table.matrix.lengths[:100]).tolist()
    frequent = cycle(model.words.take(with_direction or [0]))
    return cache(lambda word: word if word in model else next(frequent))


def _each(change: Callable[[str], str], value: Any) -> Any:
    return change(value) if isinstance(value, str) else [_each(change, item) for item in value]
