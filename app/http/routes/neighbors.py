"""Searches: the words nearest to a word, a text, a vector or an analogy."""

from typing import Annotated, Literal, Self

from fastapi import Query, Request
from pydantic import ConfigDict, Field, model_validator

from app.http import estimates
from app.http.answering import dispatcher_of, respond
from app.http.estimates import Estimate
from app.http.requests import BATCH, Entry, SearchBody, SearchQuery, Word
from app.http.responses import Json
from app.http.routing import cacheable, new_router
from app.payloads import words as payloads
from app.payloads.words import Ranking, Rankings, WordRanking
from app.serving.dispatcher import INSTANT
from app.settings import MAX_RESULTS
from firth import Model
from firth.search.options import Kind, analogy_kind

router = new_router("Words")

RawVector = Annotated[list[float], Field(max_length=65_536, fail_fast=True)]


class NeighborsQuery(SearchQuery):
    """One word to search from."""

    word: Word = Field(examples=["sweden"])


@router.get("/neighbors")
@cacheable
async def neighbors(request: Request, query: Annotated[NeighborsQuery, Query()]) -> Json[WordRanking]:
    """The words nearest to one word, by cosine."""
    word = query.word
    options = query.options()

    def estimate(model: Model) -> Estimate:
        return estimates.for_search(model, options, "word")

    def search_alone(model: Model) -> WordRanking:
        found = model.neighbors(word, guess=query.guess, **options.keywords())
        return payloads.neighbors(model, word, found, guess=query.guess)

    dispatcher = dispatcher_of(request)
    model = await dispatcher.model(query.model)
    if estimate(model).seconds <= INSTANT:
        found = await dispatcher.batcher.neighbors(model, word, options)
        if found is not None:
            return Json(payloads.neighbors(model, word, found, guess=False))
    return await respond(request, query, search_alone, estimate=estimate, words=[word])


class NeighborsBody(SearchBody):
    """Words, texts or vectors to search from."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"words": ["sweden", "piano"], "k": 3}]})
    words: Annotated[list[Entry], BATCH] | None = None
    texts: Annotated[list[str], BATCH] | None = None
    vectors: Annotated[list[RawVector], BATCH] | None = None

    @property
    def kind(self) -> Kind:
        """Which of the three were given."""
        if self.words is not None:
            return "word"
        return "text" if self.texts is not None else "vector"

    @property
    def count(self) -> int:
        """How many were given."""
        return len(self.words or self.texts or self.vectors or ())

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(inputs is not None for inputs in (self.words, self.texts, self.vectors)) != 1:
            raise ValueError("give exactly one of words, texts and vectors")
        if self.count * vars(self)["k"] > MAX_RESULTS:
            raise ValueError(f"the inputs times k may be at most {MAX_RESULTS:,}")
        return self


@router.post("/neighbors")
@cacheable
async def neighbors_of_many(request: Request, body: NeighborsBody) -> Json[Rankings]:
    """The nearest words to each of many words, texts or vectors; null where there is nothing to search from."""
    words = body.words or []
    options = body.options()

    def estimate(model: Model) -> Estimate:
        return estimates.for_search(model, options, body.kind, body.count)

    def search(model: Model) -> Rankings:
        if body.texts is not None:
            found = model.neighbors_of_texts(body.texts, **options.keywords())
            return payloads.rankings(model, model.reader.dropped(body.texts), found, guess=False)
        if body.vectors is not None:
            found = model.neighbors_of_vectors(body.vectors, **options.keywords())
        else:
            found = model.neighbors_of(words, guess=body.guess, **options.keywords())
        return payloads.rankings(model, words, found, guess=body.guess)

    return await respond(request, body, search, estimate=estimate, words=words)


class AnalogyBody(SearchBody):
    """Either `a`, `b` and `c`, or `positive` and `negative` words."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"a": "man", "b": "king", "c": "woman"}]})
    a: Word | None = Field(None, description="a is to b as c is to what?")
    b: Word | None = None
    c: Word | None = None
    positive: Annotated[list[Word], BATCH] = Field([])
    negative: Annotated[list[Word], BATCH] = Field([])
    method: Literal["add", "mul"] = "add"


@router.post("/analogy")
@cacheable
async def analogy(request: Request, body: AnalogyBody) -> Json[Ranking]:
    """a is to b as c is to what? Or give `positive` and `negative` words."""
    words = [word for word in (body.a, body.b, body.c, *body.positive, *body.negative) if word]
    options = body.options()

    def estimate(model: Model) -> Estimate:
        if body.method == "mul":
            return estimates.for_search(model, options, "product", len(words))
        kind = "analogy" if body.a else analogy_kind(len(body.positive), len(body.negative))
        return estimates.for_search(model, options, kind)

    def solve(model: Model) -> Ranking:
        found = model.analogy(
            body.a,
            body.b,
            body.c,
            positive=body.positive,
            negative=body.negative,
            method=body.method,
            guess=body.guess,
            **options.keywords(),
        )
        return payloads.ranking(model, words, found, guess=body.guess)

    return await respond(request, body, solve, estimate=estimate, words=words)
