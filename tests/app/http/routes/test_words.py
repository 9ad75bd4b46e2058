"""The routes that answer questions about words."""

import asyncio
import base64
import json

import numpy as np
import pytest
from fastapi import Request

import firth
from app.http.routes.neighbors import NeighborsQuery, neighbors
from app.serving.dispatcher import Dispatcher
from app.settings import Settings
from tests.app.conftest import AWKWARD
from tests.app.support import ok, pairs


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
    matching = ok(api.get("/vocabulary?match=BALL&prefix=f&limit=1"))
    assert matching["words"][0]["word"] == "football"
    assert matching["total"] == sum(word.startswith("f") and "ball" in word for word in starter.words)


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


def test_requests_that_arrive_together_are_searched_together(tmp_path, starter, monkeypatch):
    searched = []
    search = firth.Model.neighbors_of

    def recorded(self, words, **options):
        searched.append(words)
        return search(self, words, **options)

    async def ask(request, words):
        return await asyncio.gather(*(neighbors(request, NeighborsQuery(word=word, k=3)) for word in words))

    dispatcher = Dispatcher(Settings(), tmp_path)
    dispatcher.catalog.start(strict=True)
    monkeypatch.setattr(firth.Model, "neighbors_of", recorded)
    words = ["cat", "piano", "sweden"]
    responses = asyncio.run(ask(Request({"type": "http", "state": {"dispatcher": dispatcher}}), words))

    assert searched == [words]
    assert [pairs(json.loads(response.body)) for response in responses] == [starter.neighbors(w, 3) for w in words]
