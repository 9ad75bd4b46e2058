"""Small corpora with known answers, and real processes to test against."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event
from urllib.parse import quote

import httpx2
import numpy as np
import psutil
import pytest

import firth
from trainer.corpus.cooccurrence import count_windows, window_weights
from trainer.corpus.corpus import Corpus
from trainer.corpus.token_ids import encode
from trainer.runtime.workspace import workspace

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parent.parent


def planted(topics=12, size=8, lines=3000, length=12, seed=0):
    """Lines that each draw on one topic. Word `t3w5` belongs to topic 3."""
    random = np.random.default_rng(seed)
    return [
        " ".join(f"t{topic}w{word}" for word in random.integers(size, size=length))
        for topic in random.integers(topics, size=lines)
    ]


def shop(baskets, items=20, seed=0):
    """Baskets of four items from one of four aisles, such as `TEA-7`."""
    random = np.random.default_rng(seed)
    aisles = random.choice(["TEA", "BIKE", "PAINT", "SEED"], baskets)
    return [[f"{aisle}-{item}" for item in random.permutation(items)[:4]] for aisle in aisles]


def purity(model, k=3):
    """The share of planted words' neighbours that are of the same topic."""
    words = [word for word in model.words if word.startswith("t") and "w" in word]
    found = zip(words, model.neighbors_of(words, k), strict=True)
    return np.mean([word.split("w")[0] == other.split("w")[0] for word, near in found for other, _ in near])


