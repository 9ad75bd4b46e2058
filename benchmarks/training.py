"""Whole training commands. The scores are analogies, WordSim-353, MEN, SimLex-999 and Rare Words."""

import json
import shutil
import signal
import sys
import time

import numpy as np

import firth
import trainer
from benchmarks.bench import FIRTH, THREADS, clock, show, timed, versus
from tests.support import process, wait_for
from trainer.corpus.token_ids import encode
from trainer.runtime.workspace import workspace

GENSIM_NAMES = {"dimensions": "vector_size", "learning_rate": "alpha", "threads": "workers"}


def gensim_like(bench, corpus, model):
    """gensim at the settings that the model records. Returns its seconds and its vectors."""
    used, output = model.manifest.settings, bench.work / "peer.bin"
    names = (*GENSIM_NAMES, "window", "negative", "epochs", "sample", "min_count", "seed")
    settings = {GENSIM_NAMES.get(name, name): used[name] for name in names}
    settings["sg"] = int(used["architecture"] != "cbow")
    run = timed(
        sys.executable, "-m", "benchmarks.peers", "gensim", bench.tokenized(corpus), output, json.dumps(settings)
    )
    return run.seconds, firth.read_vectors(output)


def _word_vectors(model):
    """What `--vectors word` would have made of the same run. The peers give only these."""
    word = model.training_state().word
    return firth.Model(list(model.words), word - word.mean(axis=0))


def _train_with_release(bench, *arguments):
    """As `bench.train`, with the code of an earlier release. Returns its seconds and its model."""
    store = bench.work / "release-store"
    shutil.rmtree(store, ignore_errors=True)
    flags = ("--name", "run", "--store", store, "--threads", THREADS)
    run = timed(FIRTH, "train", *arguments, *flags, env=bench.release_env)
    return run.seconds, firth.load("run", store)


def _peer(bench, name, ours, seconds, model):
    show(f"  {name}: {seconds / ours:.1f}x", f"{seconds:7.1f} s {'':8}", *bench.quality(model))


def _medians(name, rows, ours=None):
    """Show the medians of rows of seconds and scores, and return the seconds."""
    seconds, *scores = np.median(rows, axis=0).tolist()
    show(f"  {name}: {seconds / ours:.2f}x" if ours else name, f"{seconds:7.1f} s {'':8}", *scores)
    return seconds


def _word2vec(bench, name, corpus, *flags):
    ours = bench.over_seeds(name, "word2vec", corpus, *flags)
    if not bench.options.no_peers:
        model = bench.store.load("run")
        show("  --vectors word, the last seed", f"{'':18}", *bench.quality(_word_vectors(model)))
        _peer(bench, "gensim", ours, *gensim_like(bench, corpus, model))


def _skip_gram_beside_release(bench):
    """Show Firth's two kinds of vector and the release's, trained in turn. Returns Firth's seconds."""
    warm_up = ("word2vec", bench.recut("first-500000.txt", bench.part(1), 1000, 500_000), "--epochs", 1)
    bench.train(*warm_up)
    if bench.options.release:
        _train_with_release(bench, *warm_up)

    sums, words, released = [], [], []
    for seed in bench.seeds:
        arguments = ("word2vec", bench.part(1), "--seed", seed)
        run, model = bench.train(*arguments)
        sums.append([run.seconds, *bench.quality(model)])
        words.append([run.seconds, *bench.quality(_word_vectors(model))])
        if bench.options.release:
            seconds, model = _train_with_release(bench, *arguments)
            released.append([seconds, *bench.quality(model)])
    ours = _medians("skip-gram", sums)
    if released:
        _medians("the earlier release", released, ours)
    _medians("skip-gram, --vectors word", words)
    return ours


def skip_gram(bench):
    """Part 1 beside an earlier release, and its word vectors beside gensim's and pWord2Vec's."""
    ours = _skip_gram_beside_release(bench)
    if not bench.options.no_peers:
        _peer(bench, "gensim", ours, *gensim_like(bench, bench.part(1), bench.store.load("run")))
    if program := bench.options.pword2vec:
        used, output = bench.store.manifest("run").settings, bench.work / "peer.bin"
        flags = f"-size 100 -window 5 -negative 5 -iter 5 -min-count 5 -batch-size 11 -threads {THREADS} -binary 1"
        tuned = ("-sample", used["sample"], "-alpha", used["learning_rate"], *flags.split())
        run = timed(program, "-train", bench.tokenized(bench.part(1)), "-output", output, *tuned)
        _peer(bench, "pWord2Vec", ours, run.seconds, firth.read_vectors(output))


def extras(bench):
    """Skip-gram on part 1 with subwords and with phrases."""
    for flag in ("--subwords", "--phrases"):
        bench.over_seeds(f"skip-gram {flag}", "word2vec", bench.part(1), flag)
    show("  phrases found", {word: word in bench.store.load("run") for word in ("new_york", "united_states", "of_the")})


def cbow(bench):
    """Part 2's word vectors beside gensim's. Semantic and syntactic analogies come before the usual scores."""

    def row(seconds, model):
        [analogies] = trainer.evaluate(model, analogy=bench.analogies, top=30_000)
        kinds = [analogies.details[kind] or 0.0 for kind in ("semantic", "syntactic")]
        return [seconds, *kinds, *bench.quality(model)]

    flags = ("--architecture", "cbow", "--vectors", "word")
    bench.train("word2vec", bench.part(2), *flags, "--epochs", 1)  # so that no timed run compiles
    ours, theirs = [], []
    for seed in bench.seeds:
        run, model = bench.train("word2vec", bench.part(2), *flags, "--seed", seed)
        ours.append(row(run.seconds, model))
        if not bench.options.no_peers:
            theirs.append(row(*gensim_like(bench, bench.part(2), model)))
    seconds = _medians("CBOW, --vectors word", ours)
    if theirs:
        _medians("gensim", theirs, seconds)


