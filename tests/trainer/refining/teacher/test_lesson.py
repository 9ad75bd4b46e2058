import logging
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
import trainer
from tests import teachers
from tests.support import run, units, write
from tests.teachers import SIZE, WORDS, synonym_share, teacher

QUICK = {"dimensions": 64, "epochs": 3, "threads": 1}


def train(texts=None, method=None, **options):
    corpus = trainer.Corpus.from_texts(texts or teachers.lines())
    return trainer.train(corpus, method or trainer.Word2Vec(**QUICK), **options)


@pytest.fixture(scope="module")
def taught():
    return train(method=trainer.Word2Vec(epochs=3), teacher=teacher)


@pytest.mark.parametrize(
    "method", [trainer.Word2Vec(**QUICK), trainer.GloVe(sample=1e-3, **QUICK), trainer.LSA(dimensions=64)]
)
def test_any_method_gains_what_only_the_teacher_knows(method):
    assert synonym_share(train(method=method)) < 0.2
    model = train(method=method, teacher=teacher)
    assert synonym_share(model) > 0.95
    assert (model.dimensions, model.pooler.name, model.manifest.teacher["trust"]) == (64, "idf", 1)


def test_a_teacher_changes_the_defaults(taught):
    used = taught.manifest.settings
    assert (taught.dimensions, used["dimensions"], used["min_count"], used["pooling"]) == (256, 256, 2, "idf")


def test_misread_words_get_their_meaning_from_the_corpus():
    codes = {WORDS[topic * SIZE]: f"{topic:02}q{topic * 7 % 20}z" for topic in range(20)}
    model = train(teachers.lines(renamed=codes), teacher=teacher)
    for topic, code in enumerate(codes.values()):
        assert {word for word, _ in model.neighbors(code, 5)} <= set(WORDS[topic * SIZE :][:SIZE])
    assert 15 <= model.manifest.teacher["overruled"] < 30


def test_passages_teach_what_single_words_do_not():
    ambiguous, sense = WORDS[0], WORDS[2]

    def in_context(texts):
        return teacher([text.replace(ambiguous, sense) if " " in text else text for text in texts])

    def closeness(tokens):
        return train(teacher=in_context, teacher_tokens=tokens).similarity(ambiguous, sense)

    assert closeness(None) > closeness(0) + 0.2


@pytest.mark.parametrize("ids", [[word[::-1] for word in WORDS], [f"sku{7919 * i % 100_000}" for i in range(400)]])
def test_a_teacher_of_another_language_is_set_aside_aloud(ids, caplog):
    texts = teachers.lines(renamed=dict(zip(WORDS, ids, strict=True)))
    model = train(texts, teacher=teacher)
    assert "is set aside" in caplog.text
    plain = train(texts)
    np.testing.assert_allclose(*(units(each.vectors) @ units(each.vectors).T for each in (model, plain)), atol=1e-5)
    np.testing.assert_allclose(*(each.embed(texts[:9]) @ each.embed(texts[:9]).T for each in (model, plain)), atol=1e-5)


def test_a_model_whose_teacher_was_set_aside_goes_on_training():
    method = trainer.Word2Vec(epochs=1, min_count=2, threads=1)
    other = train(teachers.lines(300, seed=1), method)
    children = []
    for one in (None, lambda texts: np.zeros((len(texts), 8))):
        parent = trainer.align(train(teachers.lines(300), method, teacher=one), other)
        children.append(trainer.update(parent, trainer.Corpus.from_texts(teachers.lines(50)), epochs=1, threads=1))
    plain, set_aside = children
    assert set_aside.manifest.update["continued"]
    np.testing.assert_array_equal(set_aside.vectors, plain.vectors)


def test_a_corpus_that_knows_nothing_cannot_overrule_its_teacher(caplog):
    shuffled = np.random.default_rng(0).choice(WORDS, (2000, 12))
    assert synonym_share(train([" ".join(line) for line in shuffled], teacher=teacher)) > 0.95
    assert "too slight to confirm" in caplog.text


def test_a_few_baskets_of_ids_are_not_left_to_a_teacher(caplog):
    random = np.random.default_rng(0)
    ids = [f"SKU-{number}" for number in random.integers(10_000, 100_000, 60)]
    baskets = [[ids[5 * aisle + at] for at in random.permutation(5)[:4]] for aisle in random.integers(12, size=60)]
    assert train(baskets, teacher=teacher).manifest.teacher["trust"] == 0
    assert "is set aside" in caplog.text


