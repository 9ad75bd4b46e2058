import json
import logging
from pathlib import Path

import pytest

import firth
import trainer
from firth.errors import BadFile, InvalidInput
from tests.support import random_model, small, write

PRODUCTS = """sku,title,price,in stock,tags
007,Tea,4.50,true,"['hot', 'leaf']"
7,Jam,3,false,[]
MILK,Milk,,true,
new,Not sold yet,9,true,
"""
TEA = {"sku": "007", "title": "Tea", "price": 4.5, "in stock": True, "tags": ["hot", "leaf"]}


def fields_of(model):
    return {word: model.fields.row(row) for row, word in enumerate(model.words)}


@pytest.fixture
def shop(store):
    store.publish("shop", firth.Model(["007", "7", "milk", "bare"], [[1, 0], [1, 1], [0, 1], [2, 1]]))
    return store


def test_annotate_publishes_the_same_vectors_with_fields(shop, caplog):
    with caplog.at_level(logging.INFO, "firth"):
        done = trainer.annotate("shop", write(Path("p.csv"), PRODUCTS), "sku")

    model = shop.load("shop")
    assert (str(done), done.live, model.manifest.parent) == ("shop@2", True, "shop@1")
    assert model.vectors.tolist() == shop.load("shop@1").vectors.tolist()
    assert fields_of(model) == {
        "007": TEA,
        "7": {"sku": "7", "title": "Jam", "price": 3, "in stock": False, "tags": []},
        "milk": {"sku": "MILK", "title": "Milk", "in stock": True},
        "bare": {},
    }
    assert "Words with no row, or an empty one: 1, such as 'bare'" in caplog.text
    assert "Rows whose id is not in the model: 1, such as 'new'" in caplog.text


def test_only_the_kept_columns_are_stored(shop):
    trainer.annotate("shop", write(Path("p.csv"), PRODUCTS), "1", keep=["Price", "4"])

    assert shop.manifest("shop").fields == {"Price": "number", "in stock": "boolean"}
    assert b"Tea" not in Path("artifacts/shop/2/fields.npy").read_bytes()


def test_all_keys_of_json_lines_are_kept_however_late_they_come(shop):
    records = [{"id": number, "note": "x" * 100} for number in range(10, 3000)] + [{"id": 7, "late": 1}]

    trainer.annotate("shop", write(Path("p.jsonl"), "\n".join(map(json.dumps, records))), "id")

    assert fields_of(shop.load("shop"))["7"] == {"id": "7", "late": 1}


def test_the_index_is_not_built_again(store, monkeypatch):
    store.publish("m", random_model(10_000, 64))
    monkeypatch.delattr("firth.store.artifact.calibrate")

    store.annotate("m", ["w1"], {"n": [1]})

    before, after = store.manifests("m")
    assert after.index == before.index is not None
    assert after.files.items() > before.files.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sku,n\n7,1\nmilk,2\n7.0,3\n", r"p.csv, line 4: the id '7' is also on line 2"),
        ("sku,n\n7,1\n,2\n", r"p.csv, line 3: the id is missing"),
        ("sku,n\na,1\nb,2\n", r"No id is a word of shop@1. The ids look like 'a', 'b', and the words like '007'"),
        ("sku,n,n\n7,1,2\n", r"more than one field 'n'"),
        ("sku,n\n", r"holds no rows"),
    ],
)
def test_a_bad_table_publishes_nothing(shop, text, message):
    with pytest.raises((BadFile, InvalidInput), match=message):
        trainer.annotate("shop", write(Path("p.csv"), text), "sku")
    assert shop.versions("shop") == [1]


def test_later_versions_keep_the_fields_also_of_words_that_come_and_go(shop):
    trainer.annotate("shop", write(Path("p.csv"), PRODUCTS), "sku")

    trainer.Release("shop").publish(small(new=[1, 0], other=[0, 1]))
    between = fields_of(shop.load("shop"))
    shop.publish("shop", firth.Model(["other", "007"], [[1, 0], [0, 1]]))

    assert between == {"new": {"sku": "new", "title": "Not sold yet", "price": 9, "in stock": True}, "other": {}}
    assert fields_of(shop.load("shop")) == {"other": {}, "007": TEA}


def test_an_update_gets_the_live_fields_and_not_its_parents(store, corpus):
    store.publish("m", trainer.train(corpus, trainer.LSA(dimensions=4)))
    store.annotate("m", ["t1w1"], {"price": [1]})
    store.annotate("m", ["t1w1", "novel"], {"price": [2, 3]})

    child = trainer.update(store.load("m@2"), write(Path("more.txt"), "novel t1w1 t1w2\n" * 20))
    done = store.publish("m", child)

    fields = fields_of(store.load(str(done)))
    assert done.live
    assert (fields["t1w1"], fields["novel"]) == ({"price": 2}, {"price": 3})


def test_an_annotated_model_still_predicts_and_filters(store, corpus):
    store.publish("m", trainer.train(corpus, trainer.Word2Vec(dimensions=8, epochs=1)))
    store.annotate("m", ["t1w2", "t1w3"], {"stock": [True, False]})

    [found] = store.load("m").predict(["t1w1"], where={"stock": True})

    assert [found] == store.load("m@1").predict(["t1w1"], only=["t1w2"])
    assert found.fields == {"stock": True}


def test_annotating_a_version_with_other_vectors_than_the_live_one_is_held_back(shop):
    shop.publish("shop", small(a=[1, 0], b=[0, 1]).annotated(["a"], {"n": [1]}))

    assert "shop@2 is live now" in shop.annotate("shop@1", ["milk"], {"n": [1]}).held_back


def test_fields_work_from_s3(bucket):
    bucket.publish("m", small(a=[1, 0], b=[1, 1]))
    bucket.annotate("m", ["b"], {"n": [1]})
    bucket.publish("m", small(b=[1, 0], a=[1, 1]))

    assert fields_of(bucket.load("m@3")) == {"b": {"n": 1}, "a": {}}


def test_fields_that_are_older_or_match_nothing_are_named(store, caplog):
    store.publish("m", small(tea=[1, 0], jam=[0, 1]))
    for price in (1, 2):
        store.annotate("m", ["tea"], {"price": [price]})
    store.promote("m@2")
    assert "m@2 has the fields that it was stored with, not those of m@3" in caplog.text
    store.publish("m", small(other=[1, 0], words=[0, 1]))
    assert "No word has a row" in caplog.text
