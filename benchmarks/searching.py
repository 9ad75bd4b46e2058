"""Collections: how well they rank, and how fast they are built and searched, beside bm25s, model2vec and hnswlib."""

import json
import shutil
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice
from urllib.parse import urlencode

import numpy as np

import trainer
from benchmarks.bench import FIRTH, THREADS, clock, duration, in_turn, private_megabytes, show, timed, versus
from benchmarks.serving import firth_server, wrk
from benchmarks.teaching import COLLECTIONS, TAUGHT
from firth.search.fields import Fields
from trainer.corpus.documents import texts_by_id
from trainer.evaluation.files import Form
from trainer.evaluation.judgements import judgements
from trainer.evaluation.retrieval import Questions

PASSAGES = 500_000
WORDS = 96
FILTERS = {"none": None, "50%": "lot<5000", "1%": "lot<100", "0.01%": "lot<1"}
SECONDS = 3
FETCHED = 30
"""How many results each peer gives to the fusion."""


def quality(bench, name, model):
    """nDCG@10 of the hybrid, vector and lexical modes."""
    folder = bench.data / "search" / name
    collection = trainer.index(folder / "corpus.jsonl.zst", model, id="_id")
    [score] = trainer.evaluate(collection, search=(folder / "queries.jsonl", folder / "qrels.tsv"))
    return score.score, score.details["vector_ndcg_at_10"], score.details["lexical_ndcg_at_10"]


def bm25s_quality(bench, name):
    folder = bench.data / "search" / name
    documents, queries = (texts_by_id(trainer.Corpus(folder / file)) for file in ("corpus.jsonl.zst", "queries.jsonl"))
    questions = Questions.of(queries, judgements(folder / "qrels.tsv", Form.of("utf-8", None)))
    peer = Lexical()
    peer.build(list(documents.values()))
    ids = list(documents)
    return questions.measure([ids[row] for row in peer.search(text)] for text in questions.texts).ndcg_at_10


def search_quality(bench):
    """nDCG@10 on Cranfield, MED and NPL, and the mean, of each mode and of bm25s."""
    for label, *arguments in (("taught", "word2vec", *TAUGHT), ("word2vec", "word2vec"), ("lsa", "lsa")):
        scores = []
        for name in COLLECTIONS:
            _, model = bench.train(*arguments, bench.data / "search" / name / "corpus.jsonl.zst", "--field", "text")
            scores.append(quality(bench, name, model))
        for mode, row in zip(("hybrid", "vector", "lexical"), np.transpose(scores).tolist(), strict=True):
            show(f"{label}, {mode}", *row, float(np.mean(row)))
    row = [bm25s_quality(bench, name) for name in COLLECTIONS]
    show("bm25s", *row, float(np.mean(row)))


class Lexical:
    """bm25s, with English stop words and stemmer."""

    def __init__(self):
        import bm25s
        import Stemmer

        stemmer = Stemmer.Stemmer("english")
        self.tokenize = partial(bm25s.tokenize, stopwords="en", stemmer=stemmer, show_progress=False)
        self.index = bm25s.BM25()

    def build(self, texts):
        self.index.index(self.tokenize(texts), show_progress=False)

    def search(self, text):
        [tokens] = self.tokenize(text, return_ids=False)
        known = [token for token in tokens if token in self.index.vocab_dict]
        return self.index.retrieve([known], k=FETCHED, show_progress=False)[0][0].tolist() if known else []


class Dense:
    """model2vec's encoder with a model's vectors and weights, and hnswlib at its defaults."""

    def __init__(self, model):
        import hnswlib
        from model2vec import StaticModel
        from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

        tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate([*model, "[UNK]"])}, "[UNK]"))
        tokenizer.normalizer = normalizers.Lowercase()
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        weighted = model.vectors * model.pooler.shares(np.arange(len(model)), np.ones(len(model)))[:, None]
        self.encoder = StaticModel(np.pad(weighted, ((0, 1), (0, 0))), tokenizer, normalize=True)
        self.index = hnswlib.Index("ip", model.dimensions)

    def build(self, vectors):
        self.index.init_index(len(vectors))
        self.index.add_items(vectors, num_threads=THREADS)

    def search(self, text):
        return self.index.knn_query(self.encoder.encode([text]), FETCHED, num_threads=1)[0][0].tolist()