@pytest.mark.parametrize("count", [3000, 30_000])
@pytest.mark.parametrize("tokens", [0, 2400])
def test_the_teacher_reads_each_word_and_no_more_than_its_tokens(count, tokens):
    read = []

    def counting(texts):
        read.extend(texts)
        return teacher(texts)

    reports = []
    method = trainer.Word2Vec(dimensions=16, epochs=1)
    model = train(teachers.lines(count), method, teacher=counting, teacher_tokens=tokens, progress=reports.append)
    assert len(read) == 2 + len(WORDS) + tokens // 12
    assert model.manifest.teacher["tokens"] == tokens
    last = [report for report in reports if report.stage.startswith("The teacher reads")][-1]
    assert (last.done, last.unit) == (last.total, "words")


def test_one_thread_and_one_seed_give_the_same_bytes():
    assert len({train(teacher=teacher).vectors.tobytes() for _ in range(2)}) == 1


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from(list(WORDS[:6])), min_size=1, max_size=5), max_size=6), st.integers(1, 9))
def test_the_smallest_corpora_give_usable_models(documents, dimensions):
    texts = [" ".join(document) for document in [*documents, WORDS[:2], WORDS[:2]]]
    model = train(texts, trainer.Word2Vec(dimensions=dimensions, epochs=1, threads=1), teacher=teacher)
    assert model.dimensions == dimensions
    assert np.isfinite(model.vectors).all()


@pytest.mark.parametrize("answer", [np.zeros, np.ones])
def test_a_teacher_with_one_answer_is_set_aside(answer, caplog):
    assert train(teacher=lambda texts: answer((len(texts), 8))).manifest.teacher["trust"] == 0
    assert "is set aside" in caplog.text


@pytest.mark.parametrize("known", [2, 40, 320])
def test_words_that_a_model_lacks_keep_their_neighbours(known, caplog):
    rows = np.random.default_rng(0).permutation(len(WORDS))[:known]
    model = train(teacher=firth.Model(WORDS[rows].tolist(), teachers.MEANINGS[rows]))
    topic = {word: row // SIZE for row, word in enumerate(WORDS)}
    assert all(topic[word] == topic[other] for word, near in model.all_neighbors(k=5) for other, _ in near)
    assert (f"knows only {known} of the 400 words" in caplog.text) == (known < 300)


def test_a_stored_model_teaches_the_words_that_it_has(store):
    store.publish("big", firth.Model(WORDS[2:].tolist(), teachers.MEANINGS[2:]))
    write(Path("corpus.txt"), "\n".join(teachers.lines()))
    run("train", "lsa", "corpus.txt", "--name", "small", "--teacher", "big", "--dimensions", 64)
    model = store.load("small")
    assert synonym_share(model) > 0.95
    assert {word for word, _ in model.neighbors(WORDS[0], 5)} <= set(WORDS[:SIZE])
    assert model.manifest.teacher.items() >= {"name": "big", "revision": 1, "tokens": 0}.items()


def test_a_taught_model_is_stored_updated_aligned_and_exported(taught, store):
    texts = teachers.lines(20, seed=5)
    store.publish("m", taught)
    stored = store.load("m")
    assert stored.manifest.pooling == "idf"
    np.testing.assert_array_equal(stored.embed(texts), taught.embed(texts))

    child = trainer.update(stored, trainer.Corpus.from_texts(teachers.lines(renamed={WORDS[0]: "novel"})))
    assert {word for word, _ in child.neighbors("novel", 5)} <= set(WORDS[:SIZE])
    assert child.idf[child.find("novel")] == pytest.approx(np.median(stored.idf), rel=0.2)
    assert np.linalg.norm(child.vector("novel")) == pytest.approx(np.median(stored.table.matrix.lengths), rel=0.2)
    assert child.manifest.teacher == stored.manifest.teacher
    np.testing.assert_allclose(child.embed(texts), stored.embed(texts), atol=1e-6)

    again = trainer.align(train(method=trainer.Word2Vec(epochs=3, seed=2), teacher=teacher), stored)
    assert store.publish("m", again).live
    assert np.vecdot(store.load("m").embed(texts), stored.embed(texts)).min() > 0.9

    firth.write_vectors(stored, "vectors.bin")
    np.testing.assert_array_equal(firth.read_vectors("vectors.bin").vectors, stored.vectors)


def test_a_small_untaught_corpus_gets_one_line_about_teachers(caplog):
    caplog.set_level(logging.INFO)
    train()
    assert sum("--teacher" in message for message in caplog.messages) == 1
    caplog.clear()
    train(teacher=teacher)
    train([line.split() for line in teachers.lines()])
    assert "--teacher" not in caplog.text
