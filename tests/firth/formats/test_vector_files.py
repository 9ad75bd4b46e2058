import bz2
import csv
import gzip
import json
import lzma
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import firth
from firth.errors import BadFile, InvalidInput
from firth.io.archives import zstd
from tests.packing import tar
from tests.support import random_model, small, write

ROWS = {"a": [1, 0], "b": [0, 1]}


def load(content, name="v.txt", **options):
    model = firth.read_vectors(write(Path(name), content), **options)
    return dict(zip(model.words, model.vectors.tolist(), strict=True))


def record(word, *values):
    return word + b" " + struct.pack(f"<{len(values)}f", *values)


@pytest.mark.parametrize(
    "content",
    [
        "2 2\na 1 0\nb 0 1\n",
        "a 1 0\nb 0 1",
        "2 2\na 1 0 \nb 0 1 \n\n",
        "2 2\r\na 1 0\r\nb 0 1\r\n",
        "2 2\ra 1 0\rb 0 1\r",
        "\ufeff2 2\na 1 0\nb 0 1\n",
        "\n2\t2\na\t1\t0\n  \n b  +1e-99   1.\n",
        "a 1.0E0 .0\nb 00 1\n",
        b"2 2\n" + record(b"a", 1, 0) + record(b"b", 0, 1),
        b"2 2\n" + record(b"a", 1, 0) + b"\n" + record(b"b", 0, 1) + b"\n",
    ],
)
def test_every_ordinary_form_gives_the_same(content):
    assert load(content) == ROWS


@pytest.mark.parametrize("word", [".\u00a0.\u00a0.", "7", "nan", "Apple", "new york", ". . .", "a\u2028b", '"', "#"])
def test_words_are_kept_exactly(word):
    assert load(f"2 2\n{word} 1 0\nb 0 1\n") == load(f"b 0 1\n{word} 1 0\n") == {word: [1, 0], "b": [0, 1]}
    assert firth.read_vectors("v.txt").neighbors(word) == [("b", 0)]


@pytest.mark.parametrize(
    "content",
    [
        '"","V1","V2"\n"a",0.25,-1.5\n"b",1.25,0.5\n',
        '"V1" "V2"\n"a" 0.25 -1.5\n"b" 1.25 0.5\n',
        ",0,1\na,0.25,-1.5\nb,1.25,0.5\n",
        "\t0\t1\na\t0.25\t-1.5\nb\t1.25\t0.5\n",
        "a,0.25,-1.5\nb,1.25,0.5\n",
        "a,0.25,-1.5\nb,1.25,0.5\nTotal,1.5,-1\n",
        "a\t0.25\t−1.5\nb\t1.25\t0.5\n",
        'word,embedding\n a ,"[0.25,-1.5]"\n  \nb,"[1.25,0.5]"\n',
        "a, 0.25, -1.5\nb, 1.25, 0.5\n",
        "a,0.25 -1.5\nb,1.25 0.5\n",
        "a\t0.25,-1.5\nb\t1.25,0.5\n",
        "a\t0,25\t-1,5\nb\t1,25\t0,5\n",
        "My vectors\n\nWort;x;y\na;0,25;-1,5\nb;1,25;0,5\n",
        "0\ta\t0.25\t-1.5\n1\tb\t1.25\t0.5\n",
        "d2|d1|count|token|note\n-1.5|0.25|9|a|seen\n0.5|1.25|7|b|seen\n",
        "token,vector\na,[ 0.25 -1.5 ]\nb,[1.25 0.5 ]\n",
        '{"word": "a", "vector": [0.25, -1.5]}\n{"word": "b", "vector": [1.25, 0.5]}\n',
    ],
)
def test_tables_of_vectors(content):
    assert load(content) == {"a": [0.25, -1.5], "b": [1.25, 0.5]}
    assert load(content, limit=1) == {"a": [0.25, -1.5]}


def test_numbers_that_count_up_are_a_header_only_above_enough_fractions():
    assert list(load("word\t0\t1\t2\na\t0.5\t1.5\t2.5\n")) == ["a"]
    assert list(load("north 0 1\na 0.5 0.5\nb 0.5 1.5\n")) == ["north", "a", "b"]


