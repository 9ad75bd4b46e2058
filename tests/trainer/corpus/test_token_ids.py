import gzip
import json
import logging
import threading
import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from firth import FirthError
from firth.text.tokenizer import Tokenizer
from tests.support import documents_of, planted, read, write
from trainer import Corpus, Word2Vec
from trainer.corpus import batches, encoder, sources, stream, totals
from trainer.corpus.encoded import RARE
from trainer.corpus.feeds import map_turns
from trainer.corpus.token_ids import encode
from trainer.corpus.totals import Keep
from trainer.runtime.workspace import workspace

WORDS = ["a", "b", "B", "c_d", "é", "e,f", "g.", "h1", "i_j", "?"]
QUICK = {"dimensions": 4, "epochs": 1, "threads": 1}
document = st.lists(st.sampled_from(WORDS), max_size=8)
keeps = st.builds(
    Keep,
    min_count=st.integers(1, 4),
    max_words=st.none() | st.integers(1, 4),
    named=st.lists(st.sampled_from([*WORDS, "absent"]), max_size=3),
    rare=st.integers(0, 2),
    rare_with=st.sampled_from(["", "_"]),
)


def expected_words(counts, keep):
    others = sorted(counts.keys() - keep.named, key=lambda word: (-counts[word], word))
    frequent = [word for word in others if counts[word] >= keep.min_count]
    rare = [word for word in others if counts[word] < keep.min_count and keep.rare_with in word]
    return {*(counts.keys() & keep.named), *frequent[: keep.max_words], *rare[: keep.rare]}


@given(st.lists(document | document.map(" ".join), max_size=10), keeps, st.integers(1, 20))
def test_kept_words_have_exact_counts_however_the_work_is_cut(monkeypatch, texts, keep, size):
    monkeypatch.setattr(batches, "BATCH", size)
    monkeypatch.setattr(stream, "CHUNK", size + 9)
    monkeypatch.setattr(encoder, "MOST_STRINGS", size // 3)
    monkeypatch.setattr(totals, "_shares", lambda tallies: [slice(0, size * 50), slice(size * 50, totals.BUCKETS)])
    texts = [*texts, "z"]
    documents = list(filter(None, (Tokenizer()(text) if isinstance(text, str) else text for text in texts)))
    counts = Counter(word for words in documents for word in words)
    kept = expected_words(counts, keep)
    expected = [[word if word in kept else RARE for word in words] for words in documents]

    with workspace(2, None) as work:
        encoded = encode(Corpus.from_texts(texts), work, keep)
        assert documents_of(encoded) == expected
    assert dict(zip(encoded.words, encoded.counts, strict=True)) == Counter(w for words in expected for w in words)
    assert (encoded.summary["tokens"], encoded.summary["documents"]) == (counts.total(), len(documents))


def test_memory_does_not_follow_the_distinct_tokens(monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 1 << 14)
    monkeypatch.setattr(encoder, "MOST_STRINGS", 20_000)
    monkeypatch.setattr(totals, "SHARE_BYTES", 1 << 20)
    monkeypatch.setattr(stream, "LOCAL_BLOCK", 1 << 14)

    def peak(ids):
        texts = ("get " + " ".join(f"id{n}" for n in range(first, first + 1000)) for first in range(0, ids, 1000))
        with workspace(1, None) as work:
            corpus = Corpus.from_texts(list(texts))
            tracemalloc.start()
            encoded = encode(corpus, work, Keep(min_count=2))
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        assert dict(zip(encoded.words, encoded.counts, strict=True)) == {"get": ids // 1000, RARE: ids}
        return most

    peak(2000)  # loads the kernels
    assert peak(600_000) < 1.5 * peak(60_000)


def test_the_documents_are_recorded_and_logged(caplog):
    caplog.set_level(logging.INFO, "firth")
    model = trainer.train(write(Path("c.txt"), "a b\n\n?!\nb a b\nrare"), Word2Vec(min_count=2, **QUICK))
    assert model.manifest.corpus["documents"] == 3
    assert "Found 6 tokens in 3 documents, and kept 2 words." in caplog.text


def test_an_overlong_token_takes_no_place_among_the_most_frequent(caplog):
    texts = [["x" * 1001] * 3 + ["a", "a", "b", "c"]]
    model = trainer.train(Corpus.from_texts(texts), Word2Vec(min_count=1, max_words=2, **QUICK))
    assert list(model.words) == ["a", "b"]
    assert "Leaving out 1 tokens" in caplog.text


def test_rare_tokens_keep_words_apart_and_join_no_phrase():
    texts = [*["filler"] * 1000, *(f"user id{n} left" for n in range(30)), *["new york"] * 30, "new_york"]
    model = trainer.train(Corpus.from_texts(texts), Word2Vec(phrases=True, **QUICK))
    assert model.phrases == ((("new", "york"),),)
    assert model.counts[model.find("new_york")] == 31


def test_phrases_in_a_corpus_of_only_rare_tokens():
    with pytest.raises(FirthError, match="Lower --min-count"):
        trainer.train(Corpus.from_texts([f"a{n} b{n}" for n in range(20)]), Word2Vec(phrases=True, **QUICK))


def test_an_update_counts_known_and_pending_words_among_any_number_of_ids(monkeypatch):
    monkeypatch.setattr("trainer.updates.updating.MOST_PENDING", 2)
    parent = trainer.train(Corpus.from_texts(planted(lines=300) + ["new york"] * 30), Word2Vec(phrases=True, **QUICK))
    waiting = trainer.update(parent, Corpus.from_texts(["t0w0 t0w1"] + ["zebra"] * 4))
    ids = [f"id{n}" for n in range(50)]
    child = trainer.update(waiting, Corpus.from_texts(["t0w0 zebra new york", *ids, "id7"]))
    assert child.counts[child.find("zebra")] == 5
    assert child.counts[child.find("new_york")] == 31
    assert child.counts[child.find("t0w0")] == parent.counts[parent.find("t0w0")] + 2
    assert child.pending_counts() == {"id7": 2, "id0": 1}


def test_two_threads_share_one_compressed_file(monkeypatch):
    monkeypatch.setattr("trainer.runtime.workspace.cpu_count", lambda: 2)
    path = write(Path("c.txt.gz"), gzip.compress(b"a b c\n" * 500_000))
    both_have_one = threading.Barrier(2, timeout=30)

    def take(turns):
        remaining = iter(turns)
        first = next(remaining)
        both_have_one.wait()
        return [first, *remaining]

    corpus = Corpus(path)
    with workspace(2, None) as work:
        mine, yours = map_turns(take, sources.find(corpus, work), corpus.options, work)
    assert "".join(block for _, [block] in sorted(mine + yours)).split() == ["a", "b", "c"] * 500_000


def test_shared_files_keep_their_order_and_their_line_numbers(monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 500)
    monkeypatch.setattr("trainer.corpus.shards.SMALLEST_SHARD", 1)
    documents = [[f"n{number}", "x"] for number in range(20_000)]
    lines = "".join(json.dumps({"text": " ".join(words)}) + "\n" for words in documents).encode()
    good = write(Path("good.jsonl.gz"), gzip.compress(lines))
    assert read([good, good], field="text") == documents * 2
    bad = [write(Path(f"bad{number}.jsonl.gz"), gzip.compress(lines * 3 + b"{oops\n")) for number in (1, 2)]
    with pytest.raises(FirthError, match=r"bad1\.jsonl\.gz, line 60,001: not JSON"):
        read([good, *bad], field="text")
