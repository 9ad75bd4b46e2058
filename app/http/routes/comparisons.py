"""How the given words stand to each other: similarity, the odd one out, and a projection."""

from functools import partial
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from app.http import estimates
from app.http.answering import respond
from app.http.requests import BATCH, Body, Entry, Word, WordQuery
from app.http.responses import Json
from app.http.routing import cacheable, new_router
from app.payloads import words as payloads
from app.payloads.words import Projection, Similarities, Similarity, WordRanking

router = new_router("Words")


class SimilarityQuery(WordQuery):
    """Two words."""

    a: Word = Field(examples=["cat"])
    b: Word = Field(examples=["dog"])


@router.get("/similarity")
@cacheable
async def similarity(request: Request, query: Annotated[SimilarityQuery, Query()]) -> Json[Similarity]:
    """The cosine of two words."""
    compare = partial(payloads.similarity, a=query.a, b=query.b, guess=query.guess)
    return await respond(request, query, compare, words=[query.a, query.b])


class SimilarityBody(Body):
    """Pairs of words."""

    pairs: Annotated[list[tuple[Entry, Entry]], BATCH] = Field(examples=[[["cat", "dog"]]])


@router.post("/similarity")
@cacheable
async def similarities(request: Request, body: SimilarityBody) -> Json[Similarities]:
    """The cosine of each pair; null where a word is unknown."""
    compare = partial(payloads.similarities, pairs=body.pairs, guess=body.guess)
    words = [word for pair in body.pairs for word in pair]
    return await respond(request, body, compare, words=words)


class WordsBody(Body):
    """Words that must all be known."""

    words: Annotated[list[Word], BATCH] = Field(min_length=1, examples=[["breakfast", "piano", "lunch", "dinner"]])


@router.post("/odd-one-out")
@cacheable
async def odd_one_out(request: Request, body: WordsBody) -> Json[WordRanking]:
    """The word that fits least, and each word's cosine to the mean of them all, the oddest first."""
    rank = partial(payloads.odd_one_out, words=body.words, guess=body.guess)
    rows = partial(estimates.for_results, rows=len(body.words))
    return await respond(request, body, rank, estimate=lambda model: rows(model.fields), words=body.words)


class ProjectionBody(WordsBody):
    """Words to lay out, and perhaps a relation to show among them."""

    pairs: Annotated[list[tuple[Word, Word]], BATCH] = Field(
        [], description="If given, x is the mean direction from the first word of a pair to the second."
    )


@router.post("/projection")
@cacheable
async def projection(request: Request, body: ProjectionBody) -> Json[Projection]:
    """The words on a plane: the two principal components of their unit vectors."""
    project = partial(payloads.projection, words=body.words, pairs=body.pairs, guess=body.guess)
    words = [*body.words, *(word for pair in body.pairs for word in pair)]
    estimate = partial(estimates.for_projection, count=len(words))
    return await respond(request, body, project, estimate=estimate, words=words)
