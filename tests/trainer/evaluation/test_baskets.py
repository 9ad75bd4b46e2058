"""Hit rates on held-out baskets, and the bestseller baseline."""

import json
from pathlib import Path

import numpy as np
import pytest

import firth
import trainer
from firth.errors import InvalidInput
from tests.support import run, shop, write


def orders(name, baskets, header="order;product"):
    rows = "".join(f"{order};{item}\n" for order, basket in enumerate(baskets) for item in basket)
    return write(Path(name), f"{header}\n{rows}")


def test_files_are_read_as_the_corpus_was(store):
    corpus = trainer.Corpus(orders("orders.csv", shop(2000, items=10)), group_by="order", field="product")
    store.publish("shop", trainer.train(corpus))
    held_out = [*shop(400, items=10, seed=1), ["TEA-1"], ["TEA-1", "NEW"]]
    [score] = json.loads(run("evaluate", "shop", "--baskets", orders("new.csv", held_out), "--json").stdout)
    assert (score["task"], score["score"], score["covered"], score["total"]) == ("baskets", 1, 400, 401)
    assert score["details"] == {
        "one_item": 1,
        "bestsellers": pytest.approx(10 / 37, abs=0.06),
        "one_item_bestsellers": pytest.approx(10 / 39, abs=0.06),
        "known_items": 1601 / 1602,
    }
    other = orders("other.csv", held_out, header="invoice;sku")
    table = run("evaluate", "shop", "--baskets", other, "--group-by", "invoice", "--field", "sku").stdout
    assert f"{score['details']['bestsellers']:.4f}" in next(row for row in table.split("\n") if "bestseller" in row)


def on_a_circle(size):
    angles = np.arange(size) * 2 * np.pi / size
    return firth.Model([f"s{at}" for at in range(size)], np.column_stack([np.cos(angles), np.sin(angles)]))


def test_a_sequence_hides_its_last_item_and_other_models_answer_by_cosine():
    path = write(Path("plays.csv"), "user,song,time\nann,s10,3\nann,s30,1\nann,s9,2\nbob,s30,1\nbob,s31,2\n")
    sequences = trainer.Corpus(path, group_by="user", field="song", order_by="time")
    [score] = trainer.evaluate(on_a_circle(60), baskets=sequences)
    assert score.score == 0.5
    assert score.details == {"one_item": 1, "bestsellers": 0.5, "one_item_bestsellers": 0.5, "known_items": 1}


def test_a_file_with_no_known_pair_is_refused():
    with pytest.raises(InvalidInput, match="give --group-by and --field"):
        trainer.evaluate(on_a_circle(60), baskets=write(Path("rows.csv"), "1,s1\n1,s2\n"))


def test_related_pairs_have_the_baseline():
    path = write(Path("related.tsv"), "s0\ts10\ns20\ts10\ns20\ts21\ns20\ts22\n")
    [score] = trainer.evaluate(on_a_circle(60), related=path)
    assert (score.score, score.details) == (0.5, {"bestsellers": 0.25})
