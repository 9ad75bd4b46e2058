"""Every feature through every interface that has it, on small and large inputs that nothing was tuned to."""

import os
import re
import shutil
import sys
from itertools import pairwise

import numpy as np

import trainer
from benchmarks.bench import FIRTH, THREADS, clock, clustered, each, keyed_vectors, timed, versus
from benchmarks.serving import firth_server, gensim_server, singles, wrk
from benchmarks.training import gensim_like
from tests.support import serving


def _baskets():
    random = np.random.default_rng(0)
    for aisle in random.integers(400, size=200_000):
        yield " ".join(f"sku{aisle}x{item % 50}" for item in random.zipf(1.3, random.integers(2, 9))) + "\n"


def _training(bench):
    tiny, medium = (bench.recut(f"third-{n}.txt", bench.part(3), 1000, n) for n in (50_000, 500_000))
    shapes = {
        "50,000 tokens": (tiny,),
        "500,000 tokens in lines of 3": (bench.recut("threes.txt", bench.part(3), 3, 500_000), "--epochs", 5),
        "200,000 baskets": (bench.file("baskets.txt", _baskets), "--tokenizer", "whitespace", "--epochs", 5),
        **{f"500,000 tokens, {n} dimensions": (medium, "--dimensions", n, "--epochs", 5) for n in (25, 1000)},
        **{f"500,000 tokens, window {n}": (medium, "--window", n, "--epochs", 5) for n in (2, 15)},
    }
    for name, (corpus, *flags) in shapes.items():
        for architecture in ("skip-gram", "cbow"):
            run, model = bench.train("word2vec", corpus, *flags, "--architecture", architecture)
            versus(f"firth train, {architecture}, {name}", run.seconds, gensim_like(bench, corpus, model)[0])
        versus(f"firth train, GloVe, {name}", bench.train("glove", corpus, *flags)[0].seconds)
        flags, peer = flags[:-2], None  # LSA has no epochs
        run, model = bench.train("lsa", corpus, *flags, *["--context", "window"] * ("--window" in flags))
        if "--window" not in flags:
            command = (
                "-m",
                "benchmarks.peers",
                "lsa",
                bench.tokenized(corpus),
                bench.work / "peer.bin",
                model.dimensions,
            )
            peer = timed(sys.executable, *command).seconds
        versus(f"firth train, LSA, {name}", run.seconds, peer)

    from gensim.models import Word2Vec

    texts = [line.split() for line in tiny.read_text("utf-8").splitlines()]
    ours = clock(lambda: trainer.train(trainer.Corpus.from_texts(texts), trainer.Word2Vec(epochs=5, sample=1e-3)))
    versus("Python train, 50,000 tokens", ours, clock(lambda: Word2Vec(texts, sg=1, workers=THREADS)))
    for corpus in (tiny, medium):
        versus(
            f"firth train --phrases --subwords, {corpus.name}",
            bench.train("word2vec", corpus, "--phrases", "--subwords")[0].seconds,
        )
        for flags in ((), ("--new-words-only",)):
            versus(
                f"firth update {' '.join(flags)}, {corpus.name}", timed(FIRTH, "update", "run", tiny, *flags).seconds
            )


