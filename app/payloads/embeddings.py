"""The shapes of OpenAI's embeddings API."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from app.payloads.openapi import Documented
from app.payloads.words import Encoding, Numbers, encoded
from firth import Model
from firth.arrays import nonzero
from firth.manifest import Manifest


class Embedding(TypedDict):
    """One text's vector."""

    object: Literal["embedding"]
    index: int
    embedding: Numbers | str
    empty: Annotated[bool, Documented(description="The text has no known word, so its vector is zero.")]
    unknown: NotRequired[Annotated[list[str], Documented(description="Ids that a model of exact tokens dropped.")]]


class Embeddings(TypedDict):
    """Each text's vector, and how many known words they had in all."""

    object: Literal["list"]
    model: Annotated[str, Documented(description="`NAME@N`")]
    data: list[Embedding]
    usage: dict[Literal["prompt_tokens", "total_tokens"], int]


class OpenAIModel(TypedDict):
    """One version."""

    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class OpenAIModels(TypedDict):
    """The live versions."""

    object: Literal["list"]
    data: list[OpenAIModel]


def embed(model: Model, texts: Sequence[str], encoding: Encoding) -> Embeddings:
    """Embed each text."""
    ids = list(model.reader.read(texts))
    vectors = model.pooler.pool(ids, weighted=True)
    has_words = nonzero(vectors).tolist()
    data: list[Embedding] = [
        {"object": "embedding", "index": at, "embedding": encoded(vector, encoding), "empty": not has_words[at]}
        for at, vector in enumerate(vectors)
    ]
    if not model.tokenizer.forgives:
        for embedding, text in zip(data, texts, strict=True):
            embedding["unknown"] = model.reader.dropped([text])
    tokens = sum(map(len, ids))
    return {
        "object": "list",
        "model": model.manifest.label,
        "data": data,
        "usage": {"prompt_tokens": tokens, "total_tokens": tokens},
    }


def describe(manifest: Manifest) -> OpenAIModel:
    """A version, as OpenAI describes a model."""
    created = datetime.fromisoformat(str(manifest.created))
    return {"id": manifest.label, "object": "model", "created": int(created.timestamp()), "owned_by": "firth"}