def _fused(peers, text):
    scores = Counter()
    for peer in peers:
        for rank, row in enumerate(peer.search(text)):
            scores[row] += 1 / (60 + rank)
    return scores.most_common(10)


def passages(bench, count):
    """Each passage has a `lot` from 0 to 9,999, to filter by."""

    def lines():
        articles = (line.split() for part in bench.parts for line in part.read_text("utf-8").split("\n"))
        texts = (" ".join(words[at : at + WORDS]) for words in articles for at in range(0, len(words), WORDS))
        for at, text in enumerate(islice(texts, count)):
            yield json.dumps({"id": at, "text": text, "lot": at * 7919 % 10_000}, ensure_ascii=False) + "\n"

    return bench.file(f"passages{count}.jsonl", lines)


def texts(bench):
    with passages(bench, PASSAGES).open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def embedder(bench):
    return bench.model("part1", lambda: trainer.train(bench.part(1)))


def index(bench, count):
    """The whole command, from JSON Lines to a published collection."""
    name = f"passages{count}"
    shutil.rmtree(bench.work / "store" / name, ignore_errors=True)
    flags = ("--model", embedder(bench).name, "--name", name, "--id", "id", "--keep", "lot", "--threads", THREADS)
    run = timed(FIRTH, "index", passages(bench, count), *flags)
    stored = sum(file["size"] for file in bench.store.manifest(name).files.values()) / 1e6
    show(f"firth index, {count:,} passages", duration(run.seconds), f"{run.megabytes:.0f} MB, {stored:.0f} MB stored")
    return run.seconds


def index_lexical(bench):
    peer, corpus = Lexical(), texts(bench)
    seconds = clock(lambda: peer.build(corpus), 1)
    peer.index.save(bench.work / "bm25s")
    show("  bm25s", duration(seconds))
    return seconds


def index_dense(bench):
    peer, corpus, vectors = Dense(embedder(bench)), texts(bench), []
    encoding = clock(lambda: vectors.append(peer.encoder.encode(corpus)), 1)
    building = clock(lambda: peer.build(vectors[0]), 1)
    peer.index.save_index(str(bench.work / "hnswlib"))
    show("  model2vec, hnswlib", duration(encoding), duration(building))
    return encoding + building


