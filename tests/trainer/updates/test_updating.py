import pickle

import numpy as np
import pytest

import firth
import trainer
from tests.support import planted, purity, random_model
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


def parent_of(kind, corpus):
    parent = trainer.train(corpus, (GloVe if kind == "glove" else Word2Vec)(dimensions=12, epochs=3, threads=1))
    return firth.Model(parent.words, parent.vectors) if kind == "imported" else parent


def updated(model, texts, **options):
    return trainer.update(model, Corpus.from_texts(texts), threads=1, **options)


def through(store, model):
    return store.load(str(store.publish("m", model)))


@pytest.mark.parametrize("rate", [1e-6, 100])
def test_an_option_holds_for_one_update(corpus, store, rate):
    parent = parent_of("continue", corpus)
    texts = planted(lines=20)
    once = through(store, updated(parent, texts, learning_rate=rate, min_count=1, epochs=1, seed=7))
    assert once.manifest.settings["min_count"] == 1
    assert once.manifest.settings["learning_rate"] != parent.manifest.settings["learning_rate"]
    frozen = through(store, updated(once, texts, new_words_only=True, min_count=2))
    for model in (once, frozen):
        plain = updated(model, [*texts, "t0w0 rare rare"])
        assert plain.manifest.settings == updated(parent, texts).manifest.settings
        assert "rare" not in plain


@pytest.mark.parametrize("kind", ["glove", "imported"])
def test_min_count_holds_for_one_update_of_any_model(corpus, kind):
    once = updated(parent_of(kind, corpus), ["t0w0 first"], min_count=1)
    plain = updated(once, ["t0w0 t0w1 second"])
    assert "first" in plain
    assert "second" not in plain


def test_a_rate_that_one_text_made_unstable_comes_back():
    parent = trainer.train(Corpus.from_texts(planted(lines=300)), Word2Vec(dimensions=8, epochs=1))
    skewed = updated(parent, ["t0w0 t0w0 t0w0 t0w1"] * 3000, epochs=1)
    assert skewed.manifest.settings["learning_rate"] < parent.manifest.settings["learning_rate"]
    even = updated(skewed, planted(lines=30_000), epochs=1)
    assert even.manifest.settings["learning_rate"] == parent.manifest.settings["learning_rate"]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("kind", ["continue", "word2vec", "glove", "imported"])
def test_a_rare_word_is_admitted_once_its_counts_add_up(corpus, store, kind, stored):
    model = parent_of(kind, corpus)
    mention = ["t3w0 t3w1 novel t3w2 t3w3"] * 2
    for texts in (mention, ["t0w0 t0w1"], mention):
        model = updated(model, texts, new_words_only=kind == "word2vec")
        assert "novel" not in model
        model = trainer.align(model, random_model(dimensions=12, words=list(model.words)))
        model = through(store, model) if stored else pickle.loads(pickle.dumps(model))
    assert "novel" not in updated(model, ["t0w0 t0w1"], min_count=1)
    model = updated(model, mention, new_words_only=kind == "word2vec")
    assert model.neighbors("novel")[0].word.startswith("t3w")
    assert kind == "imported" or model.counts[model.find("novel")] == 6
    assert model.pending_counts is None


def test_a_word_admitted_late_keeps_all_of_its_change():
    settings = Word2Vec(dimensions=8, sample=0, noise_power=0, threads=1)
    parent = trainer.train(Corpus.from_texts(planted(lines=300)), settings)
    waited = updated(parent, ["t0w0 t0w1", *["novel"] * 4], new_words_only=True)
    control = updated(parent, ["t0w0 t0w1"], new_words_only=True)
    late = updated(waited, ["novel other"], min_count=1, epochs=20)
    fresh = updated(control, ["novel other"], min_count=1, epochs=20)
    assert late.counts[late.find("novel")] == 5
    assert np.array_equal(late.vector("novel"), fresh.vector("novel"))


def test_a_stranded_word_keeps_its_count(corpus):
    model = updated(parent_of("glove", corpus), ["far away"] * 5)
    model = updated(model, ["t0w0 t0w1 far"])
    assert "far" in model
    assert model.counts[model.find("far")] == 6
    assert model.pending_counts() == {"away": 5}


def test_a_text_with_nothing_to_learn_yet_is_still_counted(corpus):
    parent = parent_of("continue", corpus)
    waiting = updated(parent, ["t0w0 novel"] * 4)
    assert np.array_equal(waiting.vectors_of(parent.words), parent.vectors)
    assert "novel" in updated(waiting, ["t0w0 novel"] * 4)
    with pytest.raises(firth.FirthError, match="--group-by"):
        updated(parent, ["t0w0", "t0w1", "novel"])


def test_carried_counts_are_bounded_and_favour_the_latest_text():
    model = random_model(words=["a", "b"])
    for texts in (["a b oldest"] * 4, ["a b older"], ["a b", *(f"x{n}" for n in range(99_999))]):
        model = updated(model, texts)
    child = updated(model, ["a b oldest x99998"] + ["a older"] * 4)
    assert child.words == ["a", "b", "older"]
    assert len(model.pending_counts()) == 100_000
    assert child.pending_counts()["x99998"] == 2


@pytest.mark.parametrize("kind", ["continue", "glove", "imported"])
def test_a_float16_model_stays_float16(corpus, store, kind):
    store.publish("m", parent_of(kind, corpus), dtype="float16")
    parent = store.load()
    child = updated(parent, ["t3w0 t3w1 novel"] * 5)
    aligned = trainer.align(parent, random_model(dimensions=12, words=list(parent.words)))
    assert child.vectors.dtype == aligned.vectors.dtype == np.float16
    assert through(store, child).manifest.dtype == "float16"
    assert aligned.similarity("t0w0", "t1w0") == pytest.approx(parent.similarity("t0w0", "t1w0"), abs=2e-3)


@pytest.mark.parametrize("new_words_only", [False, True])
def test_an_update_outlives_its_pruned_parent(corpus, store, new_words_only):
    mention = ["t3w0 t3w1 novel"] * 4
    parent = through(store, updated(parent_of("continue", corpus), mention))

    def texts():
        for _ in range(2):
            store.publish("m", random_model(), promote=True)
        store.prune("m", keep=1)
        assert 1 not in store.versions("m")
        yield from mention

    child = through(store, updated(parent, texts(), new_words_only=new_words_only))
    assert child.manifest.parent == "m@1"
    assert child.counts[child.find("novel")] == 8