def _python(model, words, text, count):
    peer, (a, b, c) = keyed_vectors(model), words[:3]
    for name, ours, theirs in [
        *[
            (f"neighbors, k = {k}", lambda w, k=k: model.neighbors(w, k), lambda w, k=k: peer.most_similar(w, topn=k))
            for k in (1, 10, 1000)
        ],
        ("neighbors, exact", lambda w: model.neighbors(w, exact=True), peer.most_similar),
        (
            "neighbors, top half",
            lambda w: model.neighbors(w, top=len(model) // 2),
            lambda w: peer.most_similar(w, restrict_vocab=len(model) // 2),
        ),
        ("analogy", lambda w: model.analogy(a, b, w), lambda w: peer.most_similar([b, w], [a])),
        (
            "analogy, mul",
            lambda w: model.analogy(a, b, w, method="mul"),
            lambda w: peer.most_similar_cosmul([b, w], [a]),
        ),
        ("similarity", lambda w: model.similarity(a, w), lambda w: peer.similarity(a, w)),
        ("vector", model.vector, peer.get_vector),
        ("odd one out", lambda w: model.odd_one_out([a, b, c, w]), lambda w: peer.doesnt_match([a, b, c, w])),
        (
            "embed one text",
            lambda _: model.embed([text]),
            lambda _: peer.get_mean_vector(re.findall(r"\w+", text.lower())),
        ),
    ]:
        versus(f"Python {name}", each(ours, words[:count]), each(theirs, words[:count]))
    versus(
        "Python neighbors, each of 256",
        clock(lambda: model.neighbors_of(words)) / 256,
        each(peer.most_similar, words[:count]),
    )


def _commands(bench, model, words):
    named, exported = ("--model", model.name), bench.work / "exported.bin"
    questions = bench.file(
        f"{model.name}-questions.txt", lambda: (" ".join(words[at : at + 4]) + "\n" for at in range(99))
    )
    keyed_vectors(model).save(saved := str(bench.work / "peer.kv"), sep_limit=0)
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
        ours = timed(FIRTH, *command).seconds
        versus(f"firth {' '.join(command[:2])}", ours, peer and timed(sys.executable, "-c", script + peer).seconds)
    exported.unlink()


def _http(bench, model, words, text):
    """Seconds a request, with 16 connections."""
    with gensim_server(bench, model) as api:
        peers = {k: 1 / wrk(bench, api, singles(words, f"&k={k}"), 4).rate for k in (1, 1000)}
    with firth_server(bench, model, "--cache-size", 0) as api:
        for k, peer in peers.items():
            versus(f"GET /neighbors, k = {k}", 1 / wrk(bench, api, singles(words, f"&k={k}"), 2).rate, peer)
        for request in [
            f"/similarity?a={words[0]}&b={words[1]}",
            f"/vector?word={words[0]}",
            f"/vector?word={words[0]}x&guess=true",
            "/vocabulary?prefix=w1",
            ("/analogy", dict(zip("abc", words, strict=False))),
            ("/neighbors", {"texts": [text]}),
            ("/similarity", {"pairs": list(pairwise(words))}),
            ("/vectors", {"words": words}),
            ("/odd-one-out", {"words": words[:5]}),
            ("/projection", {"words": words[:20]}),
            ("/v1/embeddings", {"input": text}),
        ]:
            name = f"GET {request}" if isinstance(request, str) else f"POST {request[0]}"
            versus(name, 1 / wrk(bench, api, [request], 1).rate)


def _cold_starts(bench):
    versus("firth --help", clock(lambda: timed(FIRTH, "--help"), 5))
    versus("firth neighbors sweden", clock(lambda: timed(FIRTH, "neighbors", "sweden", "--model", "starter"), 5))

    def start():
        with serving("--store", bench.work / "empty", "--starter"):
            pass

    versus("firth serve, until it answers", clock(start))
    tiny, cache = bench.recut("third-50000.txt", bench.part(3), 1000, 50_000), bench.work / "numba"
    for method in ("word2vec", "glove", "lsa"):
        shutil.rmtree(cache, ignore_errors=True)
        command, env = (FIRTH, "train", method, tiny, "--name", "cold"), os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        first, second = (timed(*command, env=env).seconds for _ in range(2))
        versus(f"compiling for {method}", first - second)


def breadth_training(bench):
    """Cold starts, and training on odd shapes."""
    _cold_starts(bench)
    _training(bench)


def breadth_queries(bench):
    """Queries on 1,000 and 2 million words."""
    for model, count in ((bench.model("small", lambda: clustered(1000, 100)), 256), (bench.large(), 3)):
        print(f"\n{model}")
        words = model.words.take(np.random.default_rng(2).choice(len(model), 256, replace=False).tolist())
        text = " ".join(words[:20])
        _python(model, words, text, count)
        _commands(bench, model, words)
        _http(bench, model, words, text)


def breadth(bench):
    """Both of the above."""
    breadth_training(bench)
    breadth_queries(bench)


CASES = [breadth_training, breadth_queries, breadth]