def search_indexing(bench):
    """Index 50,000 and 500,000 passages. The peers start from texts in memory. The cases below need what this keeps."""
    index(bench, PASSAGES // 10)
    versus(f"index {PASSAGES:,} passages", index(bench, PASSAGES), index_lexical(bench) + index_dense(bench))


def queries(bench, count):
    """Articles' titles, and runs of words from the passages."""
    random, corpus = np.random.default_rng(1), texts(bench)
    titles = [line.split("\t")[1] for line in (bench.data / "wikipedia/part2.titles.tsv").read_text().splitlines()]

    def run(size):
        words = corpus[random.integers(len(corpus))].split()
        start = random.integers(max(len(words) - size, 1))
        return " ".join(words[start : start + size])

    kinds = {f"{size} words": [run(size) for _ in range(count)] for size in (3, 8, 24)}
    return {"titles": random.choice(titles, count, replace=False).tolist(), **kinds}


def search_speed(bench):
    """One new hybrid query from Python, beside the three peers fused by rank; and among a tenth of the passages."""
    large, small = (bench.store.load(f"passages{count}") for count in (PASSAGES, PASSAGES // 10))
    plain, compiled, dense = Lexical(), Lexical(), Dense(embedder(bench))
    plain.index = plain.index.load(bench.work / "bm25s")
    compiled.index = compiled.index.load(bench.work / "bm25s")
    compiled.index.backend = "numba"
    dense.index.load_index(str(bench.work / "hnswlib"))
    searches = [large.search, partial(_fused, [plain, dense]), partial(_fused, [compiled, dense]), small.search]
    for kind, asked in queries(bench, 300).items():
        ours, theirs, with_numba, ours_small = in_turn(searches, asked)
        versus(kind, ours, theirs)
        versus("  with bm25s's Numba backend", ours, with_numba)
        versus(f"  among {len(small):,}", ours_small)


def _with_topics(collection):
    """The collection with a field that follows the vectors: a percentile along their main direction."""
    vectors = collection.table.matrix.vectors
    direction = np.linalg.svd(vectors[::50] - vectors[::50].mean(axis=0), full_matrices=False)[2][0]
    fields = Fields.of({"topic": ((vectors @ direction).argsort().argsort() * 100 // len(vectors)).tolist()})
    return collection.replace(table=replace(collection.table, fields=fields))


def _recall(collection, asked, **options):
    found, exact = (collection.search_each(asked, exact=exact, **options) for exact in (False, True))
    shares = [
        len({hit.id for hit in a} & {hit.id for hit in b}) / len(b) for a, b in zip(found, exact, strict=True) if b
    ]
    return float(np.mean(shares))


def search_recall(bench):
    """The ten results against exact scoring, under each filter."""
    collection = bench.store.load(f"passages{PASSAGES}")
    asked = [text for kind in queries(bench, 50).values() for text in kind]
    for name, where in FILTERS.items():
        show(f"filter: {name}", _recall(collection, asked, where=where))
    show("filter: 10%, by topic", _recall(_with_topics(collection), asked, where="topic<10"))
    show("vector mode", _recall(collection, asked, mode="vector"))


def search_rare_words(bench):
    """How often a word that the model lacks, and up to three passages have, puts one of those first."""
    collection = bench.store.load(f"passages{PASSAGES}")
    starts, rows = collection.postings.starts, collection.postings.rows
    rare = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(np.diff(starts), (1, 2, 3))))[:3000].tolist()
    words = {term: collection.terms[term].removeprefix("=") for term in rare}
    chosen = [term for term, word in words.items() if len(word) > 5 and word not in collection.model][:300]
    for company in ("", "who was the famous"):
        firsts = collection.search_each([f"{company} {words[term]}" for term in chosen], k=1)
        holders = (collection.table.keys.take(rows[starts[term] : starts[term + 1]]) for term in chosen)
        show(f"{company} WORD", float(np.mean([hit.id in ids for [hit], ids in zip(firsts, holders, strict=True)])))


def search_serving(bench):
    """One worker's CPU time for an uncached GET /search under each filter, and its memory."""
    collection = bench.store.load(f"passages{PASSAGES}")
    kinds = queries(bench, 1000)
    asked = [text for pair in zip(kinds["titles"], kinds["8 words"], strict=True) for text in pair]
    with firth_server(bench, collection, "--cache-size", 0, workers=1) as api:
        [worker] = api.workers
        wrk(bench, api, [f"/search?{urlencode({'q': text})}" for text in asked], 4)
        for name, where in (FILTERS | {"10%": "lot<1000", "2%": "lot<200"}).items():
            paths = [f"/search?{urlencode({'q': text} | ({'where': where} if where else {}))}" for text in asked]
            before = sum(worker.cpu_times()[:2])
            load = wrk(bench, api, paths, SECONDS)
            show(f"filter: {name}", duration((sum(worker.cpu_times()[:2]) - before) / (load.rate * SECONDS)), load)
        show("memory", f"{private_megabytes(worker):.0f} MB private, {worker.memory_info().shared / 1e6:.0f} MB mapped")


CASES = [search_quality, search_indexing, search_speed, search_recall, search_rare_words, search_serving]
