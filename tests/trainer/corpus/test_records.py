import json
import logging
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

import trainer
from firth import FirthError, read_vectors
from tests.support import read, write
from trainer import Corpus

BASKETS = [
    ["green tea", "rye bread", "honey"],
    ["whole milk"],
    ["rye bread", "whole milk"],
    ["green tea", "honey", "oat cakes", "whole milk"],
    ["honey", "oat cakes"],
]
SINGLE_FIRST = [["whole milk"], BASKETS[0], ["honey"], BASKETS[2], ["oat cakes"], BASKETS[3]]
SENTENCES = [
    "The mill grinds grain, day and night.",
    '"Wait here, said the baker.',
    "A ferry crosses the river.",
    'Bread cools on the sill."',
    "The river is low in summer.",
]


def read_file(name, content, **options):
    return read(write(Path(name), content), **options)


def rows(baskets, form="{}", separator=","):
    return "".join(form.format(separator.join(basket), n=n) + "\n" for n, basket in enumerate(baskets))


def test_a_quotation_mark_does_not_swallow_the_next_rows():
    documents = read_file("s.tsv", rows([[text] for text in SENTENCES], "{n}\teng\t{}"), field="3")
    assert (len(documents), sum(map(len, documents))) == (5, 28)
    late = ['"Come in."', *[SENTENCES[2]] * 210, '"Go," she said.', SENTENCES[1], SENTENCES[2]]
    assert len(read_file("late.tsv", rows([[text] for text in late], "{n}\teng\t{}"), field="3")) == len(late)


@pytest.mark.parametrize("name", ["b.csv", "b.txt"])
@pytest.mark.parametrize("separator", [",", ";", "|"])
@pytest.mark.parametrize("baskets", [BASKETS, SINGLE_FIRST])
def test_a_basket_a_row_needs_its_option(name, separator, baskets):
    with pytest.raises(FirthError, match=r"--baskets.*green tea \| rye bread"):
        read_file(name, rows(baskets, separator=separator))
    assert read(name, baskets=True) == baskets


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("b.csv", rows(BASKETS, separator=", "), []),
        ("b.csv", rows(BASKETS).replace(" ", "\xa0", 3), []),
        ("b.csv", "My shop,,\n,,\n" + rows(BASKETS), []),
        ("b.csv", "Groceries,,,\n" + rows(BASKETS), []),
        ("b.csv", "Sales in May\nMy shop\n" + rows(BASKETS), []),
        ("b.csv", "item1,item2,item3,item4,notes\n" + rows([[*b, "", "", ""][:4] for b in BASKETS], "{},paid"), []),
        ("b.jsonl", "\n".join(json.dumps([f"{item:12}" for item in basket]) for basket in BASKETS), []),
        ("b.tsv", rows(BASKETS, separator="\t"), []),
        ("b.csv", rows([[*basket, "NA", "NA", "NA"][:4] for basket in BASKETS]), []),
        ("b.csv", "Order,Item 1,Item 2,Item 3,Item 4\n" + rows(BASKETS, "{n},{}"), []),
        ("b.csv", rows(BASKETS, '"{}"'), []),
        ("b.csv", ",items\n" + rows(BASKETS, '{n},"{}"'), []),
        ("b.csv", "id,items\n" + rows(BASKETS, "{n},{}", "|"), "items"),
        ("b.csv", "id,items\n" + rows(BASKETS, '{n},"[{}]"', ", "), "items"),
        ("b.csv", "a,b,c,d\n" + rows([[*basket, "", "", ""][:4] for basket in BASKETS]), list("abcd")),
        ("b.jsonl", "\n".join(map(json.dumps, BASKETS)), []),
        ("b.json", json.dumps([{"id": 1, "items": basket} for basket in BASKETS], indent=1), "items"),
    ],
)
def test_baskets_as_people_save_them(name, content, field):
    assert read_file(name, content, baskets=True, field=field) == BASKETS


