"""The routes that say what is being served."""

from tests.app.support import ok, versioned
from tests.support import serving, wait_for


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


def test_an_empty_named_store_is_alive_but_not_ready(store):
    with serving("--store", store) as api:
        assert [api.get(path).status_code for path in ("/healthz", "/readyz", "/vector?word=a")] == [200, 503, 503]
        store.publish("m", versioned(1))
        wait_for(lambda: api.get("/readyz").status_code == 200)
        store.publish("draft", versioned(1), promote=False)
        assert [(each["name"], each["version"]) for each in ok(api.get("/versions"))["versions"]] == [
            ("draft", 1),
            ("m", 1),
        ]
