"""Queries from Python."""

import re

import numpy as np
from scipy.stats import spearmanr

import firth
import trainer
from benchmarks.bench import THREADS, clock, drawn, in_turn, keyed_vectors, show, versus

EFFORTS = [round(16 * 1.12**step) for step in range(36)]
"""The values of hnswlib's `ef` that are tried."""


def recall(search, inputs):
    found, exact = search(inputs, exact=False), search(inputs, exact=True)
    return float(np.mean([len({*a} & {*b}) / len(b) for a, b in zip(found, exact, strict=True)]))


def _graph(bench, model):
    """hnswlib's index of the model. It is kept, since building it takes a while."""
    import hnswlib

    graph = hnswlib.Index("cosine", model.dimensions)
    path = bench.work / f"{model.name}.hnsw"
    if path.exists():
        graph.load_index(str(path))
    else:
        graph.init_index(len(model), M=32, ef_construction=200)
        versus("  hnswlib's build", clock(lambda: graph.add_items(model.vectors, num_threads=THREADS), 1))
        graph.save_index(str(path))
    return graph


def _beside_hnswlib(model, graph, peer, words):
    """hnswlib gets the least `ef` that reaches a recall@10 of .99 on these very words; then the least for Firth's."""
    names = list(model.words)

    def search(word):
        [rows], [distances] = graph.knn_query(peer[word], 11, num_threads=1)
        return [(names[row], 1 - distance) for row, distance in zip(rows.tolist(), distances.tolist(), strict=True)]

    truth = [dict(found).keys() for found in model.neighbors_of(words, exact=True)]

    def recall_of(call):
        return float(
            np.mean([len(dict(call(word)).keys() & true) / 10 for word, true in zip(words, truth, strict=True)])
        )

    ours = recall_of(model.neighbors)
    reached = 0
    efforts = iter(EFFORTS)
    for wanted in sorted([0.99, ours]):
        while reached < wanted and (ef := next(efforts, None)):
            graph.set_ef(ef)
            reached = recall_of(search)
        versus(
            f"  recall {ours:.4f}; hnswlib {reached:.4f} with ef {graph.ef}",
            *in_turn([model.replace().neighbors, search], words),
        )


def neighbors(bench):
    """One query at a time among 120,000 words × 300, beside hnswlib and gensim's exact search; and among 2 million."""
    whole = bench.wiki300()
    model = bench.model("wiki120k", lambda: firth.Model(whole.words[:120_000], whole.vectors[:120_000]))
    random = np.random.default_rng(1)
    graph = _graph(bench, model)
    peer = keyed_vectors(model)
    for name, among in {"any word": len(model), "the 30,000 most frequent": 30_000}.items():
        show(name)
        _beside_hnswlib(model, graph, peer, model.words.take(random.choice(among, 2000, replace=False).tolist()))
    versus(
        "gensim",
        *in_turn([model.neighbors], drawn(model, 2000, random)),
        *in_turn([peer.most_similar], drawn(model, 100, random)),
    )
    questions = [line.lower().split()[:3] for line in bench.analogies.read_text().splitlines()[::10] if line[0] != ":"]
    show("recall@10, analogies", recall(model.analogies, [q for q in questions if all(w in model for w in q)]))
    show("recall@10, 2 million words", recall(bench.large().neighbors_of, drawn(bench.large(), 1000, random)))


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
        versus("a guessed word", *in_turn([lambda word, m=guessing: m.resolve([word], guess=True)], unknown))
        cosines = [cosine or 0 for cosine in guessing.similarities([pair[:2] for pair in pairs], guess=True)]
        score = float(spearmanr(cosines, [pair[2] for pair in pairs]).statistic)
        show(f"Rare Words, all pairs (no guess is 0), {guessing.dimensions} dimensions", score)


CASES = [neighbors, evaluation]
