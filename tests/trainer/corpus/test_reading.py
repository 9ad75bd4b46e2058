import bz2
import gzip
import json
import lzma
import textwrap
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from firth import FirthError
from firth.io import archives
from firth.text.tokenizer import Tokenizer
from tests.support import planted, read, write
from trainer import Corpus
from trainer.corpus import shards

DOCUMENTS = [["the", "cat", "sat"], ["a", "dog", "ran"]]
TEXT = "The cat sat.\nA dog, ran\n"
PROSE = (
    "It was late in the evening when the ferry, low in the water, came round the point. Nobody on the quay "
    "had expected it so soon, and the harbour master was still at his supper. A boy was sent to fetch him; "
    "he came out wiping his hands, and stood for a long while looking at the lights across the firth."
)


def read_file(name, content, **options):
    return read(write(Path(name), content), **options)


tricky = st.text(st.sampled_from("aB1 \n\t.,'_:^-sΣςİ<\u0338\u0301\u00a0\u200b\u200c\u00adé’猫ب\x00\x1f"), max_size=60)
options = st.sampled_from([{}, {"keep_case": True}, {"tokenizer": "whitespace"}, {"token_pattern": r"[a-z]+\W?"}])


@given(tricky | st.text(st.characters(codec="utf-8")), options)
def test_encoding_equals_tokenizing_each_line(text, options):
    corpus = Corpus.from_texts([f"{text}\nanchor"], document="line", **options)
    assert read(corpus) == [tokens for line in f"{text}\nanchor".split("\n") if (tokens := corpus.tokenizer(line))]


@given(st.text("ab é猫\u3000\n\r", max_size=80), st.sampled_from(["line", "paragraph", "file"]), st.integers(1, 9))
def test_shards_and_blocks_can_end_anywhere(monkeypatch, text, document, size):
    path = write(Path("c.txt"), f"\ufeff{text} z")
    whole = read(path, document=document, threads=1)
    with monkeypatch.context() as patch:
        patch.setattr(shards, "SMALLEST_SHARD", 1)
        patch.setattr(shards, "LARGEST_SHARD", size + 3)
        patch.setattr("trainer.corpus.prose.CHUNK", size)
        assert read(path, document=document) == whole


def test_more_distinct_words_than_one_table_holds():
    words = [f"word{i}" for i in range(800_000)] + ["x_same_ending", "y_same_ending"]
    assert read_file("c.txt", " ".join(words), threads=1) == [words]


@pytest.mark.parametrize(
    "content", [TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r"), "\ufeff" + TEXT, "\n \n" + TEXT.strip()]
)
def test_line_ends_and_byte_order_marks(content):
    assert read_file("c.txt", content) == DOCUMENTS
    assert read(["c.txt", "c.txt"], tokenizer="whitespace") == [line.split() for line in TEXT.splitlines()] * 2


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma), (".zst", archives.zstd)])
def test_compressed_files(suffix, module):
    assert read_file(f"c.txt{suffix}", module.compress(TEXT.encode())) == DOCUMENTS
    assert read_file(f"c.csv{suffix}", module.compress(b"id,text\n1,a b\n"), field="text") == [["a", "b"]]
    with pytest.raises(FirthError, match="cut short"):
        read_file(f"cut{suffix}", module.compress(TEXT.encode())[:-9])


def test_folders_and_archives_skip_hidden_and_binary_files_aloud(caplog):
    content = {"b/2.txt": "A dog, ran", "a.txt": "The cat sat.", ".git/config": "x y", "c.png": b"\x89PNG\0\0"}
    content |= {"d.html": "<p>x y</p>", "e.dat": bytes(range(256))}
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name, data in content.items():
            archive.write(write(Path("folder", name), data), name)
    for source in ("folder", "all.zip"):
        caplog.clear()
        assert read(source) == DOCUMENTS
        assert all(name in caplog.text for name in (".git", "c.png", "d.html", "e.dat"))
    with pytest.raises(FirthError, match=r"c\.png is binary"):
        read("folder/c.png")


