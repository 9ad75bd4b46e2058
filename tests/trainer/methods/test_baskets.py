"""Training on baskets and on sequences of items."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from tests.support import shop, write
from trainer.corpus.stream import END, Stream
from trainer.methods.word2vec.steps import shuffled, whole_baskets
from trainer.runtime.workspace import workspace


def trained(baskets, **settings):
    return trainer.train(trainer.Corpus.from_texts(baskets, baskets=True), trainer.Word2Vec(threads=1, **settings))


def test_it_predicts_what_comes_with_an_item_and_not_what_replaces_it():
    random = np.random.default_rng(0)
    baskets = [[f"printer{kind}-{random.integers(4)}", f"ink{kind}"] for kind in random.integers(10, size=2000)]
    model = trained(baskets)
    assert model.manifest.settings.items() >= {"architecture": "basket", "sample": 0, "noise_power": 1}.items()
    [(word, score)] = model.predict(["printer3-0"], 1)
    assert (word, score) == ("ink3", pytest.approx(0.5, abs=0.1))  # odds of 1: it is always the other item
    assert model.neighbors("printer3-0", 1)[0].word.startswith("printer3")
    assert model.manifest.loss[-1] < model.manifest.loss[0] * 0.8


@pytest.mark.parametrize("architecture", [None, "skip-gram", "cbow"])
def test_the_order_within_a_basket_means_nothing(architecture):
    models = [trained([basket[::step] for basket in shop(300)], architecture=architecture) for step in (1, -1)]
    np.testing.assert_array_equal(*(model.vectors for model in models))


def test_the_ends_of_a_long_basket_come_together():
    random = np.random.default_rng(0)
    baskets = [[f"first{at % 10}", *map(str, random.permutation(2000)[:200]), f"last{at % 10}"] for at in range(300)]
    assert trained(baskets).predict(["first2"], 1)[0].word == "last2"


def test_a_sequence_keeps_its_window():
    rows = "".join(f"{user},s{(user + time) % 60},{time}\n" for user in range(300) for time in range(40))
    path = write(Path("plays.csv"), f"user,song,time\n{rows}")
    corpus = trainer.Corpus(path, group_by="user", field="song", order_by="time")
    model = trainer.train(corpus, trainer.Word2Vec(window=2, threads=1))
    found = [word for word, _ in model.predict(["s30"], 4)]
    assert (set(found[:2]), set(found[2:])) == ({"s29", "s31"}, {"s28", "s32"})


def test_an_update_goes_on_training_baskets():
    model = trained(shop(2000))
    new = [["NEW", *basket] for basket in shop(400, seed=1) if basket[0].startswith("TEA")]
    child = trainer.update(model, trainer.Corpus.from_texts(new + shop(400, seed=2), baskets=True), threads=1)
    assert child.manifest.settings["architecture"] == "basket"
    for given_item, aisle in ("NEW", "TEA"), ("BIKE-1", "BIKE"):
        assert {word.split("-")[0] for word, _ in child.predict([given_item], 5)} == {aisle}


@given(st.lists(st.lists(st.integers(0, 9), max_size=8), min_size=1, max_size=12), st.integers(1, 20))
def test_every_basket_is_read_once_and_whole(baskets, length):
    ids = np.array([item for basket in baskets for item in [*basket, END]], np.int32)
    with workspace(1, None) as work:
        stream = Stream(list(work.scratch.save("ids", ids)))
        parts = [whole_baskets(stream, at, min(at + length, len(ids))) for at in range(0, len(ids), length)]
    assert np.concatenate(parts).tolist() == ids.tolist()
    mixed = np.concatenate([shuffled(part, np.random.default_rng(0)) for part in parts])
    found = np.split(mixed, np.flatnonzero(mixed == END) + 1)[:-1]
    assert [sorted(basket[:-1]) for basket in found] == [sorted(set(basket)) for basket in baskets]


def test_lsa_has_few_dimensions_for_few_items_and_keeps_them_as_the_catalogue_grows(store):
    def retrained(items, **options):
        release = trainer.Release("shop", store.folder.location)
        corpus = trainer.Corpus.from_texts(shop(3000, items=items), baskets=True)
        return release.publish(release.train(corpus, trainer.LSA(), **options))

    steps = [retrained(30), retrained(35), retrained(35, no_align=True), retrained(100, align_to="shop@1")]
    assert [(step.dimensions, step.live) for step in steps] == [(4, True)] * 4
    assert retrained(100).held_back == "it has 16 dimensions and the live shop@4 has 4"
