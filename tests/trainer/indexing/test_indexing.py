import logging
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
import trainer
from firth.errors import InvalidInput
from firth.search.lexical import K1, leaders
from firth.text.queries import EMPHASIS
from firth.text.terms import terms_of
from firth.text.tokenizer import Tokenizer
from tests.documents import ids, jsonl, of_texts
from tests.support import write
from trainer.indexing import cutting
from trainer.indexing.inverting import B

WORDS = ["new", "york", "new_york", "city", "Café", "café", "u.s.", "printers", "printing", "x9"]
TEXTS = st.lists(st.lists(st.sampled_from([*WORDS, "Zork,", "\n", "\u2028", "—", "NEW"])).map(" ".join), max_size=6)
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 4))
MODELS = [
    firth.Model(WORDS, VECTORS),
    firth.Model(WORDS, VECTORS.astype(np.float16), tokenizer=Tokenizer("whitespace")),
    firth.Model(WORDS, VECTORS, tokenizer=Tokenizer(), phrases=[[["new", "york"]], [["zork", "city"]]]),
    firth.Model(WORDS, VECTORS, tokenizer=Tokenizer(keep_case=True)).replace(idf=np.arange(1, 11, dtype=np.float32)),
]


@given(TEXTS, st.sampled_from(MODELS))
def test_vectors_are_those_of_embed(texts, model):
    texts = [*texts, "york new", "york"]
    np.testing.assert_allclose(of_texts(texts, model).table.matrix.vectors, model.embed(texts), atol=1e-5)


def test_scores_are_bm25(monkeypatch):
    monkeypatch.setattr(cutting, "BATCH", 500)
    random = np.random.default_rng(0)
    texts = [[f"w{rank}" for rank in random.zipf(1.3, random.integers(1, 40))] for _ in range(300)]
    collection = of_texts(texts, MODELS[0])
    assert 0 < len(collection.postings.common) < 20
    mean = np.mean([len(text) for text in texts])
    weights = {word: collection.postings.weights[collection.terms.find(word)] for word in ("w2", "w3", "w9")}
    expected = {}
    for number, text in enumerate(texts, 1):
        counts, damping = Counter(text), K1 * (1 - B + B * len(text) / mean)
        if score := sum(
            EMPHASIS * weight * counts[word] / (counts[word] + damping) for word, weight in weights.items()
        ):
            expected[str(number)] = score
    found = {hit.id: hit.score for hit in collection.search("w2 w3 w9", k=1000, mode="lexical")}
    assert found == pytest.approx(expected, abs=6 * collection.postings.unit)


def test_a_word_that_is_everywhere_counts_only_by_itself():
    collection = of_texts(["the wing", *["the"] * 50], MODELS[0])
    assert [len(collection.search(text, k=100)) for text in ("the wing", "the")] == [1, 51]


def test_a_word_that_clumps_outweighs_one_that_does_not():
    collection = of_texts(["what"] * 30 + ["wing wing wing"] * 30 + ["other"] * 200, MODELS[0])
    what, wing = (collection.postings.weights[collection.terms.find(word)] for word in ("what", "wing"))
    assert wing > 2 * what


@given(st.integers(0, 5000), st.integers(1, 40), st.sampled_from([1, 3, 60_000]))
def test_leaders_are_the_first_of_a_stable_sort(size, count, most):
    totals = np.random.default_rng(size).integers(0, most + 1, size).astype(np.uint16)
    order = np.argsort(-totals.astype(int), kind="stable")
    assert leaders(totals, count).tolist() == order[totals[order] > 0][:count].tolist()


@pytest.mark.parametrize(
    ("token", "terms"),
    [
        ("tea", ["tea"]),
        ("Printers", ["print", "=printers"]),
        ("3.14159", ["3.14159"]),
        ("reset_password", ["reset", "passw", "=reset_password"]),
        ("c++", ["c", "=c++"]),
        ("किताबें", ["किताब", "=किताबें"]),
        ("--", []),
    ],
)
def test_terms(token, terms):
    assert terms_of(token) == terms


def test_a_folder_has_a_document_for_each_file(starter, caplog):
    write(Path("docs/a.md"), "<Note>Cars</Note>\n\nThe engine.\n")
    write(Path("docs/deep/b.html"), "<html><script>engine</script><body><p>A piano</p></body></html>")
    write(Path("docs/c.png"), b"\x89PNG\0\0\0")
    with caplog.at_level(logging.WARNING):
        collection = trainer.index(Path("docs").absolute(), starter)
    assert (list(collection.ids), "Skipping" in caplog.text) == (["a.md", "deep/b.html"], True)
    assert ids(collection.search("engine", mode="lexical")) == ["a.md"]
    assert list(trainer.index(trainer.Corpus("docs/a.md", document="line"), starter).ids) == ["a.md:1", "a.md:3"]


def test_ids_are_files_and_lines(starter):
    write(Path("x/a.txt"), "one\r\ntwo\r\n\r\n\r\nthree")
    write(Path("y/a.txt"), "four\n")
    write(Path("t.csv"), 'title,text\nA,"two\nlines"\nB,more\n')
    paragraphs = trainer.Corpus(["x/a.txt", "y/a.txt"], document="paragraph")
    assert list(trainer.index(paragraphs, starter).ids) == ["x/a.txt:1", "x/a.txt:5", "y/a.txt:1"]
    mixed = trainer.index(["y/a.txt", "t.csv"], starter, keep="title")
    assert list(mixed.ids) == ["a.txt:1", "t.csv:2", "t.csv:4"]
    assert [hit.fields for hit in mixed.search("four more", mode="lexical")] == [{}, {"title": "B"}]


def test_several_fields_are_one_document(starter):
    jsonl("a.jsonl", [{"n": 2**60 + 1, "head": "piano", "tags": ["red", "old"], "secret": "engine"}])
    collection = trainer.index(trainer.Corpus("a.jsonl", field=["head", "tags"]), starter, id="n")
    assert [ids(collection.search(word, mode="lexical")) for word in ("piano", "old", "engine")] == [
        [str(2**60 + 1)],
        [str(2**60 + 1)],
        [],
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,text\n1,a b\n2,c\n1,d\n", {"id": "id"}, "line 4: the id '1' is also that of a.csv, line 2"),
        ("id,text\n1,a b\n,c\n", {"id": "id"}, "line 3: the id is missing"),
        ('id,text\n1,a b\n"x\ny",c\n', {"id": "id"}, "line 3: the id 'x.*not one line"),
        ("id,text\n1,a b\n", {"keep": ["title"]}, "no field 'title'"),
        ("id,text\n1,?\n2,!\n", {"id": "id"}, "hold no words"),
    ],
)
def test_bad_documents(starter, content, options, message):
    with pytest.raises(InvalidInput, match=message):
        trainer.index(write(Path("a.csv"), content), starter, **options)


def test_plain_text_has_no_fields(starter):
    with pytest.raises(InvalidInput, match="is plain text"):
        trainer.index(write(Path("a.txt"), "Some words.\n"), starter, keep=["title"])
