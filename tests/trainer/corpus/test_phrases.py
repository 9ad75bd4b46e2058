import numpy as np

import trainer
from firth.text.phrases import ABSORBED, Merges
from trainer import Corpus


def test_of_two_overlapping_pairs_the_stronger_joins():
    words = ["new", "york", "city", "new_york", "york_city"]
    merges = Merges([["new", "york"], ["york", "city"]], words.index)
    assert merges.apply(np.array([0, 1, 2, 1, 2, 0, -1, 1, 9])).tolist() == [3, ABSORBED, 2, 4, ABSORBED, 0, -1, 1, 9]


def test_phrases_are_joined_alike_in_training_look_ups_and_texts(store):
    random = np.random.default_rng(0)
    pieces = [f"w{i}" for i in range(60)] + ["the", "of"] * 15 + ["of the", "new york", "new", "rio de janeiro"]
    texts = [" ".join(random.choice(pieces, 12)) for _ in range(1500)]
    store.publish("m", trainer.train(Corpus.from_texts(texts), trainer.Word2Vec(phrases=True, epochs=1)))
    model = store.load()
    assert {word for word in model.words if "_" in word} == {"new_york", "rio_de_janeiro"}
    assert model.counts[model.find("New York")] == sum(text.count("new york") for text in texts)
    assert "rio" not in model
    assert model.words.take(*model.reader.read(["New York, Rio de Janeiro new zzz york"])) == [
        "new_york",
        "rio_de_janeiro",
        "new",
    ]
    child = trainer.update(model, Corpus.from_texts(["of rio de janeiro"]))
    assert child.counts[child.find("rio de janeiro")] == model.counts[model.find("rio de janeiro")] + 1
