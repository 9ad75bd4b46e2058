"""One worker under wrk, while other clients, or its store, misbehave."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import Event

import httpx2
import psutil

import firth
from benchmarks.bench import private_megabytes, show
from benchmarks.serving import firth_server, wrk
from tests.s3 import s3_process
from tests.support import posted, serving, small_requests, stalled

KEY = b"Authorization: Bearer benchmark\r\n"
FLAGS = ("--cache-size", 0, "--api-key", "benchmark")
SECONDS = 20


def crowd(bench):
    """128 connections on one worker, with every kind of small request and a tenth of the words unknown."""
    model = bench.wiki300()
    with firth_server(bench, model, *FLAGS, workers=1) as api:
        load = wrk(bench, api, small_requests(model, 20_000), SECONDS, connections=128, count_unknown=True)
    show("every small request", load, f"and {load.unknown:,.0f} unknown words")


def faults(bench):
    """Small requests, and a worker's memory, beside endless marks, unread replies, stalled bodies and a hung S3."""
    model = bench.wiki300()
    marks = posted("/v1/embeddings", {"input": "a" + "\u0301\u0316" * 100_000})
    vectors = posted("/vectors", {"words": model.words[:2048]})
    troubles = {
        "nothing": lambda api, stop: None,
        "texts of 200,000 marks": lambda api, stop: _repeat(api, stop, marks),
        "300 clients that never read": lambda api, stop: _hold(api, stop, _with_key(vectors), 300),
        "260 stalled bodies": lambda api, stop: _hold(api, stop, posted("/healthz", "x" * 1000)[:-9], 260),
    }
    for name, trouble in troubles.items():
        with firth_server(bench, model, *FLAGS, workers=1) as api:
            _beside(bench, api, model, name, trouble)
    with _on_s3(model) as (api, s3):
        _beside(bench, api, model, "retries of an unloaded version on a hung S3", partial(_hang_and_retry, s3))


def _requests(bench, model, count):
    requests = small_requests(model, count)
    if bench.options.no_scans:
        return [each for each in requests if not any(mark in str(each) for mark in ("exact=true", "'method': 'mul'"))]
    return requests


def _beside(bench, api, model, name, trouble):
    worker = psutil.Process(api.process.pid)
    start = peak = private_megabytes(worker)
    stop = Event()
    with ThreadPoolExecutor(2) as pool:
        troubling = pool.submit(trouble, api, stop)
        requests = _requests(bench, model, 20_000)
        load = pool.submit(wrk, bench, api, requests, SECONDS, connections=4, count_unknown=True)
        while not load.done():
            peak = max(peak, private_megabytes(worker))
            time.sleep(0.02)
        stop.set()
    troubling.result()
    show(f"beside {name}", load.result(), f"{peak - start:+.0f} MB")


def _with_key(request):
    return request.replace(b"\r\n", b"\r\n" + KEY, 1)


def _repeat(api, stop, request):
    while not stop.is_set():
        with stalled(api, _with_key(request)) as connection:
            assert connection.recv(12) == b"HTTP/1.1 200"


def _hold(api, stop, request, clients):
    with ExitStack() as stack:
        for _ in range(clients):
            stack.enter_context(stalled(api, request))
            time.sleep(0.03)  # slowly enough that the queue takes each
        stop.wait()


def _hang_and_retry(s3, api, stop):
    stop.wait(1)  # so that it hangs under load
    psutil.Process(s3.pid).suspend()
    while not stop.is_set():
        with suppress(httpx2.TimeoutException):
            api.get("/vector?word=a&model=wiki300@1", headers={"Authorization": "Bearer benchmark"}, timeout=0.03)


@contextmanager
def _on_s3(model):
    with s3_process() as s3:
        os.environ.update(s3.env, AWS_ACCESS_KEY_ID="dummy", AWS_SECRET_ACCESS_KEY="dummy")
        httpx2.put(f"{s3.url}/bucket", trust_env=False).raise_for_status()
        store = firth.Store("s3://bucket/models")
        store.publish(model.name, firth.Model(["a"], [[1]]))
        store.publish(model.name, model.replace(training_state=None), promote=True)
        with serving("--store", store, *FLAGS) as api:
            yield api, s3


CASES = [crowd, faults]
