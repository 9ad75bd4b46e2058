"""Cold starts, and training on shapes of corpus and settings that nothing was tuned to."""

import os
import shutil
import sys

import numpy as np

import trainer
from benchmarks.bench import FIRTH, THREADS, clock, median_seconds, timed, versus
from benchmarks.training import gensim_like
from tests.support import serving


def made_up_baskets():
    random = np.random.default_rng(0)
    for aisle in random.integers(400, size=200_000):
        yield " ".join(f"sku{aisle}x{item % 50}" for item in random.zipf(1.3, random.integers(2, 9))) + "\n"


def _training(bench):
    tiny, medium = (bench.recut(f"third-{n}.txt", bench.part(3), 1000, n) for n in (50_000, 500_000))
    shapes = {
        "50,000 tokens": (tiny,),
        "500,000 tokens in lines of 3": (bench.recut("threes.txt", bench.part(3), 3, 500_000), "--epochs", 5),
        "200,000 baskets": (bench.file("baskets.txt", made_up_baskets), "--tokenizer", "whitespace", "--epochs", 5),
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


def _cold_starts(bench):
    versus("firth --help", median_seconds(5, FIRTH, "--help"))
    versus("firth neighbors sweden", median_seconds(5, FIRTH, "neighbors", "sweden", "--model", "starter"))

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


CASES = [breadth_training]
