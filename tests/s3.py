"""moto's S3 server on loopback, with the faults that a real one has."""

import logging
from contextlib import contextmanager
from threading import Thread

import httpx2
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from s3fs import S3FileSystem
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from tests.support import BIN, free_port, process, wait_for


def s3_error(status, code):
    return Response(f"<Error><Code>{code}</Code><Message>{code}</Message></Error>", status, mimetype="text/xml")


class FaultyS3:
    """`fault(request, answer)` may wait, call `answer()` to let moto act, and return a reply of its own or None."""

    def __init__(self):
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.fault = None
        self.requests = []

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.requests.append((request.method, request.path))

        def answer():
            return Response.from_app(self.moto, environ, buffered=True)

        fault = self.fault
        reply = fault and fault(request, answer)
        if reply is None:
            return self.moto(environ, start_response)
        return reply(environ, start_response)


@contextmanager
def s3_at(url):
    """Point this process, and the commands that it starts, at a server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", url)
        S3FileSystem.clear_instance_cache()  # its clients remember the address
        yield
    S3FileSystem.clear_instance_cache()


@contextmanager
def faulty_s3():
    """A server in this process, with a bucket named `bucket`."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    s3 = FaultyS3()
    server = make_server("127.0.0.1", 0, s3, threaded=True)
    s3.url = f"http://127.0.0.1:{server.port}"
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        httpx2.put(f"{s3.url}/bucket", trust_env=False).raise_for_status()
        yield s3
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def s3_process(env=None):
    """A server in a process that can be killed. Commands that get `.env` use it."""
    port = free_port()
    with process(BIN / "moto_server", "-H", "127.0.0.1", "-p", port, env=env) as server:
        server.url = f"http://127.0.0.1:{port}"
        server.env = {"AWS_ENDPOINT_URL": server.url}
        wait_for(lambda: httpx2.get(f"{server.url}/moto-api/", trust_env=False))
        yield server