@pytest.mark.parametrize(
    ("header", "form"),
    [(",0,1,2\n", "{n},{}"), ("0,1,2\n", "{}"), ("order,0,1,2\n", "A{n},{}"), ("", "{n},{}")],
)
def test_a_data_frames_header_and_index_are_no_items(header, form):
    content = header + rows([["Tea", "Jam", ""], ["Tea", "Bun", "Jam"], ["Bun", "Jam", ""]], form)
    assert read_file("b.csv", content, baskets=True) == [["Tea", "Jam"], ["Tea", "Bun", "Jam"], ["Bun", "Jam"]]


@pytest.mark.parametrize("field", [[], ["item1", "item2"]])
def test_gaps_in_baskets_are_left_out_and_counted(field, caplog):
    caplog.set_level(logging.INFO)
    content = "item1,item2\nNA,Tea\nJam,NULL\nTea,Jam\n"
    assert read_file("b.csv", content, baskets=True, field=field) == [["Tea"], ["Jam"], ["Tea", "Jam"]]
    assert "read 3 rows, and left out 2 cells such as NA or NULL" in caplog.text


def test_one_word_is_not_blamed_on_min_count():
    with pytest.raises(FirthError, match=r"fewer than two different words in .*\. Add text"):
        trainer.train(Corpus.from_texts(["tea tea"]), trainer.Word2Vec(min_count=1))


def test_baskets_of_ids():
    assert read_file("b.csv", ",0,1\n0,5,7\n1,7,\n", baskets=True) == [["5", "7"], ["7"]]
    assert read_file("b.csv", "0,1\n1,2\n2,0,1\n", baskets=True) == [["0", "1"], ["1", "2"], ["2", "0", "1"]]
    ids = [["101", "102", "103"], ["7"], ["101", "7"]]
    assert read_file("b.dat", rows(ids, "{} ", " "), baskets=True) == ids
    assert read_file("b.csv", "0,1,2\n101.0,102.0,103.0\n7.0,,\n101.0,7.0,\n", baskets=True) == ids
    assert read_file("b.csv", "id,items\n" + rows(ids, "{n},{}", " "), baskets=True, field="items") == ids
    assert read_file("numpy.csv", "id,items\n" + rows(ids, "{n},[{}]", " "), field="items") == ids
    assert read(Corpus.from_texts(["101 102 103", [7], ["101", 7.0]], baskets=True)) == ids
    big = [89014103211118510720, 89014103211118510721]
    assert read_file("b.jsonl", json.dumps({"items": big})) == [list(map(str, big))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tea,jam,oats\n1,0,1\n0,0,1\n", "a column for each item"),
        ("Tea,Jam,Bun\nTrue,True,False\nTrue,False,True\n", "a column for each item"),
        (",Tea,Jam\n0,TRUE,FALSE\n1,FALSE,TRUE\n", "a column for each item"),
        ("tea,jam,bun\nyes,yes,no\nno,yes,no\n", "a column for each item"),
        ("tea,jam,bun\nx,x,\n,x,x\n", "a column for each item"),
        ("1,1,0\n0,0,1\n", "a column for each item"),
        ("tea,jam,Remarks\njam,bun,paid\nbun,tea,\n", "items in column 3"),
        ("tea,jam,paid\njam,,paid\nbun,tea,late\n", "items in column 3"),
        ("tea,left at the door,jam\njam,paid in cash,bun\nbun,call me back,tea\n", "items in column 2"),
        ("2024-01-05,tea,jam\n2024-01-05,jam,bun\n2024-01-06,bun,tea\n", "items in column 1"),
        ("id,items\n1,[1 2]\n2,[3]\n", "--field: id, items"),
    ],
)
def test_rows_that_are_not_baskets(content, message):
    with pytest.raises(FirthError, match=message):
        read_file("b.csv", content, baskets=True)


@pytest.mark.parametrize("main", ["fish", "ham and cheese toastie"])
def test_a_kind_of_item_in_each_column_is_a_basket(main):
    baskets = read_file("b.csv", f"soup,{main},cake\n,{main},tart\nsalad,{main},cake\n", baskets=True)
    assert baskets == [["soup", main, "cake"], [main, "tart"], ["salad", main, "cake"]]


def test_a_rare_item_alone_in_the_first_basket_is_no_title():
    baskets = [["A-1"], ["A-2", "B-7"], ["C-4", "A-9", "D-3"], ["E-5", "A-2"]]
    assert read_file("b.csv", rows(baskets), baskets=True) == baskets
    assert read_file("b.csv", "Orders,,\n" + rows(baskets), baskets=True) == baskets