def test_tables_with_ids_for_words():
    expected = {"101": [0.25, -1.5], "7": [1.25, 0.5]}
    assert load("101,0.25,-1.5\n7,1.25,0.5\n") == load(",id,x,y\n0,101,0.25,-1.5\n1,7,1.25,0.5\n") == expected
    assert load("101\t0.25\t-1.5\n7\t1.25\t0.5\n") == expected
    pyarrow.parquet.write_table(pyarrow.table({"v": list(expected.values()), "id": [101, 7]}), "v.parquet")
    assert load(Path("v.parquet").read_bytes(), "v.parquet") == expected


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ("3 2\na 1 0\n  5 5\nb 0 1\n", "line 3"),
        (" 0.5 5\na 1 0\nb 0 1\n", "line 1"),
        ("a,1,0\n ,5,5\nb,0,1\n", "line 2"),
        (b"3 2\n" + record(b"a", 1, 0) + record(b" ", 5, 5) + record(b"b", 0, 1), "record 2"),
        (b"3 2\n" + record(b"a", 1, 0) + record(b"", 5, 5) + record(b"b", 0, 1), "record 2"),
    ],
)
def test_a_blank_word_is_left_out_aloud(content, place, caplog):
    assert load(content) == ROWS
    assert f"v.txt, {place}: leaving out a blank word" in caplog.text


def test_the_projector_pair():
    for name in ("v.tsv", "v.tsv.gz"):
        paths = firth.write_vectors(small(**ROWS), name)
        with zipfile.ZipFile("v.zip", "w") as archive:
            for path in paths:
                archive.write(path)
        assert firth.read_vectors(name).words == firth.read_vectors("v.zip").words == ["a", "b"]
    write(Path("my_metadata.tsv"), "rank\tword\n1\ta\n2\tb\n")
    assert load("1.0\t0.0\n0.0\t1.0\n", "my_tensor.tsv") == ROWS
    for rows, message in [(1, "more words than the 1 rows"), (3, "line 3: my_metadata.tsv has no word")]:
        with pytest.raises(BadFile, match=message):
            load("1.0\t0.0\n" * rows, "my_tensor.tsv")


