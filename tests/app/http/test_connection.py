"""Clients that send too much, too slowly, or never read."""

import json
import socket
import sys
from contextlib import ExitStack, suppress
from http.client import HTTPResponse

import numpy as np
import psutil
import pytest

from app.serving.admission import MEMORY
from tests.support import posted, random_model, serving, stalled, wait_for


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


def test_a_request_that_cannot_be_parsed_gets_the_usual_error(api):
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
        connection.sendall(b"nonsense\r\n\r\n")
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 400")
    assert b'{"error":{"code":"bad_request",' in reply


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


def test_a_reply_is_counted_whole_until_it_is_read(store):
    """The system takes part of each reply, and yet the worker holds all of it."""
    model = random_model(2048, 300)
    store.publish("m", model)
    with serving() as api, ExitStack() as stack:
        connections = []
        for _ in range(30):
            connections.append(stack.enter_context(stalled(api, posted("/vectors", {"words": list(model.words)}))))
            if connections[-1].recv(12, socket.MSG_PEEK) != b"HTTP/1.1 200":
                break
        assert next_reply(connections.pop()).status == 503
        reply = next_reply(connections[0]).content
        assert MEMORY / 2 < len(connections) * len(reply) <= MEMORY
        assert np.array_equal(np.float32(json.loads(reply)["vectors"]), model.vectors)
        assert api.post("/vectors", json={"words": list(model.words)}).content == reply


def test_a_connection_is_dropped_once_it_is_idle_after_a_reply():
    script = "import app.cli, app.http.connection as c; c.KEEP_ALIVE_SECONDS = 0.5; app.cli.main()"
    request = b"GET /healthz HTTP/1.1\r\n\r\n"
    with serving(command=[sys.executable, "-c", script]) as api, stalled(api, request) as connection:
        assert next_reply(connection).status == 200
        wait_for(lambda: is_closed(connection), seconds=10)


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
        assert next_reply(connection).status == 200
        connection.sendall(b"lthz HTTP/1.1\r\n\r\n")
        assert next_reply(connection).status == 200


def next_reply(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        response.content = response.read()
        return response