def test_another_encoding_is_named_never_guessed(monkeypatch):
    monkeypatch.setattr(shards, "SMALLEST_SHARD", 1)
    with pytest.raises(FirthError, match=r"c\.txt, line 501: not valid UTF-8.*--encoding"):
        read_file("c.txt", b"a b\n" * 500 + b"caf\xe9\n")
    assert read("c.txt", encoding="latin-1")[-1] == ["café"]
    assert read_file("c.txt", TEXT.encode("utf-16"), encoding="utf-16") == DOCUMENTS
    with pytest.raises(FirthError, match="--encoding"):
        read("c.txt")


def test_hard_wrapped_prose_is_read_by_paragraph():
    book = "\n\n".join([textwrap.fill(PROSE, 70)] * 6)
    assert read_file("book.txt", book) == [Tokenizer()(PROSE)] * 6
    assert len(read("book.txt", document="line")) == len(book.split("\n")) - 5
    assert len(read("book.txt", document="file")) == 1
    words = PROSE.split() * 20
    for lines in (planted(lines=99), [" ".join(words[i : i + 11]) for i in range(0, 990, 11)], PROSE.split(". ") * 9):
        assert len(read_file("lines.txt", "\n".join(lines))) == len(lines)


def test_unspaced_scripts_get_a_warning(caplog):
    read_file("spaced.txt", "猫 吃 鱼\n" * 9)
    assert not caplog.text
    read_file("zh.txt", "标题\n" + "今天天气很好，我们一起去公园散步，然后回家吃饭。\n" * 9)
    assert "zh.txt, line 2" in caplog.text
    assert "Segment it" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'id,text\n1,The cat sat.\n2,"A dog,\nran"\n'),
        ("c.CSV", '\ufeffExport of 2 May\n\nID; Text ;\r\n1;The cat sat.;\r\n;;\r\n2; "A dog, ran";\r\n'),
        ("c.csv", "sep=|\ntext|id\nThe cat sat.|1\n\n|2\nA dog, ran|3"),
        ("c.csv", "text\nThe cat sat.\nA dog, ran\n"),
        ("c.tsv", 'id\ttext\n1\t"The" cat sat.\n2\t"A dog, ran\n'),
        ("c.tsv", '"id"\t"text"\n"1"\t"The cat\nsat."\n"2"\t"A dog, ran"\n'),
        ("c.tsv", "id\ttext\n" + "0\t\n" * 300 + '1\t"The" cat sat.\n2\t"A dog, ran\n'),
        ("c.jsonl", '{"text": "The cat sat.", "price": NaN}\n{"text": "A dog, ran"}'),
        ("export.txt", "id\ttext\n1\tThe cat sat.\n2\tA dog, ran\n"),
        ("c.jsonl", '{"id": 1, "text": "The cat\\nsat."}\n \n{"id": 2}\n{"text": null}\n{"Text": "A dog, ran"}'),
        ("export", '{"text": "The cat sat."}\r\n{"text": "A dog, ran"}\r\n'),
    ],
)
def test_structured_files_as_people_save_them(name, content):
    assert read_file(name, content, field="text") == DOCUMENTS


def test_columns_by_number_and_prose_with_tabs():
    assert read_file("c.csv", "x,The cat sat.,\ny,A dog ran,en\n", field="2") == DOCUMENTS
    assert read_file("c.csv", "0\nThe cat sat.\nA dog ran\n") == DOCUMENTS
    assert read_file("c.csv", "id,2023\n1,The cat sat.\n2,A dog ran\n", field="2023") == DOCUMENTS
    assert read_file("book.txt", "\tThe cat sat.\n" + "\tA dog, ran\n" * 3)[:2] == DOCUMENTS


