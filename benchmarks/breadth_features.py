"""Search, filters and predictions through every interface, on small and large inputs that nothing was tuned to."""

import json
import shutil
from functools import partial
from itertools import islice
from urllib.parse import urlencode

import numpy as np

from benchmarks.bench import FIRTH, drawn, duration, in_turn, show, timed, versus
from benchmarks.breadth_training import made_up_baskets
from benchmarks.searching import embedder
from benchmarks.serving import firth_server, wrk

QUERIES = 3000


def _sentences(bench, count):
    def lines():
        texts = bench.part(3).read_text("utf-8").replace("\n", " ").split(". ")
        for at, text in enumerate(texts[:count]):
            yield json.dumps({"id": at, "text": text, "year": 1900 + at * 31 % 100}) + "\n"

    return bench.file(f"sentences{count}.jsonl", lines)


def _three_ways(bench, api, name, call, command, path, queries):
    """Each query is the keywords of a call, which are also the fields of a query string."""
    [python] = in_turn([lambda query: call(**query)], queries[:300])
    paths = [f"{path}?{urlencode(_as_fields(query), doseq=True)}" for query in queries[300:]]
    http = 1 / wrk(bench, api, paths, 1).rate
    show(name, *(f"{duration(seconds):>10}" for seconds in (python, timed(FIRTH, *command).seconds, http)))


def _as_fields(query):
    return {{"text": "q", "words": "word"}.get(name, name): value for name, value in query.items()}


def _publish(bench, name, *command):
    shutil.rmtree(bench.work / "store" / name, ignore_errors=True)
    versus(f"firth {command[0]}", timed(FIRTH, *command, "--name", name).seconds)


def _documents(bench, count, random):
    name = f"sentences{count}"
    _publish(
        bench, name, "index", _sentences(bench, count), "--model", embedder(bench).name, "--id", "id", "--keep", "year"
    )
    collection = bench.store.load(name)
    questions = [
        line.split("\t")[1] for line in (bench.data / "classification/trec-train.tsv").read_text().splitlines()
    ]
    with firth_server(bench, collection, "--cache-size", 0) as api:
        for label, options in {
            "search": {},
            "search, vector": {"mode": "vector"},
            "search, lexical": {"mode": "lexical"},
            "search, where keeps 10%": {"where": "year<1910"},
            "search, k = 100": {"k": 100},
        }.items():
            asked = [{"text": text, **options} for text in random.choice(questions, QUERIES, replace=False).tolist()]
            command = ("search", asked[0]["text"], "--model", name, *_flags(options))
            _three_ways(bench, api, label, collection.search, command, "/search", asked)
        asked = [{"like": id} for id in collection.ids.take(random.integers(len(collection), size=QUERIES).tolist())]
        command = ("search", "--model", name, *_flags(asked[0]))
        _three_ways(bench, api, "search, like", collection.search, command, "/search", asked)


def _flags(options):
    return [part for name, value in options.items() for part in ("-k" if name == "k" else f"--{name}", value)]


def _items(bench, count, random):
    name = f"shop{count}"
    baskets = bench.file(f"{name}.csv", lambda: (line.replace(" ", ",") for line in islice(made_up_baskets(), count)))
    _publish(bench, name, "train", "word2vec", baskets, "--baskets")
    words = bench.store.load(name).words
    prices = bench.file(
        f"{name}-prices.csv", lambda: ["sku,price\n", *(f"{w},{at * 31 % 100}\n" for at, w in enumerate(words))]
    )
    versus(f"firth annotate, {len(words):,} items", timed(FIRTH, "annotate", name, prices, "--id", "sku").seconds)
    model = bench.store.load(name)
    draw = partial(drawn, model, random=random)
    with firth_server(bench, model, "--cache-size", 0) as api:
        for label, size, options in [
            ("predict from 1", 1, {}),
            ("predict from 10", 10, {}),
            ("predict from 3, where keeps 10%", 3, {"where": "price<10"}),
        ]:
            asked = [{"words": draw(size), **options} for _ in range(QUERIES)]
            command = ("predict", *asked[0]["words"], "--model", name, *_flags(options))
            _three_ways(bench, api, label, model.predict, command, "/predict", asked)
        asked = [{"word": word, "where": "price<10"} for word in draw(QUERIES)]
        command = ("neighbors", asked[0]["word"], "--model", name, "--where", "price<10")
        _three_ways(bench, api, "neighbors, where keeps 10%", model.neighbors, command, "/neighbors", asked)


def breadth_features(bench):
    """Indexing, annotating and baskets as commands. Then each query from Python, as a command, and over HTTP."""
    random = np.random.default_rng(3)
    for count in (2000, 500_000):
        print(f"\n{count:,} sentences")
        _documents(bench, count, random)
    for count in (5000, 200_000):
        print(f"\n{count:,} baskets")
        _items(bench, count, random)


CASES = [breadth_features]
