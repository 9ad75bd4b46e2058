"""Small requests all succeed, whatever other clients do."""

import json
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPConnection

import psutil
import pytest

from tests.support import posted, serving, small_requests, stalled, wait_for

KEY = {"Authorization": "Bearer s3cret"}


def statuses(api, requests, connections, headers=KEY):
    def ask(share):
        connection, found = HTTPConnection("127.0.0.1", api.base_url.port, timeout=60), []
        for request in requests[share::connections]:
            path, body = (request, None) if isinstance(request, str) else (request[0], json.dumps(request[1]))
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            reply.read()
            found.append(reply.status)
        connection.close()
        return found

    with ThreadPoolExecutor(connections) as pool:
        return Counter(status for share in pool.map(ask, range(connections)) for status in share)


def is_closed(connection):
    """Reads all that has come."""
    connection.setblocking(False)
    with suppress(BlockingIOError):
        with suppress(ConnectionError):
            while connection.recv(1 << 20):
                pass
        return True
    return False


@pytest.fixture(scope="module")
def guarded(shelf):
    with serving("--store", shelf, "--cache-size", 0, env={"FIRTH_API_KEY": "s3cret"}) as api:
        yield api


def test_a_mix_of_small_requests_on_128_connections_gets_no_503(guarded, starter):
    assert statuses(guarded, small_requests(starter, 2500), 128).keys() == {200, 404}


@pytest.mark.parametrize(
    ("request_", "status"),
    [(("/vectors", {"words": list("abcdefghi")}), 200), ("/vocabulary", 200), ("/neighbors?word=swedn", 404)],
    ids=["nine vectors", "vocabulary", "unknown word"],
)
def test_one_cheap_request_on_many_connections_gets_no_503(guarded, request_, status):
    assert statuses(guarded, [request_] * 1000, 100) == {status: 1000}


def test_a_text_of_endless_marks_is_answered(guarded):
    body = {"input": ["a" + "\u0301\u0316" * 100_000 + " cat", "cat"]}
    marked, plain = guarded.post("/v1/embeddings", json=body, headers=KEY, timeout=20).json()["data"]
    assert marked["embedding"] == plain["embedding"]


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