def test_parquet_and_several_fields():
    table = {"title": ["The cat sat.", None], "body": ["A dog, ran", ""], "items": [[1, 2], [30]]}
    pyarrow.parquet.write_table(pyarrow.table(table), "c.parquet")
    assert read("c.parquet", field=["title", "body"]) == DOCUMENTS
    assert read("c.parquet", field="items") == [["1", "2"], ["30"]]
    assert read_file("c.tsv", "x\tThe cat sat.\ny\tA dog, ran\n", field="2") == DOCUMENTS


@pytest.mark.parametrize(
    ("name", "content", "field", "message"),
    [
        ("c.csv", "id,text\n1,a b\n", [], "structured.*--field: id, text"),
        ("c.txt", "id,text\n1,a b\n2,c d\n", [], "structured.*--field"),
        ("c.txt", "pos\ta b\nneg\tc d\npos\te f\n", [], "structured.*--field"),
        ("c.txt", '{"id": 1, "text": "a b"}\n', [], "structured.*--field: id, text"),
        ("c.jsonl", '{"title": "a b"}\n{"title": "c", "body": "d e"}\n', [], "structured.*--field: title, body"),
        ("c.txt", '<?xml version="1.0"?><a>b c</a>', [], "is markup"),
        ("c.csv", "id,text\n1,a b\n", "body", "no field 'body'. It has: id, text"),
        ("c.jsonl", '{"text": "a b"}\n', "body", "no field 'body'. It has: text"),
        ("c.csv", "id,text\n1,a b\n2,c, d\n", "text", "line 3: 3 cells under 2 columns"),
        ("c.csv", 'id,text\n1,"a b\n2,c d\n', "text", "line 2: unexpected end of data"),
        ("c.json", '{\n"text": "a b"\n}', "text", "line 1: not JSON"),
        ("c.jsonl", '{"text": {"a": 1}}\n', "text", "line 1: expected text or a list"),
        ("c.txt", "a b\n", "text", "plain text"),
        ("c.txt", "a" * (3 << 20), [], "without a space"),
        ("c.zst", archives.zstd.compress(b"a " * (1 << 19)) * 100_000, [], "expands to over"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_read_rightly_is_refused(name, content, field, message):
    with pytest.raises(FirthError, match=message):
        read_file(name, content, field=field)


def test_baskets_keep_exact_tokens():
    baskets = [["SKU-1", "Red Apple"], ["sku-1", "SKU-1", "7"]]
    rows = "".join(f"{order},{item}\n" for order, basket in enumerate(baskets) for item in basket)
    assert read_file("c.csv", f"order,item\n{rows}", group_by="order", field="item") == baskets
    assert read_file("c.jsonl", "\n".join(json.dumps({"items": basket}) for basket in baskets)) == baskets
    assert (
        read_file("lists.csv", "id,items\n" + "".join(f'1,"{basket}"\n' for basket in baskets), field="items")
        == baskets
    )
    assert read(Corpus.from_texts(map(tuple, baskets))) == baskets
    model = trainer.train(Corpus("c.csv", group_by="order"), trainer.Word2Vec(min_count=1))
    assert (model.tokenizer.kind, model.words[0], "red apple" in model) == ("whitespace", "SKU-1", False)
    with pytest.raises(FirthError, match=r"No document holds two words.*--group-by"):
        trainer.train(Corpus("c.csv", field="order"), trainer.Word2Vec(min_count=1))


@pytest.mark.parametrize("content", ["", "\n \n", "?! …", None])
def test_an_empty_corpus_is_named(content):
    Path("empty").mkdir() if content is None else write(Path("empty"), content)
    with pytest.raises(FirthError, match="empty holds no tokens"):
        trainer.train("empty")


def test_a_generator_a_list_and_a_file_give_the_same_model():
    settings = trainer.Word2Vec(dimensions=8, epochs=3, threads=1)
    corpora = [Corpus.from_texts(["a", "b"] for _ in range(100)), Corpus.from_texts(["a b"] * 100)]
    models = [trainer.train(corpus, settings) for corpus in (*corpora, write(Path("c.txt"), "a b\n" * 100))]
    assert len({(tuple(model.words), tuple(model.counts), model.vectors.tobytes()) for model in models}) == 1
