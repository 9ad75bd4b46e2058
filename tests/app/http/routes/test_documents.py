import pytest

import firth
from tests.app.support import ok
from tests.documents import HOSTILE, help_desk, ids, of_texts
from tests.support import load, serving, small, wait_for


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    store = firth.Store(folder / "store")
    store.publish("faq", help_desk(path=folder / "articles.jsonl"))
    store.publish("m", small(a=[1, 0], b=[0, 1]))
    with serving("--store", store) as api:
        api.collection = store.load("faq")
        yield api


def test_search_gives_what_python_does(library):
    answer = ok(library.get("/search", params={"model": "faq", "q": "truck", "k": 2, "where": "year>=2021"}))
    hits = library.collection.search("truck", k=2, where={"year": {"gte": 2021}})
    assert answer == {"model": "faq", "version": 1, "results": [hit._asdict() for hit in hits]}
    assert answer["results"][0]["fields"]["title"] == HOSTILE
    assert ids(ok(library.get("/search?model=faq@1&like=car&k=1&mode=vector"))["results"]) == ["bus"]


def test_a_batch(library):
    body = {"model": "faq", "queries": ["guitar", "", "xk4471"], "k": 1, "where": {"year": {"gte": 2021}}}
    assert [ids(item["results"]) for item in ok(library.post("/search", json=body))["items"]] == [["7"], [], ["code"]]


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/search?q=a", 422, "m@1 is a model, not a collection"),
        ("/neighbors?word=car&model=faq", 422, "faq@1 is a collection, not a model"),
        ("/vocabulary?model=faq", 422, "is a collection"),
        ("/v1/models/faq", 400, "is a collection"),
        ("/search?model=faq", 422, "exactly one of q and like"),
        ("/search?model=faq&q=a&mode=x", 422, "hybrid"),
        ("/search?model=faq&q=a&where=colour=red", 422, "'language'"),
        ("/search?model=faq&like=nothing", 404, "'nothing'"),
    ],
)
def test_refusals(library, path, status, message):
    reply = library.get(path)
    assert (reply.status_code, message in reply.json()["error"]["message"]) == (status, True), reply.text


def test_listings_tell_the_kinds_apart(library):
    listed = [(each["name"], each["kind"], each["documents"]) for each in ok(library.get("/models"))["models"]]
    assert listed == [("faq", "collection", 6), ("m", "model", None)]
    assert ok(library.get("/models/faq"))["indexed_with"] == "starter@1"
    assert [each["id"] for each in ok(library.get("/v1/models"))["data"]] == ["m@1"]


def test_swaps_under_load_beside_the_starter(store):
    def publish(version):
        store.publish("faq", of_texts(["b"] * (version - 1) + ["a"] + ["b"] * 9, small(a=[1, 0], b=[0, 1])))
        wait_for(lambda: api.get(path).json().get("version") == version)

    path = "/search?model=faq&q=a&k=1"
    with serving("--poll-seconds", 0.05) as api:
        publish(1)
        with load(api, path) as replies:
            for version in range(2, 7):
                publish(version)
        assert ok(api.get("/neighbors?word=sweden"))["model"] == "starter"
    assert {reply.status_code for reply in replies} == {200}
    assert all(ids(reply.json()["results"]) == [str(reply.json()["version"])] for reply in replies)
