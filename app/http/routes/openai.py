"""OpenAI's embeddings API, so that its clients work unchanged."""

from datetime import datetime

from fastapi import APIRouter, Request, Response

from app.http import cost, schemas
from app.http.dispatch import Dispatcher, respond
from app.http.replies import Route, reply
from app.payloads import encoded
from firth.arrays import nonzero
from firth.errors import InvalidInput
from firth.manifest import Manifest, Record
from firth.model import Model

router = APIRouter(route_class=Route, tags=["OpenAI"])


@router.post("/v1/embeddings", response_model=schemas.Embeddings)
async def embeddings(request: Request, body: schemas.EmbeddingsBody) -> Response:
    """A unit vector for each text. Pin `NAME@N` if you store them."""
    texts = [body.input] if isinstance(body.input, str) else body.input
    if not texts or not all(isinstance(text, str) for text in texts):
        hint = "not token ids. In LangChain, pass check_embedding_ctx_length=False"
        raise InvalidInput(f"input must be one or more texts, {hint}.")

    def embed(model: Model) -> Record:
        if body.dimensions not in (None, model.dimensions):
            raise InvalidInput(f"{model.manifest.label} has {model.dimensions} dimensions, not {body.dimensions}.")
        ids = list(model.reader.read(texts))
        vectors, encoding, tokens = model.pooler.pool(ids, weighted=True), body.encoding_format or "float", sum(map(len, ids))
        data = [
            {"object": "embedding", "index": at, "embedding": encoded(vector, encoding), "empty": not filled}
            for at, (vector, filled) in enumerate(zip(vectors, nonzero(vectors).tolist(), strict=True))
        ]
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "model": model.manifest.label, "data": data, "usage": usage}

    return await respond(request, body, embed, lambda model: cost.of_vectors(model, len(texts)))


@router.get("/v1/models", response_model=schemas.OpenAIModels)
async def openai_models(request: Request) -> Response:
    """The live versions, as `NAME@N`."""
    live = Dispatcher.of(request).catalog.now.models.values()
    return reply({"object": "list", "data": [_described(model.manifest) for model in live]})


@router.get("/v1/models/{name}", response_model=schemas.OpenAIModel)
async def openai_model(request: Request, name: str) -> Response:
    """The version that `NAME` or `NAME@3` means."""
    return reply(_described(await Dispatcher.of(request).manifest(name)))


def _described(manifest: Manifest) -> Record:
    created = int(datetime.fromisoformat(str(manifest.created)).timestamp())
    return {"id": manifest.label, "object": "model", "created": created, "owned_by": "firth"}
