"""Answers to questions about words: each shape, and the function that fills it."""

import base64
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, NotRequired, TypeVar, cast

import numpy as np
from typing_extensions import TypedDict

from app.payloads.openapi import Documented, WrittenAs
from firth import Model, Neighbor
from firth.arrays import Floats
from firth.collection import Artifact
from firth.search.fields import Value
from firth.search.searcher import Described

Encoding = Literal["float", "base64"]
Numbers = Annotated[Floats, WrittenAs(list[float])]
FieldValues = Annotated[dict[str, Value], Documented(description="Only from a model that has fields.")]
AboutWord = TypeVar("AboutWord", "WordRanking", "Counted", "Point")


# What every answer holds


class Source(TypedDict):
    """The version that answered."""

    model: str
    version: int


class Spellings(TypedDict):
    """What the model made of the words that it was given."""

    resolved: Annotated[
        dict[str, str], Documented(description="Each word that the look-up changed, and the word used.")
    ]
    guessed: list[str]


class BatchSpellings(Spellings):
    """A batch lists its unknown words, where a single query fails."""

    unknown: list[str]


def source(model: Artifact) -> Source:
    """The version that answers."""
    name, version = model.manifest.identity
    return {"model": name, "version": version}


def _spellings(model: Model, words: Iterable[str], guess: bool) -> Spellings:
    found = model.resolve(words, guess=guess)
    return {"resolved": found.resolved, "guessed": found.guessed}


def _batch_spellings(model: Model, words: Iterable[str], guess: bool) -> BatchSpellings:
    found = model.resolve(words, guess=guess)
    return {"resolved": found.resolved, "guessed": found.guessed, "unknown": found.unknown}


# Rankings


class Scored(TypedDict):
    """A word and its score."""

    word: str
    score: float
    fields: NotRequired[FieldValues]


class Results(TypedDict):
    """Words in order."""

    results: list[Scored]


class Ranking(Source, Results, Spellings):
    """The results of one search."""


class WordRanking(Ranking):
    """Results, and the word that they are about."""

    word: str
    fields: NotRequired[FieldValues]


class Rankings(Source, BatchSpellings):
    """The results of each search in a batch."""

    items: list[Results | None]


class Prediction(Source, Results, BatchSpellings):
    """What comes with some words. The unknown ones were left out."""


def ranking(model: Model, words: Sequence[str], found: Sequence[Neighbor], *, guess: bool) -> Ranking:
    """What one search from `words` found."""
    return {**source(model), "results": _scored(found), **_spellings(model, words, guess)}


def neighbors(model: Model, word: str, found: Sequence[Neighbor], *, guess: bool) -> WordRanking:
    """What a search from one word found."""
    return _about(model, word, ranking(model, [word], found, guess=guess))


def rankings(
    model: Model, words: Sequence[str], found: Iterable[Sequence[Neighbor] | None], *, guess: bool
) -> Rankings:
    """What a batch of searches found. One of texts or vectors has no `words`."""
    items: list[Results | None] = [None if near is None else {"results": _scored(near)} for near in found]
    return {**source(model), "items": items, **_batch_spellings(model, words, guess)}


def prediction(model: Model, words: Sequence[str], found: Sequence[Neighbor]) -> Prediction:
    """What a prediction from `words` found."""
    return {**source(model), "results": _scored(found), **_batch_spellings(model, words, guess=False)}


def odd_one_out(model: Model, words: Sequence[str], *, guess: bool) -> WordRanking:
    """The word that fits least, and all of them, the oddest first."""
    ranked = model.odd_one_out(words, guess=guess)
    return _about(model, ranked[0].word, ranking(model, words, ranked, guess=guess))


def _about(model: Model, word: str, results: Ranking) -> WordRanking:
    return _with_fields(model, cast(WordRanking, {**source(model), "word": word, **results}))


def _with_fields(model: Model, reply: AboutWord) -> AboutWord:
    """With the fields of the word that it names, if the model has any."""
    if model.fields is not None:
        row = model.find(reply["word"])
        reply["fields"] = {} if row is None else model.fields.row(row)
    return reply


