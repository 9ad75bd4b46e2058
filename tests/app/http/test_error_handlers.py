"""Whatever a client gets wrong, the error has one shape."""

import pytest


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


def test_a_body_that_nests_too_deeply_is_the_clients_fault(api):
    response = api.post("/neighbors", content=b"[" * 1010 + b"1" * 20 + b"]" * 1010)
    assert response.json()["error"]["code"] in ("bad_request", "invalid_request")  # by the version of Python
