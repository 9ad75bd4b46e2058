"""`firth predict`."""

import json

import trainer
from tests.support import run, shop


def test_words_and_all(store):
    store.publish("shop", trainer.train(trainer.Corpus.from_texts(shop(1000), baskets=True)))
    expected = store.load("shop").predict(["TEA-1", "TEA-2"], 3)
    shown = run("predict", "TEA-1", "NEW", "TEA-2", "-k", 3)
    assert [row.split()[0] for row in shown.stdout.splitlines()] == ["word", *dict(expected)]
    assert "not in shop@1: 'NEW'" in shown.stderr
    answer = json.loads(run("predict", "TEA-1", "NEW", "TEA-2", "-k", 3, "--json").stdout)
    assert ([tuple(each.values()) for each in answer["results"]], answer["unknown"]) == (expected, ["NEW"])

    header, *rows = (row.split("\t") for row in run("predict", "--all", "-k", 2).stdout.splitlines())
    assert (header, len(rows)) == (["word", "prediction", "score"], 160)
    assert all(word.split("-")[0] == found.split("-")[0] for word, found, _ in rows)
    assert "either words or --all" in run("predict", status=1).stderr
