"""Queries about words through every interface, beside gensim, on small and large models that nothing was tuned to."""

import re
import sys
from functools import partial
from itertools import pairwise

import numpy as np

import firth
from benchmarks.bench import FIRTH, clustered, drawn, in_turn, keyed_vectors, median_seconds, versus
from benchmarks.serving import firth_server, gensim_server, singles, wrk
from firth.arrays import spans

SCANNED = 1_500_000_000
"""A row of Python searches has about as many queries as scan this many numbers, from 15 to 2,000."""


def _searches(model, peer, a, b):
    half = len(model) // 2
    return {
        **{
            f"neighbors, k = {k}": (partial(model.neighbors, k=k), partial(peer.most_similar, topn=k))
            for k in (1, 10, 1000)
        },
        "neighbors, exact": (partial(model.neighbors, exact=True), peer.most_similar),
        "neighbors, top half": (partial(model.neighbors, top=half), partial(peer.most_similar, restrict_vocab=half)),
        "analogy": (lambda c: model.analogy(a, b, c), lambda c: peer.most_similar([b, c], [a])),
        "analogy, mul": (
            lambda c: model.analogy(a, b, c, method="mul"),
            lambda c: peer.most_similar_cosmul([b, c], [a]),
        ),
    }


def _python(model, peer, draw):
    """Single words are drawn evenly, and afresh for each call. So a large model has hardly ever seen one before."""
    a, b, c = draw(3)
    count = min(max(SCANNED // model.vectors.size, 15), 2000)
    for name, calls in _searches(model, peer, a, b).items():
        versus(f"Python {name}", *in_turn(calls, draw(count)))
    for name, calls in {
        "similarity": (partial(model.similarity, a), partial(peer.similarity, a)),
        "vector": (model.vector, peer.get_vector),
        "odd one out": (lambda d: model.odd_one_out([a, b, c, d]), lambda d: peer.doesnt_match([a, b, c, d])),
    }.items():
        versus(f"Python {name}", *in_turn(calls, draw(5000)))
    embedding = (lambda text: model.embed([text]), lambda text: peer.get_mean_vector(re.findall(r"\w+", text.lower())))
    versus("Python embed, one text", *in_turn(embedding, _texts(draw, 1000)))
    [batch] = in_turn([model.neighbors_of], [draw(256) for _ in range(5)])
    versus("Python neighbors, each of 256", batch / 256, *in_turn([peer.most_similar], draw(count)))


def _texts(draw, count):
    words = draw(20 * count, as_in_text=True)
    return [" ".join(words[span]) for span in spans(len(words), 20)]


def _commands(bench, model, saved, words):
    named = ("--model", model.name)
    exported = bench.work / "exported.bin"
    questions = bench.file(
        f"{model.name}-questions.txt", lambda: (" ".join(words[at : at + 4]) + "\n" for at in range(99))
    )
    script = f"from gensim.models import KeyedVectors as K; v = K.load({saved!r}, mmap='r'); "
    for command, peer in [
        (("neighbors", words[0], *named), f"v.most_similar({words[0]!r})"),
        (("analogy", *words[:3], *named), f"v.most_similar({words[1:3]}, {words[:1]})"),
        (("similarity", *words[:2], *named), f"v.similarity(*{words[:2]})"),
        (("evaluate", model.name, "--analogy", questions), None),
        (("export", model.name, exported, "--force"), f"v.save_word2vec_format({str(exported)!r}, binary=True)"),
        (("neighbors", "--all", "--top", 1000, *named), None),
        (("diff", model.name, model.name), None),
        (("verify", model.name), None),
    ]:
        runs = 1 if command[0] in ("export", "diff") else 3
        ours = median_seconds(runs, FIRTH, *command)
        exported.unlink(missing_ok=True)
        theirs = peer and median_seconds(runs, sys.executable, "-c", script + peer)
        exported.unlink(missing_ok=True)
        versus(f"firth {' '.join(command[:2])}", ours, theirs)


def _http(bench, model, saved, draw):
    """Seconds a request, with 16 connections and no cache."""
    with gensim_server(bench, saved) as api:
        peers = {k: 1 / wrk(bench, api, singles(draw(10_000), f"&k={k}"), 3).rate for k in (1, 1000)}
    with firth_server(bench, model, "--cache-size", 0) as api:
        for k, peer in peers.items():
            versus(f"GET /neighbors, k = {k}", 1 / wrk(bench, api, singles(draw(20_000), f"&k={k}"), 2).rate, peer)
        for name, make in {
            "GET /similarity": lambda: "/similarity?a={}&b={}".format(*draw(2)),
            "GET /vector": lambda: "/vector?word={}".format(*draw(1)),
            "GET /vector, guessed": lambda: "/vector?word={}x&guess=true".format(*draw(1)),
            "GET /vocabulary": lambda: "/vocabulary?prefix={:.3}".format(*draw(1)),
            "POST /analogy": lambda: ("/analogy", dict(zip("abc", draw(3), strict=True))),
            "POST /neighbors, a text": lambda: ("/neighbors", {"texts": _texts(draw, 1)}),
            "POST /similarity, 255 pairs": lambda: ("/similarity", {"pairs": list(pairwise(draw(256)))}),
            "POST /vectors, 256 words": lambda: ("/vectors", {"words": draw(256)}),
            "POST /odd-one-out": lambda: ("/odd-one-out", {"words": draw(5)}),
            "POST /projection": lambda: ("/projection", {"words": draw(20)}),
            "POST /v1/embeddings": lambda: ("/v1/embeddings", {"input": _texts(draw, 1)}),
        }.items():
            versus(name, 1 / wrk(bench, api, [make() for _ in range(2000)], 1).rate)


def breadth_queries(bench):
    """Queries on 1,000 and 2 million words; and from Python, on 31,500 and 200,000 in float16."""
    small = bench.model("small", lambda: clustered(1000, 100))
    halved = bench.model("halved", lambda: clustered(200_000, 300), dtype="float16")
    for model in (small, firth.load("starter"), halved, bench.large()):
        print(f"\n{model}")
        draw = partial(drawn, model, random=np.random.default_rng(2))
        peer = keyed_vectors(model)
        _python(model, peer, draw)
        if model.vectors.dtype == np.float32:
            saved = bench.saved(peer)
            _commands(bench, model, saved, draw(256))
            _http(bench, model, saved, draw)


CASES = [breadth_queries]