def small_texts(bench):
    """Part 1 in lines of five words, and its first 50,000 and 500,000 tokens, beside gensim."""
    _word2vec(bench, "five-word lines", bench.recut("five.txt", bench.part(1), 5))
    for tokens in (50_000, 500_000):
        _word2vec(bench, f"{tokens:,} tokens", bench.recut(f"first-{tokens}.txt", bench.part(1), 1000, tokens))


def glove(bench):
    """Part 1 at the defaults; and its first 3 million tokens beside Stanford's programs, at their settings."""
    bench.over_seeds("GloVe", "glove", bench.part(1))
    same = ("--window", 10, "--x-max", 10, "--epochs", 15, "--sample", 0)
    corpus = bench.recut("first-3000000.txt", bench.part(1), 1000, 3_000_000)
    ours = bench.over_seeds("GloVe, Stanford's settings", "glove", corpus, *same)
    if programs := bench.options.glove:
        script = f"""
            "$0/vocab_count" -min-count 5 < "$1" > vocab.txt
            "$0/cooccur" -memory 4 -vocab-file vocab.txt -window-size 10 < "$1" > counts.bin
            "$0/shuffle" -memory 4 < counts.bin > shuffled.bin
            "$0/glove" -input-file shuffled.bin -vocab-file vocab.txt -save-file stanford \
                -threads {THREADS} -x-max 10 -iter 15 -vector-size 100
        """
        run = timed("sh", "-ec", script, programs.absolute(), corpus, cwd=bench.work)
        _peer(bench, "Stanford GloVe", ours, run.seconds, firth.read_vectors(bench.work / "stanford.txt"))


def lsa(bench):
    """Part 1 beside scikit-learn."""
    corpus, output = bench.part(1), bench.work / "peer.bin"
    bench.over_seeds("LSA, passages", "lsa", corpus)
    ours = bench.over_seeds("LSA, whole documents, tf-idf", "lsa", corpus, "--passage", 0, "--weighting", "tf-idf")
    run = timed(sys.executable, "-m", "benchmarks.peers", "lsa", bench.tokenized(corpus), output, 100)
    _peer(bench, "TfidfVectorizer + TruncatedSVD", ours, run.seconds, firth.read_vectors(output))


def lsa_window(bench):
    """Part 1 beside scikit-learn's SVD of the same matrix."""
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    from trainer.methods import lsa as method

    corpus = bench.part(1)
    ours = bench.over_seeds("LSA, window", "lsa", corpus, "--context", "window")
    with workspace(THREADS, None) as work:
        encoded = encode(trainer.Corpus(corpus), work)
        encoded = encoded.with_words(work, encoded.frequent(5))
        stored, _ = method.window_matrix(encoded, trainer.LSA(context="window", weighting="ppmi"), work)
        shards = (shard.load() for shard in stored)
        shape = len(encoded.words)
        matrix = sparse.vstack([sparse.csr_array(cells[::-1], (len(cells.ends) - 1, shape)) for cells in shards])
    start = time.perf_counter()
    _, values, right = randomized_svd(matrix, 100, random_state=0)
    seconds = time.perf_counter() - start
    _peer(bench, "randomized_svd alone", ours, seconds, firth.Model(encoded.words, right.T * values**0.5))


def threads(bench):
    """The training stage on one thread and on two, and Ctrl-C."""

    def stage(count):
        times = []
        settings = trainer.Word2Vec(threads=count, epochs=2)
        trainer.train(bench.part(1), settings, progress=lambda p: p.stage == "Training" and times.append(time.time()))
        return times[-1] - times[0]

    show("two threads against one", float(np.median([stage(1) / stage(2) for _ in range(3)])))
    for method in ("word2vec", "glove", "lsa"):
        waits = []
        for delay in (0.5, 2, 4):
            with process(FIRTH, "train", method, *bench.parts, "--name", "stopped") as child:
                wait_for(lambda: "Reading" in child.log())
                time.sleep(delay)
                child.send_signal(signal.SIGINT)
                waits.append(clock(child.wait, 1))
        versus(f"Ctrl-C during {method}, the slowest of three", max(waits))


def many_threads(bench):
    """Quality with more threads than CPUs."""
    for count in (16, 64):
        bench.over_seeds(f"--threads {count}", "word2vec", bench.part(1), "--threads", count)


def growth(bench):
    """Time and memory as the corpus grows, and for one 1 GB line and 10 million short ones."""

    def line(name, method, *arguments):
        run, model = bench.train(method, *arguments)
        tokens = model.manifest.corpus["tokens"] / 1e6
        show(name, f"{run.seconds:6.1f} s {run.megabytes:5.0f} MB {tokens:4.0f}M tokens {tokens / run.seconds:.2f}M/s")

    text = bench.part(1).read_bytes
    line("skip-gram, part 1", "word2vec", bench.part(1))
    one_line = bench.file("line.txt", lambda: [text().replace(b"\n", b" ")] * 10)
    line("ten times, as one 1 GB line, --min-count 50", "word2vec", one_line, "--min-count", 50)
    line(
        "10 million lines of five words",
        "word2vec",
        *[bench.recut("five.txt", bench.part(1), 5)] * 3,
        "--min-count",
        15,
    )
    for method, *flags in (
        ("word2vec", "--architecture", "cbow"),
        ("glove",),
        ("lsa",),
        ("lsa", "--context", "window"),
    ):
        line(f"three parts, {' '.join([method, *flags])}", method, *bench.parts, *flags)


CASES = [skip_gram, extras, cbow, small_texts, glove, lsa, lsa_window, threads, many_threads, growth]