def _scored(found: Sequence[Neighbor]) -> list[Scored]:
    if found and isinstance(found[0], Described):
        return [{"word": each.word, "score": each.score, "fields": each.fields} for each in found]
    return [{"word": word, "score": score} for word, score in found]


# Similarities


class Similarity(Source, Spellings):
    """The cosine of two words."""

    a: str
    b: str
    score: float


class Similarities(Source, BatchSpellings):
    """The cosine of each pair."""

    scores: list[float | None]


def similarity(model: Model, a: str, b: str, *, guess: bool) -> Similarity:
    """Compare two words."""
    score = model.similarity(a, b, guess=guess)
    return {**source(model), "a": a, "b": b, "score": score, **_spellings(model, [a, b], guess)}


def similarities(model: Model, pairs: Sequence[tuple[str, str]], *, guess: bool) -> Similarities:
    """Compare the words of each pair."""
    words = [word for pair in pairs for word in pair]
    scores = model.similarities(pairs, guess=guess)
    return {**source(model), "scores": scores, **_batch_spellings(model, words, guess)}


# Vectors


class Vector(Source, Spellings):
    """One word's vector."""

    word: str
    vector: Numbers


class Vectors(Source, BatchSpellings):
    """Each word's vector."""

    vectors: list[Numbers | str | None]


def vector(model: Model, word: str, *, unit: bool, guess: bool) -> Vector:
    """Look up one word."""
    found = model.vector(word, unit=unit, guess=guess)
    return {**source(model), "word": word, "vector": found, **_spellings(model, [word], guess)}


def vectors(model: Model, words: Sequence[str], encoding: Encoding, *, unit: bool, guess: bool) -> Vectors:
    """Look up each word."""
    found = model.vectors_of(words, unit=unit, guess=guess)
    rows = [None if row is None else encoded(row, encoding) for row in found]
    return {**source(model), "vectors": rows, **_batch_spellings(model, words, guess)}


def encoded(values: Floats, encoding: Encoding) -> Floats | str:
    """A vector as it is, or as little-endian float32 values in base64."""
    if encoding == "float":
        return values
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


# Projections


class Point(TypedDict):
    """A word's place on a plane."""

    word: str
    x: float
    y: float
    fields: NotRequired[FieldValues]


class Projection(Source, Spellings):
    """Each word's place."""

    points: list[Point]


def projection(model: Model, words: Sequence[str], pairs: Sequence[tuple[str, str]], *, guess: bool) -> Projection:
    """Lay the words out on a plane."""
    places = model.project(words, guess=guess, pairs=pairs).tolist()
    points = [_with_fields(model, Point(word=word, x=x, y=y)) for word, (x, y) in zip(words, places, strict=True)]
    return {**source(model), "points": points, **_spellings(model, words, guess)}


# The vocabulary


class Counted(TypedDict):
    """A word, and how often the corpus had it."""

    word: str
    count: Annotated[int | None, Documented(description="Null in an imported model.")]
    fields: NotRequired[FieldValues]


class Vocabulary(Source, Spellings):
    """A page of words, and how many there are on all pages."""

    words: list[Counted]
    total: int


def vocabulary(model: Model, prefix: str, *, match: str, offset: int, limit: int) -> Vocabulary:
    """A page of the words that start with `prefix`, and hold any `match`."""
    rows = model.vocabulary(prefix)
    if match:
        matching = model.complete(match)
        rows = matching[np.isin(matching, rows)] if prefix else matching
    start = min(offset, len(rows))
    page = rows[start : start + limit]
    words = model.words.take(page.tolist())
    counts = [None] * len(page) if model.counts is None else model.counts[page].tolist()
    counted = [_with_fields(model, Counted(word=word, count=count)) for word, count in zip(words, counts, strict=True)]
    return {**source(model), "words": counted, "total": len(rows), "resolved": {}, "guessed": []}
