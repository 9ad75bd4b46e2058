"""The server under wrk, on loopback, with two workers."""

import json
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import httpx2
import numpy as np
import psutil

import firth
from benchmarks.bench import FIRTH, THREADS, drawn, keyed_vectors, private_megabytes, show, timed, versus
from tests.support import BIN, free_port, process, serving, wait_for, workers_of


class Load(NamedTuple):
    rate: float
    p99: float
    failed: float
    unknown: float
    """Replies with status 404, which are not counted as failed."""

    def __str__(self):
        return f"{self.rate:,.0f}/s, p99 {self.p99:.0f} ms, {self.failed:.0f} failed"


def wrk(bench, api, requests, seconds=10, connections=16, count_unknown=False):
    """`requests` are paths, or (path, body) pairs."""
    lines = (r if isinstance(r, str) else f"{r[0]}\t{json.dumps(r[1])}" for r in requests)
    (path := bench.work / uuid.uuid4().hex).write_text("\n".join(lines))
    flags = [
        "-t1",
        f"-c{connections}",
        f"-d{seconds}s",
        "--timeout",
        "60s",
        "-s",
        Path(__file__).with_name("requests.lua"),
    ]
    output = subprocess.check_output(["wrk", *flags, str(api.base_url), "--", path, str(count_unknown)], text=True)
    path.unlink()
    return Load(*map(float, output.split()[-4:]))


@contextmanager
def firth_server(bench, model, *flags, workers=THREADS):
    """Serves one model only, from a store of links to the shared one."""
    store = bench.work / f"only-{model.name}"
    if not store.exists():
        store.mkdir()
        (store / model.name).symlink_to(bench.work / "store" / model.name)
        (store / "default").write_text(model.name)
    with serving("--store", store, "--workers", workers, *flags) as api:
        api.workers = workers_of(api, workers) if workers > 1 else [psutil.Process(api.process.pid)]
        yield api


@contextmanager
def gensim_server(bench, saved):
    port, env = free_port(), {"VECTORS": saved, "OPENBLAS_NUM_THREADS": "1"}
    command = BIN / "uvicorn", "benchmarks.peers:gensim_app", "--factory", "--no-access-log", "--workers", THREADS
    with process(*command, "--port", port, env=env) as child, httpx2.Client(base_url=f"http://127.0.0.1:{port}") as api:
        wait_for(lambda: child.log().count("Application startup complete") == THREADS)
        yield api


def singles(words, suffix=""):
    return [f"/neighbors?word={quote(word)}{suffix}" for word in words]


@contextmanager
def _release_server(bench, model, *flags):
    """The earlier release, with the same vectors under an index of its own."""
    store = bench.work / f"release-{model.name}"
    if not store.exists():
        firth.write_vectors(model, bench.work / "peer.bin", overwrite=True)
        timed(FIRTH, "import", bench.work / "peer.bin", "--name", model.name, "--store", store, env=bench.release_env)
    with serving("--store", store, "--workers", THREADS, *flags, env=bench.release_env) as api:
        workers_of(api, THREADS)
        yield api


def throughput(bench):
    """Uncached requests a second, beside gensim and any --release, at 16 and 64 connections; batches; Zipf's law."""
    model = bench.wiki300()
    random = np.random.default_rng(0)
    draw = partial(drawn, model, random=random)
    with ExitStack() as stack:
        servers = {"Firth": stack.enter_context(firth_server(bench, model, "--cache-size", 0))}
        servers["gensim"] = stack.enter_context(gensim_server(bench, bench.saved(keyed_vectors(model))))
        if bench.options.release:
            servers["the release"] = stack.enter_context(_release_server(bench, model, "--cache-size", 0))
        for connections in (16, 64):
            runs = [
                [wrk(bench, api, singles(draw(30_000)), 4, connections) for api in servers.values()] for _ in range(3)
            ]
            loads = [sorted(of_one)[1] for of_one in zip(*runs, strict=True)]
            for name, load in zip(servers, loads, strict=True):
                show(f"{connections} connections, {name}", load, f"{loads[0].rate / load.rate:.2f}x")
        batches = wrk(bench, servers["Firth"], [("/neighbors", {"words": draw(256)}) for _ in range(400)], 5, 8)
        show("batches of 256", batches, f"{batches.rate * 256:,.0f} words/s")

    with firth_server(bench, model) as api:
        for name, connections, seconds in (("filling the cache", 16, 15), ("16 connections", 16, 5), ("64", 64, 5)):
            words = draw(250_000, as_in_text=True)
            show(f"Zipf words, cache on: {name}", wrk(bench, api, singles(words), seconds, connections))


def heavy_requests(bench):
    """Small requests while large ones stream in, with no cache."""
    model = bench.wiki300()
    words = drawn(model, 25_000, np.random.default_rng(0))
    heavy = {
        "2,048 words, k = 48": [("/neighbors", {"words": words[:2048], "k": 48})],
        "2,048 vectors": [("/neighbors", {"vectors": model.vectors[:2048].astype(float).round(8).tolist()})],
        "vectors of 2,048 words": [("/vectors", {"words": words[:2048]})],
        "100,000 filter words": [("/neighbors", {"words": ["cat"], "only": model.words[:100_000]})],
        "8 MB of text": [("/v1/embeddings", {"input": [bench.part(3).read_text("utf-8")[:7_900_000]]})],
        "misspelt words": singles(word + "zq" for word in words),
    }
    with firth_server(bench, model, "--cache-size", 0) as api, ThreadPoolExecutor(1) as pool:
        for name, requests in heavy.items():
            beside = pool.submit(wrk, bench, api, requests, 6, connections=4)
            show(f"beside {name}", wrk(bench, api, singles(words), 6, connections=8), f"[{beside.result()}]")


def large_model(bench):
    """Two million words: time to be ready, and memory for each worker."""
    model, starts = bench.large(), []
    for _ in range(3):
        start = time.perf_counter()
        with firth_server(bench, model) as api:
            api.get("/readyz").raise_for_status()
            starts.append(time.perf_counter() - start)
            load = wrk(bench, api, singles(model.words[::100]), 5)
            share = max(map(private_megabytes, api.workers)) * 1e6 / model.vectors.nbytes
    versus("both workers ready after", sorted(starts)[1])
    show("GET /neighbors", load)
    show("a worker's private memory over the vectors", share)


def soak(bench):
    """Ten minutes of full load, with a publish or a rollback every ten seconds."""
    source = bench.wiki300().replace(training_state=None)
    model, lags = bench.model("soak", lambda: source), []
    with firth_server(bench, model) as api, ThreadPoolExecutor(1) as pool:
        load, start = pool.submit(wrk, bench, api, singles(model.words[::3]), 600), time.monotonic()
        for step in range(58):
            time.sleep(max(start + 10 * step - time.monotonic(), 0))
            earlier = bench.store.versions("soak")[0]
            live = bench.store.promote(f"soak@{earlier}") if step % 2 else bench.store.publish("soak", source)
            since = time.monotonic()
            wait_for(
                lambda v=live.version: all(
                    api.get("/vector?word=a", headers={"Connection": "close"}).json()["version"] == v for _ in range(8)
                )
            )
            lags.append(time.monotonic() - since)
            bench.store.prune("soak", keep=1)
            if step % 6 == 3:
                show(
                    f"after {time.monotonic() - start:.0f} s", *(f"{private_megabytes(w):.0f} MB" for w in api.workers)
                )
        show("58 swaps", load.result())
    versus("the slowest swap", max(lags))


CASES = [throughput, heavy_requests, large_model, soak]
