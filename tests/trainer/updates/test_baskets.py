from pathlib import Path

import pytest

import trainer
from tests.support import write

QUICK = trainer.Word2Vec(dimensions=4, epochs=1, threads=1)
ROWS = "user,item,day\n" + "".join(f"{user},whole milk,2\n{user},tea,1\n" for user in range(9))


def test_an_update_reads_baskets_as_its_parent_did():
    rows = "whole milk,yogurt,soda\nsoda,coffee,whole milk\n" * 9
    parent = trainer.train(trainer.Corpus(write(Path("a.csv"), rows), baskets=True), QUICK)
    child = trainer.update(parent, write(Path("b.txt"), rows.replace("coffee", "green tea")))
    assert set(child.words) - set(parent.words) == {"green tea"}


@pytest.mark.parametrize("given", [{}, {"field": "item"}, {"field": "item", "group_by": "user"}])
def test_sequences_stay_sequences(given):
    path = write(Path("a.csv"), ROWS)
    parent = trainer.train(trainer.Corpus(path, field="item", group_by="user", order_by="day"), QUICK)
    child = trainer.update(parent, trainer.Corpus(path, **given))
    assert child.manifest.corpus["reading"]["order_by"] == "day"
    assert child.counts.tolist() == [18, 18]
