"""Answers as plain data, so that a route and a command's `--json` give the same."""

import base64
from collections.abc import Iterable, Sequence
from typing import Any

from firth.arrays import Floats
from firth.errors import FirthError, UnknownWord
from firth.manifest import Manifest, Record
from firth.model import Model
from firth.search.searcher import Neighbor


def answer(model: Model, about: Iterable[str], guess: bool, batch: bool = False, /, **fields: Any) -> Record:
    """`fields`, with the version that gave them and what it made of the words."""
    resolved, guessed, unknown = model.resolve(about, guess)
    reply = {"model": model.name, "version": model.version, **fields, "resolved": resolved, "guessed": guessed}
    return reply | {"unknown": unknown} if batch else reply


def results(neighbors: Sequence[Neighbor]) -> list[Record]:
    return [{"word": word, "score": score} for word, score in neighbors]


def neighbors(model: Model, word: str, guess: bool, found: Sequence[Neighbor]) -> Record:
    return answer(model, [word], guess, word=word, results=results(found))


def analogy(model: Model, abc: Sequence[str | None], guess: bool, **options: Any) -> Record:
    found = model.analogy(abc[0], abc[1], abc[2], guess=guess, **options)
    words = [*filter(None, abc), *options.get("positive", ()), *options.get("negative", ())]
    return answer(model, words, guess, results=results(found))


def similarity(model: Model, a: str, b: str, guess: bool) -> Record:
    return answer(model, [a, b], guess, a=a, b=b, score=model.similarity(a, b, guess))


def encoded(vector: Floats | None, encoding: str) -> Floats | str | None:
    if vector is None or encoding == "float":
        return vector
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def summary(manifest: Manifest) -> Record:
    names = ("name", "version", "method", "words", "dimensions", "created", "parent", "scores")
    return {name: getattr(manifest, name) for name in names}


def models(manifests: Iterable[Manifest], default: str | None) -> Record:
    return {"models": [summary(manifest) | {"default": manifest.name == default} for manifest in manifests]}


def card(manifest: Manifest, versions: Iterable[Manifest], live: int | None) -> Record:
    names = ("settings", "tokenizer", "corpus", "update", "alignment", "loss", "index", "dtype", "credit")
    return {
        "model": manifest.name,
        **summary(manifest),
        **{name: getattr(manifest, name) for name in names},
        "live": live,
        "versions": [summary(version) for version in versions],
    }


def error(failure: FirthError) -> Record:
    details = {"words": failure.words, "suggestions": failure.suggestions} if isinstance(failure, UnknownWord) else {}
    return {"error": {"code": failure.code, "message": str(failure), **details}}
