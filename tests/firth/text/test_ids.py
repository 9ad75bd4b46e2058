"""Product ids are not spelt, and a text of them says which were dropped."""

import numpy as np
import pytest

import firth
import trainer
from app.payloads.embeddings import embed
from firth.errors import UnknownWord
from firth.text.tokenizer import Tokenizer

IDS = [*map(str, range(22990, 23000)), "85123A", "TEA-7", "whole milk"]


@pytest.mark.parametrize("tokenizer", [Tokenizer("whitespace"), None])
def test_only_ids_with_the_same_digits_are_alike(tokenizer):
    model = firth.Model(IDS, np.eye(len(IDS)), tokenizer=tokenizer)
    for word in "22989", "229990", "2299", "TEA-8":
        with pytest.raises(UnknownWord, match=r"is not in this model\.$"):
            model.neighbors(word, guess=True)
    assert [model.suggest(word) for word in ("85123", "TAE-7", "whole mlik")] == [["85123A"], ["TEA-7"], ["whole milk"]]


def test_an_id_may_be_an_integer():
    baskets = trainer.Corpus.from_texts([[1, 2, 3], [2, 3, 4], [1, 4, 5]] * 5, baskets=True)
    model = trainer.train(baskets, trainer.Word2Vec(dimensions=4, epochs=1))
    assert model.predict(np.array([1, 2, 99]), exclude=[3]) == model.predict(["1", "2"], exclude=["3"])
    assert model.neighbors(1, only=[2, 3]) == model.neighbors("1", only=["2", "3"])
    assert model.analogy(1, 2, 3) == model.analogy("1", "2", "3")
    assert model.similarities([(1, 2)]) == [model.similarity(1, np.int64(2))] == [model.similarity("1", "2")]
    assert (1 in model, 99 in model, model.resolve([1, 99]).unknown) == (True, False, ["99"])
    for ask in (model.vector, model.neighbors):
        with pytest.raises(UnknownWord, match="'99' is not in"):
            ask(99, guess=True)


def test_a_text_reports_dropped_ids(starter):
    model = firth.Model(IDS, np.eye(len(IDS)), tokenizer=Tokenizer("whitespace"))
    assert model.reader.dropped(["22990 1 tea-7", "1 2"]) == ["1", "tea-7", "2"]
    assert [each["unknown"] for each in embed(model, ["22990", "22990 1"], "float")["data"]] == [[], ["1"]]
    assert starter.reader.dropped(["sweden qqqzzz"]) == []
