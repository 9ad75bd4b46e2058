"""What changed between two models."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np

from firth.arrays import Floats, unit
from firth.collection import Artifact, Collection
from firth.errors import UnknownWord
from firth.manifest import Record
from firth.model import Model

COMPARED = 2000
"""How many of the most frequent shared words are compared."""
SHOWN = 10
NEIGHBORS = 10


@dataclass(frozen=True)
class Change:
    """One word's neighbours in each model."""

    word: str
    overlap: float | None
    """The share of its neighbours that stayed, or None if one of the models lacks the word."""
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Diff:
    """What `diff` found. `settings` and `scores` hold the two values of each that differs."""

    before: str
    after: str
    added: list[str]
    removed: list[str]
    settings: dict[str, list[Any]]
    scores: dict[str, list[Any]]
    overlap: float | None
    """The mean over the most frequent shared words, or None if the models share none."""
    changed: list[Change]


def diff(before: Model, after: Model, words: Sequence[str] = ()) -> Diff:
    """Compare two models. `changed` holds `words`, or else the frequent words that moved most."""
    if unknown := [word for word in words if word not in before and word not in after]:
        raise UnknownWord(unknown, f"{before.manifest.label} or {after.manifest.label}", after.suggest)
    old = set(before.words)
    new = set(after.words)
    frequent = list(islice(filter(old.__contains__, after.words), COMPARED))
    changes = _changes(before, after, frequent)
    overlaps = [change.overlap for change in changes if change.overlap is not None]
    return Diff(
        before.manifest.label,
        after.manifest.label,
        added=[word for word in after.words if word not in old],
        removed=[word for word in before.words if word not in new],
        settings=differences([settings_of(before), settings_of(after)]),
        scores=differences([_scores(before), _scores(after)]),
        overlap=round(sum(overlaps) / len(overlaps), 4) if overlaps else None,
        changed=_changes(before, after, words) if words else _most_changed(before, after, changes),
    )


def settings_of(artifact: Artifact) -> Record:
    """All that went into a model or a collection, in one flat record."""
    manifest = artifact.manifest
    model = artifact.model if isinstance(artifact, Collection) else artifact
    tokenizer = asdict(model.tokenizer)
    return {
        "method": manifest.method,
        **manifest.settings,
        "dimensions": model.dimensions,
        "teacher": manifest.teacher["name"] if manifest.teacher else None,
        "pooling": model.pooler.name,
        "tokenizer": tokenizer.pop("kind"),
        **tokenizer,
        "tokens": manifest.corpus.get("tokens"),
    }


def differences(records: Sequence[Record]) -> dict[str, list[Any]]:
    """Each key on which the records disagree, with its value in each."""
    columns = {key: [record.get(key) for record in records] for record in records for key in record}
    return {key: values for key, values in columns.items() if any(value != values[0] for value in values)}


def _scores(model: Model) -> Record:
    return {f"{score['task']} {score['file']}": score["score"] for score in model.manifest.scores}


def _most_changed(before: Model, after: Model, changes: list[Change]) -> list[Change]:
    """Rank words by how much less alike each model's neighbours of them are in the other model.

    Overlap would rank function words first: nothing is very near them, so chance picks their
    neighbours. But for the same reason they have little likeness to lose.
    """
    if not changes:
        return []
    words = [change.word for change in changes]
    old = _cosines(before, words)
    new = _cosines(after, words)
    moved = _likeness_lost(old, new) + _likeness_lost(new, old)
    ranked = (changes[at] for at in np.argsort(-moved, kind="stable"))
    return [change for change in ranked if change.overlap != 1][:SHOWN]


def _cosines(model: Model, words: Sequence[str]) -> Floats:
    """The cosine of each of the words with each."""
    units = unit(np.array(model.vectors_of(words))).astype(np.float32)
    return units @ units.T


def _likeness_lost(here: Floats, there: Floats) -> Floats:
    """For each word, how far its cosines with its nearest words `here` fall `there`, in all."""
    count = min(NEIGHBORS + 1, len(here))  # the word itself is among them, and loses nothing
    nearest = np.argpartition(here, -count, axis=1)[:, -count:]
    return np.take_along_axis(here - there, nearest, axis=1).sum(axis=1)


def _changes(before: Model, after: Model, words: Sequence[str]) -> list[Change]:
    return [
        Change(word, _overlap(was, now) if word in before and word in after else None, was, now)
        for word, was, now in zip(words, _neighbors(before, words), _neighbors(after, words), strict=True)
    ]


def _neighbors(model: Model, words: Sequence[str]) -> list[list[str]]:
    return [[near.word for near in found or ()] for found in model.neighbors_of(words, NEIGHBORS)]


def _overlap(was: list[str], now: list[str]) -> float:
    return len({*was} & {*now}) / max(len(was), len(now)) if was or now else 1.0