@pytest.mark.parametrize("name", ["o.csv", "o.jsonl", "o.parquet"])
def test_padding_is_dropped_in_every_format(name):
    table = {
        "order": ["7 ", "8", " 7"],
        "item": ["tea  ", "tea", "jam\xa0"],
        "day": ["2024-01-02 "] * 2 + [" 2024-01-01"],
    }
    records = pyarrow.table(table).to_pylist()
    pyarrow.parquet.write_table(pyarrow.table(table), "o.parquet")
    write(Path("o.jsonl"), "\n".join(map(json.dumps, records)))
    write(Path("o.csv"), rows([table, *(record.values() for record in records)]))
    assert read(name, group_by="order", field="item", order_by="day") == [["jam", "tea"], ["tea"]]


def test_imported_words_keep_their_padding():
    pyarrow.parquet.write_table(pyarrow.table({"word": ["the", " the"], "vector": [[1.0, 0], [0, 1.0]]}), "v.parquet")
    assert list(read_vectors("v.parquet")) == ["the", " the"]


def test_a_lone_column_keeps_its_first_sentence(caplog):
    caplog.set_level(logging.INFO)
    assert len(read_file("one.csv", "The mill grinds grain\nA ferry crosses water\nThe oven bakes bread\n")) == 3
    assert "one.csv: one column of text, no header" in caplog.text
    with pytest.raises(FirthError, match="--field"):
        read_file("prose.csv", "\n".join(SENTENCES[::2]))
    assert len(read("prose.csv", document="line")) == 3


def test_the_reading_is_logged(caplog):
    caplog.set_level(logging.INFO)
    assert read_file("c.csv", "Notes\n\nid;text\n1;a b\n2;\n3;c d\n", field="text") == [["a", "b"], ["c", "d"]]
    assert "c.csv: text split at semicolons, header in row 3, 1 row of titles left out; column text." in caplog.text
    assert "c.csv: read 2 rows, and left out 1 with nothing to read." in caplog.text


def test_workbooks_and_parquet_with_unmarked_strings():
    with xlsxwriter.Workbook("c.xlsx") as book:
        for text in ("The cat sat.", "A dog ran."):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "text"])
            sheet.write_row(1, 0, [1, text])
    pyarrow.parquet.write_table(pyarrow.table({"text": [b"The cat sat.", b"A dog ran."]}), "c.parquet")
    assert read("c.xlsx", field="text") == read("c.parquet") == [["the", "cat", "sat"], ["a", "dog", "ran"]]
    write(Path("in/c.xlsx"), Path("c.xlsx").read_bytes())
    write(Path("in/~$c.xlsx"), bytes(165))
    assert read("in", field="text") == read("c.parquet")
    write(Path("in/c.txt"), "only prose")
    assert read("in") == [["only", "prose"]]


@pytest.mark.parametrize(
    ("options", "ordered"),
    [
        ({"field": ["text"]}, True),
        ({"field": ["text", "time"], "baskets": True}, False),
        ({"field": ["text"], "group_by": "user"}, False),
        ({"field": ["text"], "group_by": "user", "order_by": "time"}, True),
    ],
)
def test_the_manifest_says_how_the_corpus_was_read(store, options, ordered):
    corpus = Corpus(write(Path("c.csv"), "user,text,time\n1,a b,2\n1,c d,1\n"), **options)
    store.publish("m", trainer.train(corpus, trainer.Word2Vec(min_count=1, epochs=1, dimensions=2)))
    summary = store.manifest("m").corpus
    assert (summary["ordered"], Corpus("other.csv", **summary["reading"]).options) == (ordered, corpus.options)


def test_html_in_a_field_is_read_for_its_text():
    path = write(Path("reviews.csv"), "review,stars\nGood.<br /><br />Tom &amp; <i>Jerry</i>,5\n1 < 2 or so,3\n")
    assert read(path, field="review") == [["good", "tom", "jerry"], ["1", "2", "or", "so"]]
    assert read(path, field="review", tokenizer="whitespace")[0][-2:] == ["&amp;", "<i>Jerry</i>"]
