"""Starting and stopping the server's processes."""

import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil
import pytest

from firth.store.store import STARTER
from tests.support import load, random_model, run, serving, wait_for, workers_of


@pytest.mark.parametrize(
    ("flags", "env"),
    [((), {"FIRTH_API_KEY": ""}), ((), {"FIRTH_API_KEY": "\n"}), (("--api-key", " "), {}), (("--api-key", "a\nb"), {})],
    ids=str,
)
def test_an_empty_key_stops_the_server(flags, env):
    said = run("serve", "--port", 0, "--workers", 1, *flags, env=env, status=1, timeout=20).stderr
    assert "FIRTH_API_KEY" in said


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


def test_workers_leave_with_a_killed_supervisor(tmp_path):
    env = {"TMPDIR": str(tmp_path)}
    with serving("--workers", 2, env=env) as api:
        workers = workers_of(api, 2)
        api.process.kill()
        try:
            wait_for(lambda: all(map(has_ended, workers)), seconds=15)
        finally:
            for worker in filter(psutil.Process.is_running, workers):
                worker.kill()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", api.base_url.port))
    [left] = tmp_path.glob("firth-*")
    with serving(env=env):
        assert not left.exists()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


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
