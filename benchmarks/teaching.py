"""Models with a teacher. Word scores are analogies, WordSim-353, MEN, SimLex-999 and Rare Words."""

import json
import re
import string
import subprocess
from collections import Counter
from functools import partial

import numpy as np

import trainer
from benchmarks.bench import THREADS, clock, in_turn, show, versus
from trainer.corpus.documents import texts_by_id
from trainer.refining.teacher.loading import load_teacher

TEACHER = "Xenova/all-MiniLM-L6-v2"
TAUGHT = ("--teacher", TEACHER)
COLLECTIONS = ("cranfield", "med", "npl")
PEER_SHARE = 8
"""sentence-transformers encodes one passage in this many, and its time is multiplied back."""
ENCODING = """
import json, sys, time, torch
from sentence_transformers import SentenceTransformer
torch.set_num_threads(int(sys.argv[1]))
model, texts = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), json.load(sys.stdin)
model.encode(texts[:8])
start = time.perf_counter()
model.encode(texts)
print(time.perf_counter() - start)
"""


def small(bench):
    return bench.file("small.txt", lambda: [bench.part(1).read_bytes()[:6_000_000].decode(errors="ignore")])


def teacher_small(bench):
    """The first 6 MB of part 1: untaught, taught, and taught by words only."""
    bench.over_seeds("no teacher", "word2vec", small(bench))
    bench.over_seeds("taught", "word2vec", small(bench), *TAUGHT)
    bench.over_seeds("--teacher-tokens 0", "word2vec", small(bench), *TAUGHT, "--teacher-tokens", 0)


def teacher_stored(bench):
    """The same text, with a model of parts 2 and 3 as its teacher."""
    bench.model("others", lambda: trainer.train(bench.parts[1:]))
    bench.over_seeds("taught by a stored model", "word2vec", small(bench), "--teacher", "others")


def teacher_large(bench):
    """Part 1, taught."""
    bench.over_seeds("taught", "word2vec", bench.part(1), *TAUGHT)


def search_score(bench, collection, model):
    folder = bench.data / "search" / collection
    files = (folder / "queries.jsonl", folder / "qrels.tsv")
    [score] = trainer.evaluate(model, search=files, documents=folder / "corpus.jsonl.zst")
    return score


def _over_collections(bench, name, method, *flags):
    medians = []
    for collection in COLLECTIONS:
        corpus = (bench.data / "search" / collection / "corpus.jsonl.zst", "--field", "text")
        models = (bench.train(method, *corpus, *flags, "--seed", seed)[1] for seed in bench.seeds)
        medians.append(float(np.median([search_score(bench, collection, model).score for model in models])))
    show(name, *medians, float(np.mean(medians)))


def teacher_search(bench):
    """nDCG@10 of `embed` on Cranfield, MED and NPL, and the mean, for taught models."""
    _over_collections(bench, "taught", "word2vec", *TAUGHT)


def pooling(bench):
    """The same for each method and pooling, untaught."""
    for method in ("word2vec", "glove", "lsa"):
        for kind in ("sif", "idf"):
            _over_collections(bench, f"{method} --pooling {kind}", method, "--pooling", kind)


def _men(bench):
    return [line.split("\t") for line in (bench.data / "similarity/men.tsv").read_text().lower().splitlines()]


def _renamed(bench, name, rename, pairs):
    """The small text and these rated pairs, with every word passed through `rename`."""
    text = bench.tokenized(small(bench)).read_text("utf-8")
    corpus = bench.file(f"{name}.txt", lambda: [re.sub(r"\S+", lambda word: rename(word[0]), text)])
    return corpus, bench.file(f"{name}.tsv", lambda: (f"{rename(a)}\t{rename(b)}\t{score}\n" for a, b, score in pairs))


