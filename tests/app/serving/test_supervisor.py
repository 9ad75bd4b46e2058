import socket

import psutil
import pytest

from tests.support import run, serving, wait_for, workers_of


@pytest.mark.parametrize(
    ("flags", "env"),
    [((), {"FIRTH_API_KEY": ""}), ((), {"FIRTH_API_KEY": "\n"}), (("--api-key", " "), {}), (("--api-key", "a\nb"), {})],
    ids=str,
)
def test_an_empty_key_stops_the_server(flags, env):
    said = run("serve", "--port", 0, "--workers", 1, *flags, env=env, status=1, timeout=20).stderr
    assert "FIRTH_API_KEY" in said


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
