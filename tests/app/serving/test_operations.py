import json
import re
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from firth.store import artifact
from firth.store.store import STARTER
from tests.support import load, random_model, run, serving, small, wait_for, workers_of


def versioned(version):
    """A model whose vectors tell which version it is."""
    return small(a=[version, 1], b=[0, 1])


def version_of(api, model="m"):
    """Asked on a new connection, which any worker may take."""
    return api.get(f"/vector?word=a&model={model}", headers={"Connection": "close"}).json().get("version")


def metric(api, pattern):
    return sum(map(float, re.findall(rf"^firth_{pattern}.* (\S+)$", api.get("/metrics").text, re.MULTILINE)))


def test_twenty_swaps_under_load_fail_no_request(store):
    store.publish("m", versioned(1))
    with serving("--workers", 2, "--poll-seconds", 0.05) as api, load(api, "/vector?word=a") as replies:
        for step in range(20):
            live = store.promote("m@1") if step % 3 == 2 else store.publish("m", versioned(store.versions("m")[-1] + 1))
            wait_for(lambda live=live: all(version_of(api) == live.version for _ in range(6)), seconds=5)
    assert {reply.status_code for reply in replies} == {200}
    assert all(reply.json()["vector"][0] == reply.json()["version"] for reply in replies)
    assert len({reply.json()["version"] for reply in replies}) > 10


def test_a_damaged_version_or_a_lost_store_leaves_the_old_one_serving(store, starter):
    store.publish("m", starter)
    with serving() as api:
        store.publish("m", starter, promote=False)
        index = Path("artifacts/m/2/index.faiss")
        index.write_bytes(index.read_bytes()[:1000])
        store.folder.put("m/live", b"2")
        wait_for(lambda: "m@2 is damaged: index.faiss has 1,000 bytes" in api.process.log())
        assert (version_of(api), metric(api, "load_failures_total"), metric(api, "model_stale")) == (1, 1, 1)
        assert api.get("/vector?word=a&model=m@2").json()["error"]["code"] == "damaged_artifact"
        run("promote", "m@2", status=1)

        Path("artifacts").rename("elsewhere")
        wait_for(lambda: metric(api, "store_up") == 0)
        assert "has gone away" in api.process.log()
        assert (api.get("/neighbors?word=cat").json()["model"], api.get("/readyz").status_code) == ("m", 200)
        assert api.get("/models/m").json()["version"] == 1

        Path("elsewhere").rename("artifacts")
        store.publish("m", starter)
        wait_for(lambda: version_of(api) == 3 and metric(api, "store_up") == 1)


def test_pinned_versions_stay_within_their_bound(store):
    for size in (8000, 8000, 20_000, 20_000):
        store.publish("m", random_model(words=["a", *map(str, range(size))]))
    with serving("--pinned-mb", 1, "--cache-size", 0) as api:
        assert "FIRTH_PINNED_MB" in api.get("/vector?word=a&model=m@3").text
        assert (version_of(api, "m@1"), version_of(api, "m@2")) == (1, 2)
        Path("artifacts").rename("elsewhere")
        assert (version_of(api, "m@1"), version_of(api, "m@2")) == (None, 2)


def test_an_empty_named_store_is_alive_but_not_ready(store):
    with serving("--store", store) as api:
        assert [api.get(path).status_code for path in ("/healthz", "/readyz", "/vector?word=a")] == [200, 503, 503]
        store.publish("m", versioned(1))
        wait_for(lambda: api.get("/readyz").status_code == 200)


@pytest.mark.parametrize("env", [{}, {"FIRTH_STORE": "artifacts", "FIRTH_STARTER": "true"}], ids=["unnamed", "asked"])
def test_the_starter_answers_until_a_model_is_published(store, env):
    with serving(env=env) as api:
        assert api.get("/vector?word=a").json()["model"] == "starter"
        assert "No model is live in the store artifacts, so the packaged starter model answers" in api.process.log()
        store.publish("m", versioned(1), promote=False)
        assert version_of(api, "m@1") == 1
        assert "m@1" in run("verify", env=env).stdout
        store.promote("m@1")
        wait_for(lambda: api.get("/vector?word=a").json()["model"] == "m")
        assert [model["name"] for model in api.get("/models").json()["models"]] == ["m"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failed_start_exits_with_the_cause(api, workers):
    shutil.copytree(STARTER, "artifacts")
    Path("artifacts/starter/1/words.txt").write_text("cut")
    assert "starter@1 is damaged: words.txt" in run("serve", "--port", 0, "--workers", workers, status=1).stderr
    assert "Cannot listen on" in run("serve", "--port", api.base_url.port, status=1).stderr
    assert "--cache-size must be at least 0" in run("serve", env={"FIRTH_CACHE_SIZE": "-1"}, status=1).stderr


def test_the_port_that_kubernetes_injects_is_ignored():
    env = {"FIRTH_PORT": "tcp://127.0.0.1:80", "FIRTH_WORKERS": "0"}
    assert "--workers must be at least 1" in run("serve", env=env, status=1).stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_loses_no_accepted_request(shelf, workers):
    with serving("--store", shelf, "--workers", workers) as api, load(api, "/neighbors?word=cat&exact=true") as replies:
        with ThreadPoolExecutor(1) as pool:
            slow = pool.submit(api.post, "/neighbors", json={"words": ["cat"] * 2048, "k": 40, "exact": True})
            wait_for(lambda: len(replies) > 50)
            api.process.terminate()
            assert len(slow.result().json()["items"]) == 2048
        assert api.process.wait(30) == 0
    assert {reply.status_code for reply in replies if not isinstance(reply, httpx2.ConnectError)} == {200}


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


def test_overload_gets_a_503_with_retry_after(shelf):
    with serving("--store", shelf, "--max-queue", 1) as api, ThreadPoolExecutor(8) as pool:
        body = {"words": ["cat"] * 2048, "k": 40, "exact": True}
        replies = list(pool.map(lambda _: api.post("/neighbors", json=body), range(8)))
    assert Counter(reply.status_code for reply in replies).keys() == {200, 503}
    refused = next(reply for reply in replies if reply.status_code == 503)
    assert (refused.json()["error"]["code"], refused.headers["retry-after"]) == ("overloaded", "1")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's memory maps")
def test_workers_share_the_vectors_and_never_load_numba(store):
    def anonymous(workers):
        with serving("--workers", workers, "--cache-size", 0) as api:
            processes = workers_of(api, workers)
            for at in range(100):
                api.get(f"/neighbors?word=w{at}&exact={at % 2}", headers={"Connection": "close"}).raise_for_status()
            assert not any("llvmlite" in part.path for each in processes for part in each.memory_maps())
            return max(sum(part.anonymous for part in each.memory_maps()) for each in processes)

    store.publish("m", random_model(100))
    baseline = anonymous(2)
    store.publish("m", model := random_model(100_000, 100), promote=True)
    assert anonymous(4) - baseline < model.vectors.nbytes / 2


def test_servers_neither_read_nor_verify_training_state(store, corpus):
    run("train", "word2vec", corpus, "--name", "m", "--epochs", 1)
    Path("artifacts/m/1", "state-word.npy").unlink()
    with serving() as api:
        assert api.get("/neighbors?word=t0w0").status_code == 200
    assert "state-word.npy is missing" in run("update", "m", corpus, status=1).stderr