def test_a_number_can_be_the_first_word():
    assert load("7 1 0\ncat 0 1\n") == {"7": [1, 0], "cat": [0, 1]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2\na 1 0\nb 0 1\n", "line 3: the header declares 3 rows, but 2 were found.*--limit"),
        ("1 2\na 1 0\nb 0 1\n", "line 3: the header declares 1 rows, but 2 were found.*--limit"),
        ("1000000000 300\na 1 0\n", "line 1: .*1,000,000,000 rows.*--limit"),
        ("1 1000000000\na 1 0\n", "line 1: .*dimensions"),
        (b"2 2\n" + record(b"a", 1, 0) + record(b"b", 0, 1)[:-3], "record 2: the file ends inside a vector.*byte 14"),
        (b"2 2\nab\xe4\xb8 1 0\nc 0 1\n", "line 2: not valid UTF-8.*--encoding.*--encoding-errors"),
        (b"1 2\n" + record(b"ab\xe4\xb8", 1, 0), "record 1: not valid UTF-8.*--encoding.*--encoding-errors"),
        *[(f"2 2\na 1 0\nb {bad} 1\n", "line 3: a value of 'b' is not finite") for bad in ("nan", "-inf", "1e60")],
        (b"1 2\n" + record(b"a", np.nan, 0), "record 1: a value of 'a' is not finite"),
        *[
            (f"a 1 0\nb {bad} 1\n", "line 2: .* is not a number")
            for bad in ("true", "null", "1,5", "1_0", "[1]", '"1"')
        ],
        ("a 1 0\nb 1,0\n", "line 2: expected a word and 2 values, but found 1"),
        ("a 1 0\nb 0 1 5\n", "line 2: expected a word and 2 values, but found more"),
        ("some words\nof prose\n", "line 1: expected a header"),
        ("a 1 x 0\nb 0 1 0\nc 1 1 0\n", "line 1: .* 'x' is not a number"),
        ("a 1 0 x\nb 0 1 0\n", "line 1: .* 'x' is not a number"),
        ("a 1 0\nb 0 1 0\nc 1 1 0\n", "line 1: expected a word and 3 values, but found 2"),
        ("a,1,x,0\nb,0,1,0\nc,1,1,0\n", "line 1: 'x' is not a number"),
        ("a,1,0\nb,0,\nc,1,1\n", "line 2: '' is not a number"),
        ("a,1,0\nb,0,1,5\nc,1,1\n", "line 2: 4 cells under 3 columns"),
        ('w,v\na,"[1,0]"\nb,[1]\n', "line 3: expected 2 values, but found 1"),
        ("a,90,0.5,0.1\nb,70,0.2,0.3\nc,50,0.1,0.9\n", "whole numbers in column 2"),
        ("a 0.5,0.1,0.2\nb 0.2,0.3,0.1\n", "another separator"),
        ("0.5,0.1,0.2\n0.2,0.3,0.1\n", "no column of words"),
        ("0.5\t0.1\n0.2\t0.3\n", r"no words.*v\.metadata\.txt"),
        ("the,123\nof,99\n", "has no vectors"),
        ("the 123\nof 99\n", "line 1: a word and a count"),
        ("", "holds no vectors"),
        ("a" * 1001 + " 1 0\n", "longer than the limit"),
        (gzip.compress(b"a 1 0\n" * 9, mtime=0)[:-12], "cut short"),
        (pickle.dumps({"a": 1}), "a Python pickle.*save_word2vec_format"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_fault_is_named_with_its_place(content, message):
    with pytest.raises(BadFile, match=f"^v.txt.*{message}"):
        load(content)


@pytest.mark.parametrize("start", [b"", b"2 2\n", b"2 2\n" + record(b"a", 1, 0)], ids=["no header", "text", "binary"])
def test_an_endless_word_is_refused(start):
    with pytest.raises(BadFile, match="longer than the limit"):
        load(start + b"a" * (20 << 20))


def test_an_archive_that_expands_without_end_is_refused():
    with pytest.raises(BadFile, match="expands to over"):
        load(zstd.compress(b" " * (1 << 20) + b"\n") * 100_000, "v.zst")


def test_a_fasttext_model_is_named(gensim):
    model = gensim.models.FastText([["a", "b"]] * 9, vector_size=4, bucket=10)
    gensim.models.fasttext.save_facebook_model(model, "model.bin")
    with pytest.raises(BadFile, match=r"a fastText model\. Import its \.vec"):
        firth.read_vectors("model.bin")


def test_the_options_that_messages_name():
    assert load("3 2\na 1 0\nb 0 1\nbroken", limit=2) == load("1 2\na 1 0\nb 0 1\n", limit=2) == ROWS
    assert list(load(b"ab\xe4\xb8 1 0\n", encoding_errors="replace")) == ["ab\ufffd"]
    assert list(load(b"1 2\ncaf\xe9 1 0\n", encoding="latin-1")) == ["café"]
    assert load("2 2\na 1 0\nb 0 1\n".encode("utf-16"), encoding="utf-16") == ROWS


def test_a_repeated_word_keeps_its_first_vector(caplog):
    assert load("3 2\na 1 0\na 0 1\nb 1 1\n") == {"a": [1, 0], "b": [1, 1]}
    assert "v.txt: 'a' is on lines 2 and 3" in caplog.text
    firth.write_vectors(firth.read_vectors("v.txt"), "out.txt")
    assert Path("out.txt").read_text().startswith("2 2\n")


def test_archives():
    text = b"a 1 0\nb 0 1\n"
    for module in (gzip, bz2, lzma, zstd):
        assert load(module.compress(text), "v.vec.packed") == ROWS
    for member in (text, b"2 2\n" + record(b"a", 1, 0) + record(b"b", 0, 1)):
        assert load(gzip.compress(tar({"vectors": member})), "v.tar.gz") == ROWS
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("one.txt", text)
        archive.writestr("README", "Version 2.0\nVectors of 2 words, made in 2020\n")
        archive.writestr("__MACOSX/._one.txt", b"\0")
    assert firth.read_vectors("v.zip").words == ["a", "b"]
    with zipfile.ZipFile("v.zip", "a") as archive:
        archive.writestr("two.txt", text)
    with pytest.raises(BadFile, match=r"holds README, one\.txt, two\.txt"):
        firth.read_vectors("v.zip")


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.glove", "v.vec.gz"])
def test_gensim_and_firth_read_each_other(gensim, name):
    model, binary, bare = random_model(6000, 50), name == "v.bin", name == "v.glove"
    firth.write_vectors(model, name)
    peer = gensim.models.KeyedVectors.load_word2vec_format(name, binary=binary, no_header=bare)
    peer.save_word2vec_format(f"peer-{name}", binary=binary, write_header=not bare)
    back = firth.read_vectors(f"peer-{name}")
    assert model.words == peer.index_to_key == list(back.words)
    assert model.vectors.tobytes() == peer.vectors.tobytes() == back.vectors.tobytes()


awkward = st.text(
    st.sampled_from(" \t\r1.e-,\"'\u00a0\u2028\ufeff\x00é猫") | st.characters(codec="utf-8"), min_size=1, max_size=6
)


@settings(max_examples=300)
@given(
    st.lists(awkward.filter(lambda word: "\n" not in word), min_size=1, max_size=4, unique=True),
    st.sampled_from(["text", "binary", "glove", "csv", "projector"]),
    st.data(),
)
def test_a_round_trip_is_exact_or_refused(words, format, data):
    values = st.floats(-(2.0**120), 2.0**120, width=32)
    model = firth.Model(
        words, data.draw(arrays(np.float32, (len(words), data.draw(st.integers(1, 3))), elements=values))
    )
    try:
        firth.write_vectors(model, "v", format, overwrite=True, verbatim=True)
    except InvalidInput as error:
        assert any(repr(word) in str(error) for word in words)
    else:
        back = firth.read_vectors("v")
        assert (back.words, back.vectors.tobytes()) == (words, model.vectors.tobytes())


def test_csv_and_projector():
    model = firth.Model(['say "a,b"', "tab\there", " "], [[0.5, 1], [2, 3], [4, 5]])
    firth.write_vectors(model, "v.csv")
    header, *rows = csv.reader(Path("v.csv").read_text().splitlines())
    assert header == ["word", "embedding"]
    assert ([row[0] for row in rows], [json.loads(row[1]) for row in rows]) == (model.words, model.vectors.tolist())
    model = model.replace(words=['say "a,b"', "new york", "-5"])
    vectors, labels = firth.write_vectors(model, "v.tsv")
    assert np.loadtxt(vectors, delimiter="\t").tolist() == model.vectors.tolist()
    assert labels.read_text().splitlines() == model.words


def test_an_export_never_replaces_a_file_or_leaves_part_of_one(tmp_path, monkeypatch):
    write(Path("v.txt"), "mine")
    with pytest.raises(InvalidInput, match=r"already exists.*--force"):
        firth.write_vectors(small(**ROWS), "v.txt")
    with pytest.raises(InvalidInput, match="binary format cannot hold the word 'new york'"):
        firth.write_vectors(small(**{"new york": [1]}), "v.bin")
    monkeypatch.setattr("firth.formats.write._numbers", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        firth.write_vectors(small(**ROWS), "v.txt", overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "columns",
    [
        {"word": ["5", "7"], "x": [0.5, 0.0], "y": [1.5, 2.5], "__index_level_0__": [3, 17]},
        {"x": [0.5, 0.0], "y": [1.5, 2.5], "__index_level_0__": [5, 7]},
        {
            "word": ["5", "7"],
            "vector": [
                {"type": 1, "size": None, "indices": None, "values": [0.5, 1.5]},
                {"type": 0, "size": 2, "indices": [1], "values": [2.5]},
            ],
        },
    ],
)
def test_parquet_as_pandas_and_spark_write_it(columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), "v.parquet")
    assert load(Path("v.parquet").read_bytes(), "v.parquet") == {"5": [0.5, 1.5], "7": [0, 2.5]}
