import base64
import gzip
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

import firth
import trainer
from firth import FirthError
from firth.io import web
from firth.io.files import File
from tests.packing import tar, zipped
from tests.support import free_port, read

TEXT = b"The cat sat.\nA dog, ran\n"
DOCUMENTS = [["the", "cat", "sat"], ["a", "dog", "ran"]]
VECTORS = b"tea 1 0\njam 0 1\ntoast 1 1\n"


class Handler(BaseHTTPRequestHandler):
    """Knows only GET, and no ranges."""

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        with suppress(ConnectionError):
            self.server.replies.pop(0)(self.wfile)

    def log_message(self, *_):
        pass


def reply(body=b"", status="200 OK", **headers):
    headers = {"Content_Length": len(body)} | headers
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items() if value is not None]
    return lambda out: out.write(f"HTTP/1.1 {status}\r\n{''.join(lines)}\r\n".encode() + body)


def chunked(body):
    return reply(body, Content_Length=None, Transfer_Encoding="chunked")


@pytest.fixture
def server(monkeypatch):
    """`url(name, *replies)` is an address with secrets in it, that answers with those replies."""
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []

        def url(name, *replies):
            server.replies = list(replies)
            return f"http://me:SEC%2FRET@127.0.0.1:{server.server_port}/{name}?user=a@b.c&sig=SECRET"

        server.url = url
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("c.txt", reply(TEXT)),
        ("my café.txt", reply(TEXT, Content_Length=None)),
        ("c.txt", chunked(b"%x\r\n%b\r\n0\r\n\r\n" % (len(TEXT), TEXT))),
        ("c.txt", reply(gzip.compress(TEXT), Content_Encoding="gzip")),
        ("c.txt.gz", reply(gzip.compress(gzip.compress(TEXT)), Content_Encoding="gzip")),
        ("c.zip", reply(gzip.compress(zipped({"c.txt": TEXT})), Content_Encoding="gzip")),
        ("download", reply(gzip.compress(tar({"c.txt": TEXT})))),
    ],
)
def test_a_corpus_takes_one_request(server, name, answer):
    assert read(server.url(name, answer)) == DOCUMENTS
    [(path, authorization)] = server.requests
    assert path.endswith("?user=a@b.c&sig=SECRET")
    assert authorization == "Basic " + base64.b64encode(b"me:SEC/RET").decode()


@pytest.mark.parametrize(
    ("name", "body"), [("v.txt", VECTORS), ("v.zip", zipped({"v": VECTORS})), ("v", gzip.compress(tar({"v": VECTORS})))]
)
def test_an_import_takes_one_request(server, name, body):
    model = firth.read_vectors(server.url(name, reply(body)))
    assert (model.words, len(server.requests)) == (["tea", "jam", "toast"], 1)
    assert b"SEC" not in model.manifest.to_json()


def test_an_import_with_a_limit_fetches_only_the_start(server):
    start = reply(b"".join(b"w%d 1 0\n" % n for n in range(200_000)), Content_Length=10**12)
    assert firth.read_vectors(server.url("v.txt", start), limit=2).words == ["w0", "w1"]


def test_an_evaluation_file(server):
    model = firth.Model(["tea", "jam", "toast"], [[1, 0], [0, 1], [2, 1]])
    pairs = reply(b"tea\tjam\t1\njam\ttoast\t2\ntea\ttoast\t3\n")
    [score] = trainer.evaluate(model, similarity=server.url("pairs.tsv", pairs))
    assert (score.file, score.score) == ("pairs.tsv", pytest.approx(1))


def test_a_manifest_has_no_secret(server):
    model = trainer.train(server.url("c.txt", reply(TEXT)), trainer.Word2Vec(min_count=1, dimensions=8))
    assert model.manifest.corpus["files"][0]["name"] == "c.txt"
    assert b"SEC" not in model.manifest.to_json()


def test_credentials_follow_a_redirect_only_on_their_own_server(server):
    elsewhere = f"http://localhost:{server.server_port}/c"
    moves = [reply(status="302 Found", Location=place) for place in ("/b", elsewhere)]
    assert read(server.url("a", *moves, reply(TEXT))) == DOCUMENTS
    assert [bool(authorization) for _, authorization in server.requests] == [True, True, False]


def silent(out):
    Event().wait(1)


def dripping(out):
    reply(Content_Length=1000)(out)
    for _ in range(100):
        out.write(b"a")
        Event().wait(0.02)


@pytest.mark.parametrize("use", [read, firth.read_vectors])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (reply(status="403 sig=SECRET"), "403 Forbidden.*credentials"),
        (reply(status="404 Not Found"), "no such file.*404"),
        (reply(status="500 Oops"), "500 Internal Server Error"),
        (reply(VECTORS, Content_Length=1000), "cut short"),
        (chunked(b"8\r\ntea 1 0\n\r\n"), "cut short"),
        (reply(gzip.compress(VECTORS)[:-4], Content_Length=None, Content_Encoding="gzip"), "cut short"),
        (reply(b"?", Content_Encoding="br"), "Content-Encoding"),
        (lambda out: out.write(b"what is sig=SECRET?\r\n"), "no HTTP server"),
        (silent, "timed out"),
        (dripping, "timed out"),
    ],
)
def test_a_failure_is_named_without_secrets(server, monkeypatch, use, answer, message):
    if message == "timed out":
        monkeypatch.setattr(web, "DEADLINE", 0.1)
    with pytest.raises(FirthError, match=rf"http://127.0.0.1:\d+/c.txt\b.*{message}") as caught:
        use(server.url("c.txt", answer))
    assert "SEC" not in str(caught.value)


def test_a_failed_download_does_not_later_seem_whole(server):
    file = File.at(server.url("c.txt", reply(TEXT, Content_Length=1000)))
    for _ in range(2):
        with pytest.raises(FirthError, match="cut short"):
            list(file.chunks())


@pytest.mark.parametrize(
    ("url", "message"),
    [("http://127.0.0.1:{}/c?SECRET", "refused"), ("http://me:SEC/RET@127.0.0.1:{}/c", "not a valid URL")],
)
def test_an_address_that_cannot_be_reached(monkeypatch, url, message):
    monkeypatch.setenv("no_proxy", "*")
    with pytest.raises(FirthError, match=message) as caught:
        read(url.format(free_port()))
    assert "SEC" not in str(caught.value)
