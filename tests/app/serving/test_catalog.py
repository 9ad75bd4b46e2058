"""A running server, while its store is changed, deleted or stalled under it."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import Event

import pytest

from tests.app.support import metric, version_of, versioned
from tests.support import (
    load,
    random_model,
    run,
    serving,
    small,
    stalled,
    wait_for,
)

QUICKLY = ("--poll-seconds", 0.05)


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


def test_servers_can_do_without_training_state(store, corpus):
    run("train", "word2vec", corpus, "--name", "m", "--epochs", 1)
    Path("artifacts/m/1", "state-word.npy").unlink()
    with serving() as api:
        assert api.get("/neighbors?word=t0w0").status_code == 200
    assert "state-word.npy is missing" in run("update", "m", corpus, status=1).stderr


def tagged(tag):
    return small(a=[tag, 1], b=[0, 1])


def tag_of(api, model):
    """Asked on a new connection, which any worker may take. An error gives its status."""
    reply = api.get(f"/vector?word=a&model={model}", headers={"Connection": "close"})
    return reply.json()["vector"][0] if reply.is_success else reply.status_code


def settles(api, model, expected):
    return wait_for(lambda: all(tag_of(api, model) == expected for _ in range(12)), seconds=10)


def test_a_pinned_version_follows_the_store(store):
    for tag in (1, 2):
        store.publish("m", tagged(tag))
    with serving("--workers", 2, *QUICKLY) as api:
        settles(api, "m@1", 1)
        shutil.rmtree("artifacts/m")
        for tag in (11, 12):
            store.publish("m", tagged(tag))
        settles(api, "m@1", 11)
        settles(api, "m@2", 12)
        store.publish("m", tagged(13))
        settles(api, "m", 13)
        store.prune("m", keep=0)
        settles(api, "m@1", 404)
        settles(api, "m@2", 404)


def test_a_deleted_model_is_served_no_more_and_its_copies_go(store, tmp_path):
    for name, tag in [("m", 1), ("m", 2), ("other", 3)]:
        store.publish(name, tagged(tag))
    with serving(*QUICKLY, env={"TMPDIR": str(tmp_path)}) as api:
        assert [tag_of(api, model) for model in ("m", "m@1", "m@2")] == [2, 1, 2]
        run("delete", "m", "--yes")
        for model in ("m", "m@1", "m@2"):
            settles(api, model, 404)
        assert "no default model" in api.get("/vector?word=a").text
        assert (api.get("/readyz").status_code, api.get("/models/m").status_code) == (200, 404)
        wait_for(lambda: len(list(tmp_path.glob("firth-*/copies/*/vectors.npy"))) == 1)
        store.delete("other")
        settles(api, "other", 404)
        assert api.get("/readyz").status_code == 503


def test_restoring_a_backup_over_the_store_disturbs_no_answer(store):
    store.publish("m", random_model(30_000, 50))
    shutil.copytree("artifacts", "backup")
    path = "/neighbors?word=w29999&exact=true"
    with serving("--cache-size", 0, *QUICKLY) as api, load(api, path) as replies:
        for _ in range(10):
            subprocess.run(["cp", "-r", "backup/.", "artifacts"], check=True)
        with Path("artifacts/m/1/vectors.npy").open("r+b") as file:
            file.seek(1000)
            file.write(bytes(range(50, 60)) * 500_000)
        replies.append(api.get(path))
    assert {(reply.status_code, reply.content) for reply in replies} == {(200, replies[0].content)}


def test_a_missing_default_model_is_named_until_it_is_mended(store):
    for name in ("m", "other"):
        store.publish(name, tagged(1))
    shutil.rmtree("artifacts/m")
    with serving(*QUICKLY) as api:
        for said in (api.get("/readyz").text, api.process.log()):
            assert "The default model 'm' is missing" in said
            assert "firth promote NAME --default" in said
        store.promote("other", default=True)
        wait_for(lambda: api.get("/readyz").is_success)


def test_loaded_models_answer_while_the_store_hangs(s3, bucket):
    for tag in (1, 2, 3):
        bucket.publish("m", tagged(tag))
    resumed = Event()
    with serving("--store", bucket, "--cache-size", 0) as api, ExitStack() as stack:
        assert (tag_of(api, "m@2"), len(api.get("/models/m").json()["versions"])) == (2, 3)
        stack.callback(resumed.set)
        s3.fault = lambda *_: resumed.wait(60) and None
        for _ in range(300):  # a client that gives up and tries again
            stalled(api, b"GET /vector?word=a&model=m@1 HTTP/1.1\r\n\r\n").close()
        assert [tag_of(api, model) for model in ("m", "m@2", "m@3") * 20] == [3, 2, 3] * 20
        assert len(api.get("/models/m").json()["versions"]) == 3
        resumed.set()
        settles(api, "m@1", 1)


def test_many_requests_for_one_version_load_it_once(s3, bucket, tmp_path):
    for tag in (1, 2):
        bucket.publish("m", tagged(tag))
    with serving("--store", bucket, env={"FIRTH_DOWNLOAD_DIR": str(tmp_path)}) as api, ThreadPoolExecutor(64) as pool:
        assert set(pool.map(lambda _: tag_of(api, "m@1"), range(64))) == {1}
    assert s3.requests.count(("GET", f"/{bucket.folder.root}/m/1/vectors.npy")) == 1


def test_a_poll_of_one_model_is_four_requests(s3, bucket):
    bucket.publish("m", tagged(1))
    once_a_poll = ("GET", f"/{bucket.folder.root}/m/1/manifest.json")
    with serving("--store", bucket, *QUICKLY):
        s3.requests.clear()
        wait_for(lambda: s3.requests.count(once_a_poll) >= 3)
    first, second, *_ = (at for at, request in enumerate(s3.requests) if request == once_a_poll)
    assert second - first == 4
