"""What every request passes through."""

import json
from contextlib import ExitStack

import pytest

from tests.app.support import metric, statuses
from tests.support import serving, small_requests, stalled, wait_for, workers_of


def test_the_key_cors_and_a_root_path(api, shelf):
    origin, key = {"Origin": "https://shop.example"}, {"Authorization": "Bearer s3cret"}
    assert "access-control-allow-origin" not in api.get("/models", headers=origin).headers
    env = {"FIRTH_API_KEY": "s3cret", "FIRTH_CORS_ORIGINS": origin["Origin"], "FIRTH_EXPLORER": "false"}
    with serving("--store", shelf, "--root-path", "/vectors/", env=env) as guarded:
        allowed = guarded.get("/neighbors?word=cat", headers=key | origin)
        assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, origin["Origin"])
        for path in ("/neighbors?word=cat", "/metrics", "/models", "/openapi.json", "/v1/models"):
            for wrong in ({}, {"Authorization": "Bearer s3cre"}, {"Authorization": "Basic s3cret"}):
                assert guarded.get(path, headers=wrong).json()["error"]["code"] == "unauthorized"
        assert [guarded.get(path).status_code for path in ("/healthz", "/readyz", "/docs", "/")] == [200, 200, 200, 404]
        assert guarded.get("/static/docs/swagger-ui.css").status_code == 200
        preflight = origin | {
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization",
        }
        assert guarded.options("/analogy", headers=preflight).status_code == 200
        assert guarded.get("/openapi.json", headers=key).json()["servers"] == [{"url": "/vectors"}]
        assert "s3cret" not in guarded.process.log()


def test_metrics_add_up_over_workers_and_logs_hold_no_words(shelf):
    with serving("--store", shelf, "--workers", 2) as api:
        workers_of(api, 2)
        for at in range(40):
            api.get("/neighbors?word=marble", headers={"Connection": "close", "X-Request-ID": f"mine-{at}"})
            api.get(f"/marble{at}")
        api.get("/neighbors?word=marblle")
        wait_for(lambda: metric(api, 'requests_total{method="GET",route="/neighbors",status="200"}') == 40)
        assert metric(api, 'requests_total{method="GET",route="other",status="404"}') == 40
        assert metric(api, "cache_hits_total") >= 38
        lines = [json.loads(line) for line in api.process.log().splitlines()]
        assert "marbl" not in api.get("/metrics").text + api.process.log()
    [line] = [line for line in lines if line.get("request_id") == "mine-7"]
    assert (line["route"], line["status"]) == ("/neighbors", 200)


@pytest.mark.parametrize(
    ("path", "key"), [("/healthz", b""), ("/vectors", b""), ("/vectors", b"Authorization: Bearer s3cret\r\n")]
)
def test_stalled_bodies_take_no_place(guarded, starter, path, key):
    head = b"POST %b HTTP/1.1\r\n%bContent-Length: 8000000\r\n\r\n{" % (path.encode(), key)
    with ExitStack() as stack:
        connections = [stack.enter_context(stalled(guarded, head)) for _ in range(300)]
        assert statuses(guarded, small_requests(starter, 100), 4).keys() <= {200, 404}
        if not key:
            assert connections[0].recv(12) in (b"HTTP/1.1 405", b"HTTP/1.1 401")
