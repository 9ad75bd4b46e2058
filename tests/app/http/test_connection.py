"""Clients that send too much, too slowly, or never read."""

import socket
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import psutil
import pytest

from tests.support import posted, serving, stalled, wait_for


def is_closed(connection):
    """Reads all that has come."""
    connection.setblocking(False)
    with suppress(BlockingIOError):
        with suppress(ConnectionError):
            while connection.recv(1 << 20):
                pass
        return True
    return False


@pytest.mark.parametrize(
    "flood", [b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 300_000, b"GET /healthz HTTP/1.1\r\n\r\n" * 5000], ids=len
)
def test_endless_headers_and_pipelines_are_cut_off(guarded, flood):
    with socket.create_connection(("127.0.0.1", guarded.base_url.port)) as connection:
        with suppress(ConnectionError):
            connection.sendall(flood)
        wait_for(lambda: is_closed(connection), seconds=10)
    assert "Traceback" not in guarded.process.log()


def test_clients_that_never_read_or_finish_hold_bounded_memory_for_a_bounded_time(starter):
    words = {"words": starter.words[:2048]}
    with serving("--cache-size", 0, "--client-seconds", 3) as api, ExitStack() as stack:
        worker = psutil.Process(api.process.pid)
        start = peak = worker.memory_info().rss
        sockets = len(worker.net_connections())
        for half in (b"", b"GET /hea", b"GET /healthz HTTP/1.1\r\n\r\nGET /", posted("/vectors", words)[:-1]):
            stack.enter_context(stalled(api, half))
        for _ in range(300):
            stack.enter_context(stalled(api, posted("/vectors", words) * 3 + b"GET /"))
            assert api.get("/neighbors?word=cat").status_code == 200
            peak = max(peak, worker.memory_info().rss)
        assert peak - start < 300e6
        wait_for(lambda: len(worker.net_connections()) <= sockets, seconds=30)
        assert len(api.post("/vectors", json=words).json()["vectors"]) == 2048
        assert "Traceback" not in api.process.log()


def test_a_long_body_does_not_count_towards_the_head_that_follows_it(api):
    long_request = posted("/v1/embeddings", {"input": "cat " * 17_000})
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        worker = psutil.Process(api.process.pid)
        worker.suspend()  # so that it reads all of this at once
        try:
            connection.sendall(long_request + b"GET /hea")
        finally:
            worker.resume()
        assert next_status(connection) == 200
        connection.sendall(b"lthz HTTP/1.1\r\n\r\n")
        assert next_status(connection) == 200


def next_status(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        response.read()
        return response.status
