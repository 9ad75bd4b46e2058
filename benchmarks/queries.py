"""Queries from Python."""

import re

import numpy as np
from scipy.stats import spearmanr

import trainer
from benchmarks.bench import clock, each, keyed_vectors, show, versus


def recall(search, inputs):
    found, exact = search(inputs, exact=False), search(inputs, exact=True)
    return float(np.mean([len({*a} & {*b}) / len(b) for a, b in zip(found, exact, strict=True)]))


def _neighbors(model, count):
    words, peer = np.random.default_rng(1).choice(len(model), 1000).tolist(), keyed_vectors(model)
    words = model.words.take(words)
    versus(f"neighbors, {model!r}", each(model.neighbors, words), each(peer.most_similar, words[:count]))
    show(
        "  recall@10, random and frequent words", *(recall(model.neighbors_of, w) for w in (words, model.words[:1000]))
    )
    show("  index", model.manifest.index)


def neighbors(bench):
    """One query at a time beside gensim's most_similar, with recall."""
    _neighbors(model := bench.wiki300(), 100)
    questions = [line.lower().split()[:3] for line in bench.analogies.read_text().splitlines()[::10] if line[0] != ":"]
    show("  recall@10, analogies", recall(model.analogies, [q for q in questions if all(w in model for w in q)]))
    _neighbors(bench.large(), 10)


def evaluation(bench):
    """All analogies beside gensim, embedding beside get_mean_vector, classification, and guessing."""
    model = bench.model("wiki100", lambda: trainer.train(bench.parts))
    peer, path = keyed_vectors(model), bench.analogies
    for top in (30_000, len(model)):
        ours = clock(lambda top=top: trainer.evaluate(model, analogy=path, top=top))
        versus(
            f"19,544 analogies, top {top:,}", ours, clock(lambda top=top: peer.evaluate_word_analogies(path, top), 1)
        )

    short = [line.split("\t")[1] for line in (bench.data / "classification/sst2-train.tsv").read_text().splitlines()]
    for name, texts in {"short": short, "long": bench.part(3).read_text("utf-8").splitlines()[:300]}.items():
        theirs = clock(lambda texts=texts: [peer.get_mean_vector(re.findall(r"\w+", text.lower())) for text in texts])
        versus(
            f"embed {len(texts):,} {name} texts, first call", clock(lambda t=texts: model.replace().embed(t)), theirs
        )
        versus(f"embed {len(texts):,} {name} texts, again", clock(lambda t=texts: model.embed(t)), theirs)

    weighted = model.replace()
    weighted.embed = lambda texts, **_: model.embed(texts)
    for name in ("trec", "sst2"):
        paths = [bench.data / f"classification/{name}-{part}.tsv" for part in ("train", "test")]
        scores = trainer.evaluate([model, weighted], classification=paths)
        show(f"{name}: plain mean, weighted mean, majority", *(s.score for s in scores), scores[0].details["majority"])

    rare = bench.data / "similarity/rare-words.tsv"
    pairs = trainer.evaluation.files.rated_pairs(rare, "utf-8")
    for guessing in (model, bench.wiki300()):
        unknown = guessing.resolve(word for pair in pairs for word in pair[:2]).unknown
        versus("a guessed word", each(lambda word, m=guessing: m.resolve([word], guess=True), unknown, 1))
        cosines = [cosine or 0 for cosine in guessing.similarities([pair[:2] for pair in pairs], guess=True)]
        score = float(spearmanr(cosines, [pair[2] for pair in pairs]).statistic)
        show(f"Rare Words, all pairs (no guess is 0), {guessing.dimensions} dimensions", score)


CASES = [neighbors, evaluation]
