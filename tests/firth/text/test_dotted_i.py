import pickle
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
import trainer
from firth.manifest import Manifest
from firth.text.tokenizer import Tokenizer, normalize

TURKISH = "İstanbul büyük bir şehir\nbugün istanbul yağmurlu\nIrmak ırmak\n"
TWO_DOTS = "i\u0307stanbul"
SPELLINGS = ["İstanbul", "istanbul", "İSTANBUL", "I\u0307stanbul", TWO_DOTS]


def trained(**options):
    corpus = trainer.Corpus.from_texts(TURKISH.splitlines(), **options)
    return trainer.train(corpus, trainer.Word2Vec(min_count=1, dimensions=8, threads=1))


def test_a_new_model_has_one_word_in_training_queries_and_embedding(store):
    store.publish("tr", trained())
    model = firth.load("tr")
    assert (model.words[0], model.counts[0], len(model)) == ("istanbul", 2, 8)
    assert {model.find(word) for word in SPELLINGS} == {0}
    np.testing.assert_allclose(model.embed(SPELLINGS) @ model.embed(["istanbul"])[0], 1, atol=1e-6)
    assert model.find("Irmak") != model.find("ırmak")


def test_a_cased_model_keeps_its_capitals_and_forgives_their_absence():
    model = trained(keep_case=True)
    assert [model.words[model.find(word)] for word in ("İstanbul", "istanbul")] == ["İstanbul", "istanbul"]
    assert firth.Model(["İzmir", "Ankara"], np.eye(2)).find("izmir") == 0


@pytest.fixture
def older(store):
    """A stored model whose tokenizer's record has no word on the matter."""
    words = ["istanbul", TWO_DOTS, "i\u0307zmir", "ankara"]
    store.publish("old", firth.Model(words, np.eye(4), [9, 8, 7, 6], tokenizer=Tokenizer(plain_i=False)))
    path = Path("artifacts/old/1/manifest.json")
    manifest = Manifest.from_json(path.read_bytes(), "old")
    path.write_bytes(replace(manifest, tokenizer={"kind": "words", "keep_case": False, "pattern": None}).to_json())
    return firth.load("old")


def test_a_stored_model_keeps_its_own_tokens(older, store):
    store.publish("child", trainer.update(older, trainer.Corpus.from_texts(["İnci ankara İzmir"] * 5)))
    child = firth.load("child")
    assert set(child.words) - set(older.words) == {"i\u0307nci"}
    for model in (older, child, pickle.loads(pickle.dumps(older))):
        found = [model.words[model.find(word)] for word in ("istanbul", "İstanbul", "İZMIR")]
        assert found == ["istanbul", TWO_DOTS, "i\u0307zmir"]
        assert "izmir" not in model
        np.testing.assert_allclose(model.embed(["İstanbul"])[0], [0, 1, 0, 0], atol=1e-6)


@given(st.text("İIiıż\u0307\u0301\u0323\u00ad", max_size=8))
def test_every_unicode_form_gives_one_settled_spelling(word):
    spelling = normalize(word)
    assert "i\u0307" not in spelling
    assert normalize(unicodedata.normalize("NFD", word)) == spelling == normalize(spelling)