def _with_and_without(bench, corpus, measure):
    """Medians for the untaught and the taught model. Word pairs are those that both cover."""
    rows = []
    for seed in bench.seeds:
        settings = trainer.Word2Vec(seed=seed, threads=THREADS)
        rows.append(measure([trainer.train(corpus, settings, teacher=teacher) for teacher in (None, TEACHER)]))
    for name, row in zip(("no teacher", "taught"), np.median(rows, axis=0).tolist(), strict=True):
        show(name, *row)


def _similarities(models, pairs):
    return [[trainer.evaluate(models, similarity=file)[at].score for file in pairs] for at in range(len(models))]


def teacher_codes(bench):
    """100 of MEN's words become codes: MEN on their pairs, and the share of their ten neighbours that are codes."""
    random = np.random.default_rng(0)
    counts = Counter(bench.tokenized(small(bench)).read_text("utf-8").split())
    usual = sorted({word for pair in _men(bench) for word in pair[:2] if counts[word] >= 20})
    letters = list(string.ascii_lowercase)
    codes = {
        word: "".join(random.choice(letters, 3)) + str(random.integers(10, 100))
        for word in random.choice(usual, 100, replace=False).tolist()
    }
    with_codes = [pair for pair in _men(bench) if codes.keys() & pair[:2]]
    corpus, pairs = _renamed(bench, "codes", lambda word: codes.get(word, word), with_codes)

    def share_of_codes(model):
        found = model.neighbors_of(list(codes.values()))
        return np.mean([word in codes.values() for near in found for word, _ in near])

    def measure(models):
        return np.column_stack([_similarities(models, [pairs]), list(map(share_of_codes, models))])

    _with_and_without(bench, corpus, measure)


def teacher_foreign(bench):
    """MEN, where each letter of the small text stands for another. Then any --foreign text, on its own pairs."""
    shuffled = np.random.default_rng(0).permutation(list(string.ascii_lowercase))
    cipher = str.maketrans(string.ascii_lowercase, "".join(shuffled))
    scrambled = _renamed(bench, "scrambled", lambda word: word.translate(cipher), _men(bench))
    for corpus, *pairs in [scrambled, *bench.options.foreign]:
        show(corpus.name)
        _with_and_without(bench, corpus, partial(_similarities, pairs=pairs))


def teacher_speed(bench):
    """Whole commands on the small text, one run each; and `embed` against the teacher."""
    words = small(bench).read_text("utf-8").split()
    passages = [" ".join(words[at : at + 128]) for at in range(0, len(words), 128)]

    def seconds(*flags):
        return bench.train("word2vec", small(bench), *flags)[0].seconds

    words_only = seconds(*TAUGHT, "--teacher-tokens", 0)
    versus("--teacher-tokens 0; untaught", words_only, seconds())
    versus("  untaught, with as many words and dimensions", words_only, seconds("--min-count", 2, "--dimensions", 256))
    versus("taught; sentence-transformers only encoding", seconds(*TAUGHT), _peer_seconds(bench, passages))

    model = bench.store.load("run")
    encode = load_teacher(TEACHER, THREADS).encode
    some = passages[::30]
    queries = list(texts_by_id(trainer.Corpus(bench.data / "search/npl/queries.jsonl")).values())
    versus(f"embed, {len(some)} new passages", clock(lambda: model.embed(some), 1), clock(lambda: encode(some), 1))
    versus("embed, one new query", *in_turn([model.embed, encode], [[query] for query in queries]))


def _peer_seconds(bench, passages):
    if not bench.options.sentence_transformers:
        return None
    command = [bench.options.sentence_transformers, "-c", ENCODING, str(THREADS)]
    printed = subprocess.check_output(command, input=json.dumps(passages[::PEER_SHARE]), text=True)
    return PEER_SHARE * float(printed)


CASES = [
    teacher_small,
    teacher_stored,
    teacher_large,
    teacher_search,
    teacher_codes,
    teacher_foreign,
    teacher_speed,
    pooling,
]
