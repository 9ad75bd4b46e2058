"""OpenAI's own client against the server."""

import numpy as np
import openai
import pytest

from tests.app.support import KEY


@pytest.fixture
def client(api):
    transport = openai.DefaultHttpxClient(trust_env=False)
    with openai.OpenAI(base_url=f"{api.base_url}/v1", api_key="dummy", max_retries=0, http_client=transport) as client:
        yield client


@pytest.mark.parametrize("encoding", [{}, {"encoding_format": "float"}], ids=["base64", "float"])
def test_the_openai_client_embeds(client, starter, encoding):
    texts = ["A red car.", "zzzz", ""]
    answer = client.embeddings.create(model="starter", input=texts, dimensions=100, **encoding)
    assert np.array_equal(np.float32([item.embedding for item in answer.data]), starter.embed(texts))
    assert [(item.index, item.empty) for item in answer.data] == [(0, False), (1, True), (2, True)]
    assert (answer.model, answer.usage.total_tokens) == ("starter@1", 3)
    assert client.embeddings.create(model="starter@1", input=texts[0], **encoding).data == answer.data[:1]


def test_the_openai_client_lists_models_and_understands_errors(client):
    assert "awkward@2" in [model.id for model in client.models.list()]
    assert [client.models.retrieve(name).id for name in ("awkward", "awkward@1")] == ["awkward@2", "awkward@1"]
    with pytest.raises(openai.NotFoundError, match="The server has: awkward") as raised:
        client.embeddings.create(model="text-embedding-3-small", input="a")
    assert (raised.value.code, raised.value.type) == ("unknown_model", "invalid_request_error")
    for bad, message in [({"input": [[1, 2]]}, "check_embedding_ctx_length"), ({"dimensions": 5}, "100 dimensions")]:
        with pytest.raises(openai.BadRequestError, match=message):
            client.embeddings.create(**{"model": "starter", "input": "a"} | bad)


def test_a_text_of_endless_marks_is_answered(guarded):
    body = {"input": ["a" + "\u0301\u0316" * 100_000 + " cat", "cat"]}
    marked, plain = guarded.post("/v1/embeddings", json=body, headers=KEY, timeout=20).json()["data"]
    assert marked["embedding"] == plain["embedding"]
