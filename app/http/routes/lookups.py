"""What a model holds: its vectors and its vocabulary."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from app.http import estimates, requests
from app.http.answering import respond
from app.http.requests import BATCH, Body, Entry, Word, WordQuery
from app.http.responses import Json
from app.http.routing import cacheable, new_router
from app.payloads import words as payloads
from app.payloads.words import Encoding, Vector, Vectors, Vocabulary
from app.settings import MAX_RESULTS

router = new_router("Words")


class VectorQuery(WordQuery):
    """One word."""

    word: Word = Field(examples=["sweden"])
    unit: bool = False


@router.get("/vector")
@cacheable
async def vector(request: Request, query: Annotated[VectorQuery, Query()]) -> Json[Vector]:
    """One word's vector."""
    fetch = partial(payloads.vector, word=query.word, unit=query.unit, guess=query.guess)
    estimate = partial(estimates.for_vectors, count=1)
    return await respond(request, query, fetch, estimate=estimate, words=[query.word])


class VectorsBody(Body):
    """Words, and the form to give their vectors in."""

    words: Annotated[list[Entry], BATCH] = Field(examples=[["cat", "dog"]])
    unit: bool = False
    encoding_format: Encoding = Field("float", description="`base64` holds little-endian float32 values.")


@router.post("/vectors")
async def vectors(request: Request, body: VectorsBody) -> Json[Vectors]:
    """Each word's vector; null where it is unknown."""
    fetch = partial(payloads.vectors, words=body.words, encoding=body.encoding_format, unit=body.unit, guess=body.guess)
    estimate = partial(estimates.for_vectors, count=len(body.words))
    return await respond(request, body, fetch, estimate=estimate, words=body.words)


class VocabularyQuery(requests.Query):
    """A page of the vocabulary."""

    prefix: Entry = Field("", examples=["swe"])
    match: Entry = Field(
        "", description="Only the words that hold each part of this, in any case. The best come first."
    )
    limit: int = Field(100, ge=1, le=MAX_RESULTS)
    offset: int = Field(0, ge=0)


@router.get("/vocabulary")
@cacheable
async def vocabulary(request: Request, query: Annotated[VocabularyQuery, Query()]) -> Json[Vocabulary]:
    """The words that start with `prefix`, most frequent first."""
    page = partial(payloads.vocabulary, prefix=query.prefix, match=query.match, offset=query.offset, limit=query.limit)
    estimate = partial(estimates.for_completion if query.match else estimates.for_prefix_search, limit=query.limit)
    return await respond(request, query, page, estimate=estimate)
