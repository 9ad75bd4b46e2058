from dataclasses import replace

import numpy as np
import pytest

import firth
import trainer
from tests.support import planted, purity, random_model, units
from trainer import LSA, Corpus, GloVe, Word2Vec


def rows(matrix, model, words):
    return matrix[[model.find(word) for word in words]]


def test_continuing_admits_words_and_leaves_the_parent(store):
    store.publish("m", trainer.train(Corpus.from_texts(["a b"] * 100), Word2Vec(dimensions=8)))
    parent = store.load()
    before = parent.vectors.copy(), parent.neighbors("a")
    assert store.publish("m", trainer.update(parent, Corpus.from_texts(["A z"] * 100))).live
    child = store.load()
    assert dict(zip(child.words, child.counts, strict=True)) == {"a": 200, "b": 100, "z": 100}
    assert "z" in dict(child.neighbors("b"))
    assert child.training_state().word[2] @ child.training_state().context[0] > 1
    assert child.manifest.parent == "m@1"
    assert np.array_equal(store.load("m@1").vectors, before[0])
    assert parent.neighbors("a") == before[1]


def test_one_sentence_moves_only_its_own_words(corpus):
    parent = trainer.train(corpus, Word2Vec(dimensions=12, vectors="word"))
    child = trainer.update(parent, Corpus.from_texts(["t0w0 t1w0 t2w0"]), epochs=1, learning_rate=0.02)
    absent = [word for word in parent.words if word not in ("t0w0", "t1w0", "t2w0")]
    old, new = parent.training_state(), child.training_state()
    assert np.array_equal(rows(new.word, child, absent), rows(old.word, parent, absent))
    assert np.array_equal(child.vectors_of(absent), parent.vectors_of(absent))
    assert not np.array_equal(child.vector("t0w0"), parent.vector("t0w0"))
    np.testing.assert_allclose(rows(new.context, child, parent.words), old.context, atol=0.1)
    assert (child.manifest.settings["learning_rate"], child.manifest.settings["epochs"]) == (0.02, 1)


@pytest.mark.parametrize("lines", [6, 3000])
@pytest.mark.parametrize("kind", ["continue", "word2vec", "glove", "lsa", "imported"])
def test_a_new_word_lands_among_its_company(corpus, caplog, kind, lines):
    parent = trainer.train(corpus, {"glove": GloVe, "lsa": LSA}.get(kind, Word2Vec)(dimensions=12))
    if kind == "imported":
        parent = firth.Model(parent.words, parent.vectors)
    texts = [f"{line} Novel," for line in planted(seed=1) if line.startswith("t3w")][:6] + planted(seed=2)[: lines - 6]
    child = trainer.update(parent, Corpus.from_texts(texts), new_words_only=kind == "word2vec")
    assert set(child.words) - set(parent.words) == {"novel"}
    assert child.neighbors("novel")[0].word.startswith("t3w")
    assert ("mean context" in caplog.text) == (lines == 6)
    assert np.array_equal(child.vectors_of(parent.words), parent.vectors) == (kind != "continue")
    assert purity(trainer.update(child, corpus), k=1) > 0.9


def test_a_cased_import_keeps_its_spellings_and_stranded_words_stay_out(caplog):
    parent = random_model(words=["Sweden", "c++", "the"])
    child = trainer.update(parent, Corpus.from_texts(["(SWEDEN) c++ Oslo", "far away"] * 5))
    assert child.words == ["Sweden", "c++", "the", "Oslo"]
    assert "never stand near a known word: away, far" in caplog.text


def test_alignment_turns_vectors_and_state_but_no_cosine(corpus, store):
    settings = Word2Vec(dimensions=12, threads=1)
    store.publish("m", trainer.train(corpus, settings))
    target, model = store.load(), trainer.train(corpus, replace(settings, seed=2))
    aligned = trainer.align(model, target)
    fit = np.vecdot(units(aligned.vectors), units(target.vectors)).mean()
    assert aligned.manifest.alignment == {"target": "m@1", "words": 96, "fit": pytest.approx(fit, abs=1e-3)}
    assert fit > 0.95
    np.testing.assert_allclose(aligned.vectors @ aligned.vectors.T, model.vectors @ model.vectors.T, atol=1e-3)
    word, context, mean = aligned.training_state()
    np.testing.assert_allclose(word + context - mean, aligned.vectors, atol=1e-4)
    assert trainer.align(trainer.train(corpus, settings), target).vectors.tobytes() == target.vectors.tobytes()
    with pytest.raises(firth.FirthError, match="16 dimensions to the 12 of m@1"):
        trainer.align(random_model(), target)
