"""From files to word ids: speed for each kind of file, and memory where most tokens occur only once."""

import gzip
import json
from functools import partial

import numpy as np

import trainer
from benchmarks.bench import FIRTH, THREADS, clock, show, timed
from firth.io.archives import zstd
from trainer.corpus.token_ids import encode
from trainer.corpus.totals import Keep
from trainer.runtime.workspace import workspace

CYRILLIC = {ord("a") + at: 0x430 + at for at in range(26)} | {ord("A") + at: 0x410 + at for at in range(26)}
LOG_LINES = 10_000_000
LINES_AT_ONCE = 100_000


def reading(bench):
    """Megabytes of text a second, read, tokenized and encoded, on one thread and on two."""
    plain = bench.part(1)
    text = partial(plain.read_text, "utf-8")
    cyrillic = bench.file("part1-cyrillic.txt", lambda: [text().translate(CYRILLIC)])
    articles = bench.file("part1.jsonl", lambda: _records(text().split("\n")))
    sentences = bench.file("part1-sentences.jsonl", lambda: _records(text().replace("\n", " ").split(". ")))
    inputs = {
        "plain text": plain,
        ".txt.zst": _packed(bench, plain, ".zst", zstd),
        ".txt.gz": _packed(bench, plain, ".gz", gzip),
        ".jsonl, an article a record": articles,
        ".jsonl.zst": _packed(bench, articles, ".zst", zstd),
        ".jsonl, a sentence a record": sentences,
        "plain text in Cyrillic letters": cyrillic,
    }
    for name, path in inputs.items():
        megabytes = (cyrillic if path == cyrillic else plain).stat().st_size / 1e6
        rates = [megabytes / clock(partial(_read, path, threads), len(bench.seeds)) for threads in (1, THREADS)]
        show(name, *(f"{rate:4.0f} MB/s" for rate in rates))


def _records(texts):
    return (json.dumps({"text": text}) + "\n" for text in texts)


def _packed(bench, path, suffix, compression):
    return bench.file(path.name + suffix, lambda: [compression.compress(path.read_bytes())])


def _read(path, threads):
    with workspace(threads, None) as work:
        encoded = encode(trainer.Corpus(path), work, Keep(min_count=5))
        encoded.with_words(work, encoded.frequent(5))


def distinct_ids(bench):
    """Whole commands, for one epoch, on 10 million log lines that each have six words and two ids of their own."""
    logs = bench.file("logs.txt", _log_lines)
    for flags in ([], ["--phrases"]):
        run, model = bench.train("word2vec", logs, "--epochs", 1, *flags)
        show(" ".join(["train", *flags]), f"{run.seconds:5.1f} s {run.megabytes:5.0f} MB {len(model):,} words")
    run = timed(FIRTH, "update", "run", logs, "--epochs", 1, "--threads", THREADS)
    show("update", f"{run.seconds:5.1f} s {run.megabytes:5.0f} MB")


def _log_lines():
    random = np.random.default_rng(0)
    messages = [" ".join(f"word{rank}" for rank in random.zipf(1.2, 5) % 20_000) for _ in range(200_000)]
    for first in range(0, LOG_LINES, LINES_AT_ONCE):
        numbers = np.arange(first, first + LINES_AT_ONCE, dtype=np.uint64)
        ids = numbers * np.uint64(0x9E3779B97F4A7C15)  # an odd factor leaves them distinct
        chosen = random.integers(len(messages), size=LINES_AT_ONCE)
        lines = zip(chosen.tolist(), ids.tolist(), strict=True)
        yield "".join(f"req_{number:x} {messages[at]} trace={number:016x}\n" for at, number in lines)


CASES = [reading, distinct_ids]
