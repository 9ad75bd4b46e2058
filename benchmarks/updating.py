"""Updates, placement and alignment."""

import numpy as np

import firth
import trainer
from benchmarks.bench import FIRTH, THREADS, show, timed


def updates(bench):
    """Part 1 updated with part 2 and with 100 sentences; 500 hidden words; two seeds aligned."""
    rows, sentences = [], bench.part(3).read_text("utf-8")[:100_000].split(". ")[:100]
    for seed in bench.seeds:
        alone, _ = bench.train("word2vec", bench.part(2), "--seed", seed)
        _, parent = bench.train("word2vec", bench.part(1), "--seed", seed)
        run = timed(FIRTH, "update", "run", bench.part(2), "--threads", THREADS)
        changes = []
        for child in (bench.store.load("run"), trainer.update(parent, trainer.Corpus.from_texts(sentences))):
            before, after = trainer.evaluate([parent, child], analogy=bench.analogies, top=30_000)
            changes.append(100 * (after.score - before.score))

        middle = np.flatnonzero((parent.counts >= 50) & (parent.counts <= 500))
        hidden = np.random.default_rng(seed).choice(middle, 500, replace=False)
        kept, words = np.setdiff1d(range(len(parent)), hidden), parent.words.take(hidden)
        partial = firth.Model(
            parent.words.take(kept), parent.vectors[kept], parent.counts[kept], tokenizer=parent.tokenizer
        )
        nearest = parent.neighbors_of_vectors(trainer.update(partial, bench.part(1)).vectors_of(words), 1, exact=True)
        found = np.mean([near[0].word == word for near, word in zip(nearest, words, strict=True)])

        other = trainer.align(trainer.train(bench.part(1), trainer.Word2Vec(seed=seed + 3)), parent)
        rows.append([*changes, run.seconds / alone.seconds, found, other.manifest.alignment["fit"]])
    names = (
        "points from part 2",
        "points from 100 sentences",
        "time over part 2 alone",
        "hidden words found",
        "aligned cosine",
    )
    for name, value in zip(names, np.median(rows, axis=0).tolist(), strict=True):
        show(name, value)


CASES = [updates]
