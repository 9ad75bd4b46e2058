"""What changed between two models."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from firth.errors import UnknownWord
from firth.manifest import Record
from firth.model import Model

COMPARED, SHOWN, NEIGHBORS = 2000, 10, 10


@dataclass(frozen=True)
class Change:
    word: str
    overlap: float
    """The share of its neighbours that stayed."""
    before: list[str]
    after: list[str]


@dataclass(frozen=True)
class Diff:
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
    old, new = set(before.words), set(after.words)
    frequent = list(islice(filter(old.__contains__, after.words), COMPARED))
    changes = _changes(before, after, frequent)
    return Diff(
        before.manifest.label,
        after.manifest.label,
        added=[word for word in after.words if word not in old],
        removed=[word for word in before.words if word not in new],
        settings=differences([settings_of(before), settings_of(after)]),
        scores=differences([_scores(before), _scores(after)]),
        overlap=round(sum(change.overlap for change in changes) / len(changes), 4) if changes else None,
        changed=_changes(before, after, words) if words else _most_changed(changes),
    )


def settings_of(model: Model) -> Record:
    """All that went into a model, in one flat record."""
    manifest, tokenizer = model.manifest, asdict(model.tokenizer)
    return {
        "method": manifest.method,
        **manifest.settings,
        "dimensions": model.dimensions,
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


def _most_changed(changes: list[Change]) -> list[Change]:
    return sorted((change for change in changes if change.overlap < 1), key=lambda c: c.overlap)[:SHOWN]


def _changes(before: Model, after: Model, words: Sequence[str]) -> list[Change]:
    old, new = (
        [[near.word for near in found or ()] for found in model.neighbors_of(words, NEIGHBORS)]
        for model in (before, after)
    )
    return [
        Change(word, len({*was} & {*now}) / max(len(was), len(now)) if was or now else 1.0, was, now)
        for word, was, now in zip(words, old, new, strict=True)
    ]
