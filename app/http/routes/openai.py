"""OpenAI's embeddings API, so that its clients work unchanged."""

from functools import partial
from typing import Annotated, Any

from fastapi import Request
from pydantic import Field

from app.http import estimates
from app.http.answering import dispatcher_of, respond
from app.http.requests import BATCH, Query
from app.http.responses import Json
from app.http.routing import new_router
from app.payloads.embeddings import Embeddings, OpenAIModel, OpenAIModels, describe, embed
from app.payloads.words import Encoding
from firth import Model
from firth.errors import InvalidInput

router = new_router("OpenAI")


class EmbeddingsBody(Query):
    """Texts to embed. OpenAI's other fields are ignored."""

    input: str | Annotated[list[Any], BATCH] = Field(description="A text, or a list of texts.", examples=["a red car"])
    encoding_format: Encoding | None = None
    dimensions: int | None = Field(None, description="If given, it must be the model's.")

    def texts(self) -> list[str]:
        """The input as a list. OpenAI also takes token ids, which mean nothing to another model."""
        texts = [self.input] if isinstance(self.input, str) else self.input
        if not texts or not all(isinstance(text, str) for text in texts):
            raise InvalidInput(
                "input must be one or more texts, not token ids. In LangChain, pass check_embedding_ctx_length=False."
            )
        return texts


@router.post("/v1/embeddings")
async def embeddings(request: Request, body: EmbeddingsBody) -> Json[Embeddings]:
    """A unit vector for each text. Pin `NAME@N` if you store them."""
    texts = body.texts()

    def answer(model: Model) -> Embeddings:
        if body.dimensions not in (None, model.dimensions):
            raise InvalidInput(f"{model.manifest.label} has {model.dimensions} dimensions, not {body.dimensions}.")
        return embed(model, texts, body.encoding_format or "float")

    return await respond(request, body, answer, estimate=partial(estimates.for_vectors, count=len(texts)))


@router.get("/v1/models")
async def openai_models(request: Request) -> Json[OpenAIModels]:
    """The live versions, as `NAME@N`."""
    live = dispatcher_of(request).catalog.now.models.values()
    return Json({"object": "list", "data": [describe(model.manifest) for model in live if isinstance(model, Model)]})


@router.get("/v1/models/{name}")
async def openai_model(request: Request, name: str) -> Json[OpenAIModel]:
    """The version that `NAME` or `NAME@3` means."""
    manifest = await dispatcher_of(request).manifest(name)
    manifest.expect(Model.kind)
    return Json(describe(manifest))
