"""Predictions: the words or items that are likeliest to come with the given ones."""

from typing import Annotated

from fastapi import Query, Request
from pydantic import ConfigDict, Field

from app.http import estimates
from app.http.answering import respond
from app.http.estimates import Estimate
from app.http.requests import BATCH, Entry, Search, SearchBody, SearchQuery
from app.http.responses import Json
from app.http.routing import cacheable, new_router
from app.payloads import words as payloads
from app.payloads.words import Prediction
from firth import Model
from firth.errors import InvalidInput

router = new_router("Words")

Given = Annotated[list[Entry], BATCH, Field(min_length=1)]


class PredictQuery(SearchQuery):
    """The words to predict from."""

    word: Given = Field(description="Repeatable.", examples=[["tea", "jam"]])


class PredictBody(SearchBody):
    """The words to predict from."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"words": ["tea", "jam"], "k": 3}]})
    words: Given


@router.get("/predict")
@cacheable
async def predict(request: Request, query: Annotated[PredictQuery, Query()]) -> Json[Prediction]:
    """What comes with these words, in a text or a basket. Unknown ones are listed and left out."""
    return await _respond(request, query, query.word)


@router.post("/predict")
@cacheable
async def predict_from_body(request: Request, body: PredictBody) -> Json[Prediction]:
    """As `GET /predict`, with every search option."""
    return await _respond(request, body, body.words)


async def _respond(request: Request, query: Search, words: list[str]) -> Json[Prediction]:
    if query.guess:
        raise InvalidInput("A prediction guesses no word: it lists unknown ones, and leaves them out. Drop guess.")
    options = query.options()

    def estimate(model: Model) -> Estimate:
        return estimates.for_prediction(model, options, len(words))

    def answer(model: Model) -> Prediction:
        return payloads.prediction(model, words, model.predict(words, **options.keywords()))

    return await respond(request, query, answer, estimate=estimate)