def random_model(size=300, dimensions=16, seed=0, words=None):
    """Clustered vectors, like trained ones."""
    random, size = np.random.default_rng(seed), len(words) if words else size
    centres = random.normal(size=(size // 40 + 1, dimensions))
    vectors = centres[random.integers(len(centres), size=size)] + random.normal(size=(size, dimensions))
    return firth.Model(words or [f"w{i}" for i in range(size)], vectors)


def small(**vectors):
    return firth.Model(list(vectors), list(vectors.values()))


def units(matrix):
    matrix = np.asarray(matrix, np.float64)
    return matrix / np.linalg.norm(matrix, axis=-1, keepdims=True)


def documents_of(encoded):
    ids = encoded.stream.read(0, len(encoded.stream))
    parts = np.split(ids, np.flatnonzero(ids < 0))
    return [document for part in parts if (document := [encoded.words[i] for i in part if i >= 0])]


def read(corpus, threads=2, **options):
    """A corpus's documents as the trainer sees them."""
    with workspace(threads, None) as work:
        return documents_of(encode(corpus if isinstance(corpus, Corpus) else Corpus(corpus, **options), work))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def run(*args, status=0, env=None, timeout=300, **options):
    """Run the `firth` command, and check its exit status and that it shows no traceback."""
    command, env = [BIN / "firth", *map(str, args)], os.environ | (env or {})
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=env, timeout=timeout, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if result := condition():
                return result
        time.sleep(0.03)
    raise AssertionError(f"Still not so after {seconds} seconds.")


@contextmanager
def process(*command, env=None, **options):
    """A background process, with its output so far as `.log()`. It and its children end with the block."""
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("wb") as output:
        child = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, env=os.environ | (env or {}), **options
        )
        child.log = log.read_text
        try:
            yield child
        finally:
            kill(child)


def kill(child):
    with suppress(psutil.Error):
        family = psutil.Process(child.pid).children(recursive=True) if child.poll() is None else []
        child.kill()
        for member in family:
            member.kill()
    child.wait()


@contextmanager
def serving(*flags, env=None, command=None, **options):
    """A real server, as an HTTP client with the process as `.process`."""
    port, workers = free_port(), () if "--workers" in flags else ("--workers", 1)
    command = command or [BIN / "firth"]
    with (
        process(*command, "serve", "--port", port, *workers, *flags, env=env, **options) as child,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client,
    ):
        client.process = child
        wait_for(lambda: child.poll() is not None or client.get("/healthz"))
        assert child.poll() is None, child.log()
        yield client


def workers_of(client, count):
    wait_for(lambda: client.process.log().count("Application startup complete") >= count)
    return [child for child in psutil.Process(client.process.pid).children() if "spawn_main" in str(child.cmdline())]


def dense_counts(corpus, work, window, distance):
    """The sorted words with their counts, and their co-occurrence counts as a matrix."""
    encoded = encode(corpus, work)
    encoded = encoded.with_words(work, sorted(encoded.words))
    weights, dense = window_weights(window, distance), np.zeros((len(encoded.words),) * 2)
    for shard in count_windows(encoded, work, weights, weights):
        cells = shard.load()
        dense[cells.spread(shard.words), cells.columns] = cells.values
    return dict(zip(encoded.words, encoded.counts.tolist(), strict=True)), dense


@contextmanager
def load(api, path, clients=4, seconds=120):
    """Ask for `path` over and over while the block runs. Lends the list of replies and transport errors."""
    replies, stop, deadline = [], Event(), time.monotonic() + seconds

    def ask():
        with httpx2.Client(base_url=api.base_url, timeout=30, trust_env=False) as client:
            while not stop.wait(0.002) and time.monotonic() < deadline:
                try:
                    replies.append(client.get(path))
                except httpx2.TransportError as error:
                    replies.append(error)
                    if isinstance(error, httpx2.ConnectError):
                        return

    with ThreadPoolExecutor(clients) as pool:
        futures = [pool.submit(ask) for _ in range(clients)]
        try:
            wait_for(lambda: replies)
            yield replies
        finally:
            stop.set()
    for future in futures:
        future.result()


def needs(program):
    """The program's path. Without it a test is skipped, except in CI, which must install it."""
    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not path and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")
    assert path, f"CI must install {program}"
    return path


@contextmanager
def nginx(*upstreams, prefix="/"):
    """The shipped proxy configuration in front of some servers, as an HTTP client with nginx as `.process`."""
    port, site = free_port(), (ROOT / "deploy/nginx.conf").read_text()
    options = re.search(r"server api-1:8000(.*);", site)[1]
    servers = "".join(f"server 127.0.0.1:{api.base_url.port}{options};" for api in upstreams)
    site = re.sub(r"( *server api-\d:8000.*\n)+", servers, site).replace("listen 8080", f"listen 127.0.0.1:{port}")
    with tempfile.TemporaryDirectory() as folder:
        paths = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        head = f"daemon off; master_process off; pid {folder}/pid; error_log stderr info; events {{}}"
        site = site.replace("location / ", f"location {prefix} ")
        config = write(Path(folder, "nginx.conf"), f"{head} http {{ {paths} {site} }}")
        with (
            process(needs("nginx"), "-e", "stderr", "-c", config) as child,
            httpx2.Client(base_url=f"http://127.0.0.1:{port}{prefix}", trust_env=False) as client,
        ):
            client.process = child
            wait_for(lambda: child.poll() is not None or client.get("/healthz"))
            assert child.poll() is None, child.log()
            yield client


def dask(*arguments):
    """A Dask process on loopback. Its profiler is off, since it can deadlock Python 3.11."""
    quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    env = {"OMP_NUM_THREADS": "1", "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False"}
    return process(BIN / "dask", *arguments, *quiet, env=env)


def worker_for(scheduler):
    return dask("worker", scheduler.address, "--nthreads", 1, "--no-nanny")


@contextmanager
def dask_cluster(workers):
    """A scheduler's process, with its `.address` and its one-thread `.workers`."""
    port = free_port()
    with dask("scheduler", "--port", port) as scheduler, ExitStack() as stack:
        scheduler.address = f"tcp://127.0.0.1:{port}"
        scheduler.workers = [stack.enter_context(worker_for(scheduler)) for _ in range(workers)]
        wait_for(lambda: all("Registered to" in worker.log() for worker in scheduler.workers))
        yield scheduler


def stalled(api, data):
    """A connection that has sent some bytes, and reads next to nothing."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", api.base_url.port))
    connection.sendall(data)
    return connection


def posted(path, content):
    """A request as bytes."""
    body = json.dumps(content).encode()
    return b"POST %b HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (path.encode(), len(body), body)


def small_requests(model, count, unknown=0.1):
    """Every kind of small request in turn, as paths or (path, body) pairs, with some of the words misspelt."""
    random = np.random.default_rng(0)

    def words(size):
        chosen = model.words.take(random.integers(len(model), size=size).tolist())
        return [word + "zq" * (random.random() < unknown) for word in chosen]

    def word():
        return quote(words(1)[0])

    kinds = [
        lambda: f"/neighbors?word={word()}",
        lambda: f"/neighbors?word={word()}&guess=true",
        lambda: f"/neighbors?word={word()}&top=5000",
        lambda: f"/neighbors?word={word()}&k=100",
        lambda: f"/neighbors?word={word()}&exact=true",
        lambda: f"/similarity?a={word()}&b={word()}",
        lambda: f"/vector?word={word()}",
        lambda: f"/vocabulary?prefix={quote(words(1)[0][:2])}",
        lambda: "/models",
        lambda: f"/models/{model.name}",
        lambda: ("/neighbors", {"words": words(9), "exclude": words(3)}),
        lambda: ("/neighbors", {"texts": [" ".join(words(6))]}),
        lambda: ("/neighbors", {"vectors": [random.normal(size=model.dimensions).round(4).tolist()]}),
        lambda: ("/analogy", dict(zip("abc", words(3), strict=True))),
        lambda: ("/analogy", dict(zip("abc", words(3), strict=True)) | {"method": "mul"}),
        lambda: ("/similarity", {"pairs": [words(2) for _ in range(5)]}),
        lambda: ("/vectors", {"words": words(9)}),
        lambda: ("/odd-one-out", {"words": words(4)}),
        lambda: ("/projection", {"words": words(12)}),
        lambda: ("/v1/embeddings", {"input": " ".join(words(20))}),
    ]
    return [kinds[at % len(kinds)]() for at in range(count)]
