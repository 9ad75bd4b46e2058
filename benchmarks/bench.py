"""Inputs, clocks and reports that the cases share."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import psutil

import firth
import trainer
from firth.io.files import File
from firth.text.tokenizer import Tokenizer
from tests.support import BIN

THREADS = 2
FIRTH = BIN / "firth"


@dataclass
class Run:
    seconds: float
    megabytes: float
    """Peak private memory: what is resident, less what is mapped from files."""


def private_megabytes(process):
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 1e6


def timed(*command, **options):
    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), **{"stdout": log, "stderr": log} | options)
        peak = pool.submit(_peak_megabytes, child)
        status = child.wait()
        seconds = time.perf_counter() - start
        log.seek(0)
        if status:
            raise subprocess.SubprocessError(f"{command} failed: {log.read().decode()}")
        return Run(seconds, peak.result())


def median_seconds(runs, *command):
    return statistics.median(timed(*command).seconds for _ in range(runs))


def _peak_megabytes(child):
    """Sampled seldom, since each look interrupts one of the child's threads."""
    peak = 0
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(child.pid)
        while child.returncode is None:
            peak = max(peak, private_megabytes(process))
            time.sleep(0.05)
    return peak


def clock(call, repeats=3):
    """The median seconds of a call."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def in_turn(calls, inputs, rounds=5):
    """Each call's seconds for one input, as the median of some rounds. The calls take turns, and get no input twice."""
    size = len(inputs) // rounds
    shares = [inputs[at : at + size] for at in range(0, size * rounds, size)]
    seconds = [[clock(partial(_over, call, share), 1) / size for call in calls] for share in shares]
    return np.median(seconds, axis=0).tolist()


def _over(call, inputs):
    for item in inputs:
        call(item)


def drawn(model, count, random, as_in_text=False):
    """Words of the model, each as likely as any other; or else by Zipf's law."""
    shares = random.random(count)
    rows = len(model) ** shares - 1 if as_in_text else len(model) * shares
    return model.words.take(rows.astype(int).tolist())


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def show(name, *values):
    print(f"{name:58}", *(f"{value:.3f}" if isinstance(value, float) else value for value in values), flush=True)


def versus(name, ours, theirs=None):
    show(name, f"{duration(ours):>10}", *([f" peer {duration(theirs):>10}  {theirs / ours:5.2f}x"] if theirs else []))


def keyed_vectors(model):
    from gensim.models import KeyedVectors

    peer = KeyedVectors(model.dimensions)
    peer.add_vectors(list(model.words), np.array(model.vectors, np.float32))
    peer.fill_norms()
    return peer


def clustered(size, dimensions):
    """Made-up vectors in 2,000 clusters, whose spread falls with the dimension as trained vectors' does."""
    random, vectors = np.random.default_rng(0), np.empty((size, dimensions), np.float32)
    scale = np.linalg.qr(random.normal(size=(dimensions,) * 2))[0] * np.arange(1, dimensions + 1)[:, None] ** -0.3
    centres = random.normal(size=(2000, dimensions))
    for start in range(0, size, 20_000):
        block = vectors[start : start + 20_000]
        block[:] = (centres[random.integers(2000, size=len(block))] + random.normal(size=block.shape)) @ scale
    return firth.Model([f"w{i}" for i in range(size)], vectors)


class Bench:
    def __init__(self, options):
        self.options, self.data, self.work = options, options.data.absolute(), options.work.absolute()
        self.work.mkdir(parents=True, exist_ok=True)
        self.store = firth.Store(self.work / "store")
        self.seeds = range(1, options.seeds + 1)
        self.analogies = self.data / "analogy/questions-words.txt"
        os.environ["FIRTH_STORE"] = str(self.store)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # a checkout then has bytecode, as the installed peers do

    def file(self, name, chunks):
        """A derived input, made on first use from `chunks()`."""
        if not (path := self.work / name).exists():
            with path.with_suffix(".draft").open("wb") as file:
                file.writelines(chunk if isinstance(chunk, bytes) else chunk.encode() for chunk in chunks())
            path.with_suffix(".draft").rename(path)
        return path

    def part(self, number):
        return self.file(f"part{number}.txt", File.at(self.data / f"wikipedia/part{number}.txt.zst").chunks)

    @property
    def parts(self):
        return [self.part(number) for number in (1, 2, 3)]

    def tokenized(self, path):
        """What the peers read: Firth's own tokens, with spaces between them."""
        lines, tokenize = (lambda: path.read_text("utf-8").split("\n")), Tokenizer()
        return self.file(f"{path.stem}.tok", lambda: (" ".join(tokenize(line)) + "\n" for line in lines()))

    def recut(self, name, path, length, tokens=None):
        """A text's tokens, or its first ones, in lines of one length."""

        def lines():
            words = self.tokenized(path).read_text("utf-8").split()[:tokens]
            return (" ".join(words[at : at + length]) + "\n" for at in range(0, len(words), length))

        return self.file(name, lines)

    def model(self, name, make, dtype=None):
        if not self.store.live(name):
            self.store.publish(name, make(), dtype=dtype)
        return self.store.load(name)

    def wiki300(self):
        return self.model("wiki300", lambda: trainer.train(self.parts, trainer.Word2Vec(dimensions=300)))

    def large(self):
        return self.model("large", lambda: clustered(2_000_000, 300))

    @property
    def release_env(self):
        """The environment in which the `firth` command is that of the earlier release."""
        return os.environ | {"PYTHONPATH": str(self.options.release.absolute())}

    def saved(self, peer):
        """The path of gensim's vectors, in a file that it can map."""
        path = str(self.work / "peer.kv")
        peer.save(path, sep_limit=0)
        return path

    def train(self, method, *arguments):
        """The whole command, from raw text to a published index. Returns the run and the model."""
        shutil.rmtree(self.work / "store/run", ignore_errors=True)
        run = timed(FIRTH, "train", method, "--name", "run", "--threads", THREADS, *arguments)
        return run, self.store.load("run")

    def quality(self, model):
        pairs = [self.data / f"similarity/{name}.tsv" for name in ("wordsim353", "men", "simlex999", "rare-words")]
        scores = trainer.evaluate(model, analogy=self.analogies, similarity=pairs, top=30_000)
        return [score.score or 0.0 for score in scores]

    def over_seeds(self, name, method, *arguments):
        """Show medians, and return the median seconds."""
        rows = []
        for seed in self.seeds:
            run, model = self.train(method, *arguments, "--seed", seed)
            rows.append([run.seconds, run.megabytes, *self.quality(model)])
        seconds, megabytes, *quality = np.median(rows, axis=0).tolist()
        show(name, f"{seconds:7.1f} s {megabytes:5.0f} MB", *quality)
        return seconds
