"""Descriptions of stored versions: the list of live models, and one model's card."""

from collections.abc import Iterable
from typing import Annotated

from typing_extensions import TypedDict

from app.payloads.openapi import Documented
from firth.manifest import Manifest, Record


class Version(TypedDict):
    """One version in brief."""

    name: str
    version: int
    kind: str
    method: str
    words: int
    documents: int | None
    dimensions: int
    created: str
    parent: str | None
    predicts: Annotated[bool, Documented(description="Whether it answers `/predict`.")]
    scores: list[Record]


class LiveVersion(Version):
    """A live version, and whether it answers the requests that name no model."""

    default: bool


class Models(TypedDict):
    """The live version of each model."""

    models: list[LiveVersion]


class Versions(TypedDict):
    """Every version of every model, live or not."""

    versions: list[Version]


class Card(Version):
    """One version in full, with the model's other versions."""

    model: str
    settings: Record
    tokenizer: Record
    corpus: Record
    teacher: Record | None
    pooling: str
    passages: int | None
    indexed_with: str | None
    update: Record | None
    alignment: Record | None
    loss: list[float]
    index: Record | None
    dtype: str
    fields: dict[str, str]
    credit: str | None
    live: int | None
    versions: list[Version]


def listing(live: Iterable[Manifest], default: str | None) -> Models:
    """List live versions. `default` names the default model."""
    return {"models": [{**_brief(manifest), "default": manifest.name == default} for manifest in live]}


def every_version(manifests: Iterable[Manifest]) -> Versions:
    """List versions once each, by name and then oldest first."""
    distinct = {manifest.identity: manifest for manifest in manifests}
    return {"versions": [_brief(distinct[identity]) for identity in sorted(distinct)]}


def card(manifest: Manifest, versions: Iterable[Manifest], live: int | None) -> Card:
    """Describe one of a model's `versions`. `live` is the number of the live one."""
    brief = _brief(manifest)
    return {
        "model": brief["name"],
        **brief,
        "settings": manifest.settings,
        "tokenizer": manifest.tokenizer,
        "corpus": manifest.corpus,
        "teacher": manifest.teacher,
        "pooling": manifest.pooling,
        "passages": manifest.passages,
        "indexed_with": manifest.indexed_with,
        "update": manifest.update,
        "alignment": manifest.alignment,
        "loss": manifest.loss,
        "index": manifest.index,
        "dtype": manifest.dtype,
        "fields": manifest.fields,
        "credit": manifest.credit,
        "live": live,
        "versions": [_brief(version) for version in versions],
    }


def _brief(manifest: Manifest) -> Version:
    name, version = manifest.identity
    return {
        "name": name,
        "version": version,
        "kind": manifest.kind,
        "method": manifest.method,
        "words": manifest.words,
        "documents": manifest.documents,
        "dimensions": manifest.dimensions,
        "created": str(manifest.created),
        "parent": manifest.parent,
        "predicts": manifest.predicts,
        "scores": manifest.scores,
    }
