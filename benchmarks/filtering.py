"""Fields and `where`, on a made-up catalogue."""

import statistics
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlencode

import numpy as np

from benchmarks.bench import FIRTH, clock, clustered, duration, show, timed
from benchmarks.serving import firth_server

SIZE = 500_000
SHARES = (0.5, 0.1, 0.01, 0.0001)


def catalogue(bench, model, rows):
    """`lot` is a random rank. `aisle` is a rank along one direction, so a range of it keeps a region of the space."""

    def lines():
        random = np.random.default_rng(0)
        lots = random.permutation(SIZE)
        aisles = model.vectors[:, 0].argsort().argsort()
        yield "sku,title,price,stock,tags,lot,aisle\n"
        for row, word in enumerate(model.words[:rows]):
            tags = f"\"['t{row % 2}', 'u{row % 1000}']\""
            yield f"{word},Product {row},{row % 9973 / 100},{row % 3 > 0},{tags},{lots[row]},{aisles[row]}\n"

    return bench.file(f"catalogue-{rows}.csv", lines)


def recall(model, words, where):
    found = model.neighbors_of(words, where=where)
    exact = model.neighbors_of(words, where=where, exact=True)
    return statistics.mean(len(set(a) & set(b)) / len(b) for a, b in zip(found, exact, strict=True))


def latency(api, words, where):
    """The median seconds of a request on one connection. `where` gives each request's own conditions."""
    connection = HTTPConnection("127.0.0.1", api.base_url.port)

    def ask(path):
        connection.request("GET", path)
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200

    paths = ["/neighbors?" + urlencode({"word": word, "where": where(at)}, doseq=True) for at, word in enumerate(words)]
    return statistics.median(clock(partial(ask, path), repeats=1) for path in paths)


def filters(bench):
    """Annotating 500,000 words, and the recall and the HTTP latency of filters that no request repeats."""
    model = bench.model("catalogue", lambda: clustered(SIZE, 100))
    for rows in (SIZE // 10, SIZE):
        run = timed(FIRTH, "annotate", "catalogue", catalogue(bench, model, rows), "--id", "sku")
        show(f"annotate, {rows:,} rows of 7 fields", f"{run.seconds:.1f} s {run.megabytes:.0f} MB")
    bench.store.prune("catalogue", keep=1)
    model = bench.store.load("catalogue")
    words = model.words[:: SIZE // 200]

    with firth_server(bench, model, "--cache-size", 0, workers=1) as api:
        latency(api, words, lambda at: ["lot>=0"])
        plain = latency(api, words, lambda at: [])
        show("no filter", duration(plain))
        for field in ("lot", "aisle"):
            for share in SHARES:
                bound = share * SIZE
                seconds = latency(api, words, lambda at, field=field, bound=bound: [f"{field}<{bound + at / 1000}"])
                found = recall(model, words, {field: {"lt": bound}})
                show(f"{field}, keeping {share:.2%}", duration(seconds), f"{seconds / plain:.1f}x, recall", found)
        seconds = latency(api, words, lambda at: ["tags=t0"])
        show("one tag of a list, keeping 50%, repeated", duration(seconds), f"{seconds / plain:.1f}x")


CASES = [filters]
