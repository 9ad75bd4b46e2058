import base64
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openai
import pytest

from tests.app.conftest import AWKWARD
from tests.support import BIN


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def pairs(answer):
    return [(result["word"], result["score"]) for result in answer["results"]]


def test_neighbors(api, starter):
    answer = ok(api.get("/neighbors?word=Sweden&k=3"))
    assert pairs(answer) == starter.neighbors("sweden", 3)
    del answer["results"]
    assert answer == {
        "model": "starter",
        "version": 1,
        "word": "Sweden",
        "resolved": {"Sweden": "sweden"},
        "guessed": [],
    }
    found = pairs(ok(api.get("/neighbors?word=sweden&top=900&min_score=0.5&exact=true")))
    assert found == starter.neighbors("sweden", top=900, min_score=0.5)
    assert pairs(ok(api.get("/neighbors?word=a&model=tiny"))) == [("b", 0.7071068), ("c", -1)]


def test_joined_requests_each_get_their_own_answer(api, starter):
    asked = [(word, 1 + at % 3) for at, word in enumerate(starter.words[500:800])]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda ask: pairs(ok(api.get("/neighbors", params={"word": ask[0], "k": ask[1]}))), asked)
    assert list(answers) == [starter.neighbors(*ask) for ask in asked]


def test_batches(api, starter):
    answer = ok(api.post("/neighbors", json={"words": ["Cat", "zzzz", "dog"] * 5, "k": 2, "exclude": ["dog", "?"]}))
    assert (answer["items"][1], answer["unknown"], answer["resolved"]) == (None, ["zzzz"], {"Cat": "cat"})
    assert pairs(answer["items"][3]) == starter.neighbors("cat", 2, exclude=["dog"])
    answer = ok(api.post("/neighbors", json={"texts": ["a violin concerto", "zzzz"], "only": ["cello", "tax"]}))
    assert ([word for word, _ in pairs(answer["items"][0])], answer["items"][1]) == (["cello", "tax"], None)
    answer = ok(api.post("/neighbors", json={"vectors": [[1e300, 0]], "model": "tiny", "k": 1}))
    assert pairs(answer["items"][0]) == [("a", 1)]
    answer = ok(api.post("/similarity", json={"pairs": [["cat", "dog"], ["cat", "zzzz"]]}))
    assert (answer["scores"], answer["unknown"]) == ([starter.similarity("cat", "dog"), None], ["zzzz"])
    assert (
        ok(api.post("/neighbors", json={"words": []}))["items"]
        == ok(api.post("/vectors", json={"words": []}))["vectors"]
        == []
    )


def test_analogy_similarity_and_odd_one_out(api, starter):
    answer = ok(api.post("/analogy", content='{"a": "France", "b": "paris", "c": "sweden"}'))  # as from `curl -d`
    assert (pairs(answer)[0][0], answer["resolved"]) == ("stockholm", {"France": "france"})
    answer = ok(api.post("/analogy", json={"positive": ["paris", "italy"], "negative": ["france"], "method": "mul"}))
    assert pairs(answer) == starter.analogy("france", "paris", "italy", method="mul")
    assert ok(api.get("/similarity?a=cat&b=CAT"))["score"] == 1
    assert ok(api.post("/odd-one-out", json={"words": ["red", "piano", "blue", "green"]}))["word"] == "piano"


def test_vectors(api, starter):
    assert np.array_equal(np.float32(ok(api.get("/vector?word=cat"))["vector"]), starter.vector("cat"))
    answer = ok(api.post("/vectors", json={"words": ["cat", "zzzz"], "unit": True, "encoding_format": "base64"}))
    assert base64.b64decode(answer["vectors"][0]) == starter.vector("cat", unit=True).tobytes()
    assert (answer["vectors"][1], answer["unknown"]) == (None, ["zzzz"])


def test_vocabulary(api, starter):
    expected = [word for word in starter.words if word.startswith("swe")]
    answer = ok(api.get("/vocabulary?prefix=Swe&limit=2&offset=1"))
    assert answer["words"] == [{"word": word, "count": starter.counts[starter.find(word)]} for word in expected[1:3]]
    assert answer["total"] == len(expected)
    assert ok(api.get("/vocabulary?model=tiny&limit=1"))["words"] == [{"word": "pad", "count": None}]


def test_models_and_pinned_versions(api):
    assert {m["name"]: (m["version"], m["default"]) for m in ok(api.get("/models"))["models"]} == {
        "awkward": (2, False),
        "starter": (1, True),
        "tiny": (1, False),
    }
    card = ok(api.get("/models/awkward@1"))
    assert (card["version"], card["live"], [each["version"] for each in card["versions"]]) == (1, 2, [1, 2])
    assert ok(api.get("/models/starter"))["settings"]["architecture"] == "skip-gram"
    old, new = (ok(api.get(f"/vector?word=a&model={model}")) for model in ("awkward@1", "awkward"))
    assert (old["version"], new["version"]) == (1, 2)
    assert old["vector"] != new["vector"]


