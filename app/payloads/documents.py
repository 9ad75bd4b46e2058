"""Answers to searches among documents."""

from collections.abc import Iterable
from typing import Any

from typing_extensions import TypedDict

from app.payloads.words import Source, source
from firth import Collection, Hit


class Found(TypedDict):
    """A document, its score, and the fields that were kept of it."""

    id: str
    score: float
    fields: dict[str, Any]


class Documents(TypedDict):
    """Documents, best first."""

    results: list[Found]


class Finding(Source, Documents):
    """The results of one search."""


class Findings(Source):
    """The results of each search in a batch."""

    items: list[Documents]


def finding(collection: Collection, hits: Iterable[Hit]) -> Finding:
    """What one search found."""
    return {**source(collection), "results": _found(hits)}


def findings(collection: Collection, hits_of_each: Iterable[Iterable[Hit]]) -> Findings:
    """What a batch of searches found."""
    return {**source(collection), "items": [{"results": _found(hits)} for hits in hits_of_each]}


def _found(hits: Iterable[Hit]) -> list[Found]:
    return [{"id": hit.id, "score": hit.score, "fields": hit.fields} for hit in hits]