@pytest.mark.parametrize("word", AWKWARD)
def test_symbols_survive_every_route(api, shelf, word):
    model, named = shelf.load("awkward"), {"model": "awkward"}
    assert pairs(ok(api.get("/neighbors", params={"word": word, **named}))) == model.neighbors(word)
    assert ok(api.get("/similarity", params={"a": word, "b": "a", **named}))["score"] == model.similarity(word, "a")
    assert np.array_equal(
        np.float32(ok(api.get("/vector", params={"word": word, **named}))["vector"]), model.vector(word)
    )
    assert ok(api.get("/vocabulary", params={"prefix": word, **named}))["words"][0]["word"] == word
    assert pairs(ok(api.post("/analogy", json={"a": "a", "b": "b", "c": word, **named}))) == model.analogy(
        "a", "b", word
    )


def test_unknown_words_are_suggested_or_guessed(api):
    response = api.get("/similarity?a=swedn&b=norway")
    error = response.json()["error"]
    assert (response.status_code, error["code"], error["words"]) == (404, "unknown_word", ["swedn"])
    assert error["message"] == "'swedn' is not in starter@1. Did you mean 'sweden'?"
    assert error["suggestions"]["swedn"][0] == "sweden"
    assert (
        len(api.post("/odd-one-out", json={"words": [f"zzz{i}" for i in range(9)]}).json()["error"]["suggestions"]) == 5
    )
    assert ok(api.get("/neighbors?word=swedishness&guess=true"))["guessed"] == ["swedishness"]
    answer = ok(api.post("/vectors", json={"words": ["swedishness", "xqzjkwv"], "guess": True}))
    assert (answer["guessed"], answer["unknown"], answer["vectors"][1]) == (["swedishness"], ["xqzjkwv"], None)


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        *[
            (f"/neighbors?word=cat&{bad}", None, 422, "invalid_request")
            for bad in ("k=0", "k=-1", "k=1001", "min_score=nan", "exclude=dog")
        ],
        ("/neighbors?word=" + "a" * 1001, None, 422, "invalid_request"),
        ("/neighbors?word=pad&model=tiny", None, 422, "zero_vector"),
        ("/neighbors?word=xqzjkwv&guess=true", None, 404, "unknown_word"),
        ("/neighbors?word=cat&model=nope", None, 404, "unknown_model"),
        ("/neighbors?word=cat&model=tiny@9", None, 404, "unknown_model"),
        ("/neighbors?word=cat&model=../tiny", None, 422, "invalid_request"),
        ("/models/nope", None, 404, "unknown_model"),
        ("/nothing", None, 404, "not_found"),
        ("/static/explorer/nothing", None, 404, "not_found"),
        ("/analogy", None, 405, "method_not_allowed"),
        ("/analogy", {"a": "man", "b": "king"}, 422, "invalid_request"),
        ("/analogy", {"positive": ["man"], "topn": 3}, 422, "invalid_request"),
        ("/neighbors", {"words": ["a"], "texts": ["a"]}, 422, "invalid_request"),
        ("/neighbors", {"words": ["a"] * 2049}, 422, "invalid_request"),
        ("/neighbors", {"words": ["a"] * 101, "k": 1000}, 422, "invalid_request"),
        ("/neighbors", {"words": ["a"], "only": ["a"] * 100_001}, 422, "invalid_request"),
        ("/neighbors", {"words": [f"zz{i}" for i in range(33)], "guess": True}, 422, "invalid_request"),
        ("/neighbors", {"vectors": [[1, 2]]}, 422, "invalid_request"),
        ("/neighbors", {"vectors": [[0, 0]], "model": "tiny"}, 422, "zero_vector"),
        *[
            ("/neighbors", b'{"vectors": [[%b, 1]], "model": "tiny"}' % bad, 422, "invalid_request")
            for bad in (b"NaN", b"1e999")
        ],
        *[("/vectors", b'{"words": ["%b"]}' % bad, 422, "invalid_request") for bad in (b"\\ud800", b"\xff")],
        ("/vectors", b" " * ((8 << 20) + 1), 413, "too_large"),
        ("/vectors", [b" " * (1 << 20)] * 9, 413, "too_large"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_every_error_has_one_shape(api, path, body, status, code):
    sent = {"json": body} if isinstance(body, dict) else {"content": iter(body) if isinstance(body, list) else body}
    response = api.request("GET" if body is None else "POST", path, **sent)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert response.json()["error"]["message"]
    assert response.headers["x-request-id"]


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


def test_schemathesis_finds_no_fault(api):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [BIN / "schemathesis", "run", f"{api.base_url}/openapi.json", "--checks", checks]
    done = subprocess.run([*command, "--seed", "1", "--max-examples", "20"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
