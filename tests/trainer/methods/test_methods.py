"""One suite for every method: plant a pattern, and ask for it back."""

from dataclasses import replace
from pathlib import Path
from threading import Barrier

import numpy as np
import pytest

import trainer
from firth import FirthError
from tests.support import planted, purity, write
from trainer import LSA, Corpus, GloVe, Word2Vec
from trainer.kernels import skip_gram
from trainer.methods import glove
from trainer.methods.word2vec.plan import Plan

METHODS = {
    "skip-gram": Word2Vec(dimensions=12),
    "cbow": Word2Vec(dimensions=12, architecture="cbow"),
    "glove": GloVe(dimensions=12),
    "lsa-document": LSA(dimensions=12),
    "lsa-window": LSA(dimensions=12, context="window"),
}
every_method = pytest.mark.parametrize("settings", METHODS.values(), ids=METHODS)
gradient_methods = pytest.mark.parametrize("settings", list(METHODS.values())[:3], ids=list(METHODS)[:3])


@pytest.fixture(autouse=True)
def _threads_for_few_words(monkeypatch):
    """GloVe would otherwise train the small vocabularies here on one thread, whatever was asked for."""
    monkeypatch.setattr(glove, "WORDS_PER_THREAD", 6)


@every_method
@pytest.mark.parametrize("change", [{}, {"threads": 16}, {"threads": 64}, {"subwords": True}], ids=str)
def test_the_pattern_comes_back(corpus, settings, change):
    assert purity(trainer.train(corpus, replace(settings, **change))) > 0.97


@gradient_methods
def test_many_threads_on_a_larger_vocabulary(settings):
    corpus = Corpus.from_texts(planted(topics=600, size=15, lines=40_000))
    assert purity(trainer.train(corpus, replace(settings, threads=16, dimensions=32))) > 0.95


@pytest.mark.parametrize("threads", [2, 16])
def test_glove_threads_work_at_once_on_separate_rows(corpus, monkeypatch, threads):
    turns = [[]]
    losses = []
    cells = []
    everyone = Barrier(threads, action=lambda: turns.append([]), timeout=30)
    fit_cells = glove.fit_cells

    def watched(pairs, goals, words, word_state, contexts, context_state, **rates):
        turns[-1].extend([words.ctypes.data, contexts.ctypes.data])
        everyone.wait()
        loss = fit_cells(pairs, goals, words, word_state, contexts, context_state, **rates)
        losses.append(loss)
        cells.append(len(pairs))
        return loss

    monkeypatch.setattr(glove, "fit_cells", watched)
    model = trainer.train(corpus, GloVe(dimensions=12, epochs=2, threads=threads))
    assert np.mean(model.manifest.loss) == pytest.approx(sum(losses) / sum(cells))
    assert [len(set(blocks)) for blocks in turns[:-1]] == [2 * threads] * (2 * threads)


def test_many_threads_keep_frequent_words_steady():
    words = np.random.default_rng(0).zipf(1.1, (2000, 1000)) % 20_000
    path = write(Path("zipf.txt"), "\n".join(" ".join(map(str, line)) for line in words.tolist()))
    few, many = (trainer.train(path, Word2Vec(dimensions=32, epochs=3, threads=n)).manifest.loss[-1] for n in (2, 16))
    assert many == pytest.approx(few, rel=0.02)


@every_method
def test_one_thread_repeats_exactly(corpus, settings):
    first, second, other = (trainer.train(corpus, replace(settings, threads=1, seed=seed)) for seed in (1, 1, 2))
    assert first.vectors.tobytes() == second.vectors.tobytes() != other.vectors.tobytes()


@every_method
def test_two_word_documents(settings):
    assert purity(trainer.train(Corpus.from_texts(planted(lines=20_000, length=2)), settings)) > 0.95


@every_method
def test_one_long_line_is_trained_to_its_end(settings):
    path = write(Path("line.txt"), "a b " * 10_000 + "x y " * 500)
    model = trainer.train(path, replace(settings, dimensions=3, sample=0))
    assert dict(zip(model.words, model.counts, strict=True)) == {"a": 10_000, "b": 10_000, "x": 500, "y": 500}
    raw = model.training_state().word if model.training_state else model.vectors
    assert np.linalg.norm(raw[2:], axis=1).min() > 0.4  # they start shorter than this


@pytest.mark.parametrize("architecture", ["skip-gram", "cbow"])
@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ({"length": 80, "lines": 500}, {"window": 30, "epochs": 5}),
        ({}, {"negative": 25, "epochs": 5}),
        ({"length": 80, "lines": 500}, {"window": 30, "negative": 25, "epochs": 5}),
        ({"topics": 2, "size": 3}, {"sample": 0, "epochs": 5}),
        ({"topics": 2, "size": 3}, {}),
        (
            {"topics": 2, "size": 3, "length": 80, "lines": 300},
            {"window": 30, "negative": 25, "sample": 0, "epochs": 5},
        ),
        ({"topics": 500, "size": 3, "length": 100, "lines": 2000}, {"negative": 15, "epochs": 5}),
        ({}, {"dimensions": 1000, "epochs": 2}),
        ({}, {"window": 1, "negative": 1}),
        ({}, {"vectors": "word"}),
        ({}, {"vectors": "context"}),
    ],
    ids=str,
)
def test_word2vec_survives_legal_extremes(architecture, threads, shape, options):
    settings = Word2Vec(**{"dimensions": 24, "architecture": architecture, "threads": threads} | options)
    assert purity(trainer.train(Corpus.from_texts(planted(**shape)), settings), k=2) > 0.95


@pytest.mark.parametrize("dimensions", [5, 300])
def test_glove_at_other_widths(dimensions):
    assert purity(trainer.train(Corpus.from_texts(planted(topics=4)), GloVe(dimensions=dimensions))) > 0.95


def test_cbow_is_stable_with_a_wide_window_and_a_high_rate():
    random = np.random.default_rng(0)
    texts = [
        [f"t{topic}w{word}" if word < 10 else f"common{word}" for word in random.integers(20, size=200)]
        for topic in random.integers(30, size=400)
    ]
    settings = Word2Vec(architecture="cbow", window=50, learning_rate=0.4, epochs=5, dimensions=32, threads=1)
    assert purity(trainer.train(Corpus.from_texts(texts), settings), k=9) > 0.95


def test_a_wild_rate_is_lowered_or_named(caplog):
    texts = ["a b c"] * 1000
    for architecture in ("skip-gram", "cbow"):
        model = trainer.train(Corpus.from_texts(texts), Word2Vec(architecture=architecture, learning_rate=1e30))
        assert model.manifest.settings["learning_rate"] < 1
    assert "The learning rate is lowered" in caplog.text
    with pytest.raises(FirthError, match=r"diverged in epoch 1 at learning rate 1e\+30\. Lower --learning-rate"):
        trainer.train(Corpus.from_texts(texts), GloVe(learning_rate=1e30))


@gradient_methods
def test_loss_is_reported_for_each_epoch_on_any_threads(corpus, settings):
    reports = []
    one = trainer.train(corpus, replace(settings, epochs=6, threads=1), progress=reports.append).manifest.loss
    two = trainer.train(corpus, replace(settings, epochs=6, threads=2)).manifest.loss
    assert [(report.epoch, report.loss) for report in reports if report.epoch] == list(enumerate(one, 1))
    assert reports[-1].done == reports[-1].total
    assert one[-1] < one[0]
    # GloVe fits this corpus almost exactly, and what little loss is left depends on the order of the tiles.
    assert two[-1] == pytest.approx(one[-1], rel=0.1, abs=one[0] / 100)


@pytest.mark.parametrize("threads", [1, 2])
def test_no_share_of_a_large_loss_is_lost(corpus, monkeypatch, threads):
    losses, calls = iter([134_217_728.0]), []
    monkeypatch.setattr(Plan, "rate_of", lambda *_: np.float32(1))
    monkeypatch.setattr(skip_gram, "learn", lambda *_: calls.append(1) or (next(losses, 1.0), 1.0))
    [mean] = trainer.train(corpus, Word2Vec(epochs=1, threads=threads)).manifest.loss
    assert mean == (134_217_728 + len(calls) - 1) / len(calls)


def test_small_corpora_get_more_epochs_and_less_subsampling(corpus):
    settings = trainer.train(corpus, Word2Vec(dimensions=4)).manifest.settings
    assert settings["epochs"] == 50
    assert settings["sample"] > 1 / 96


def test_words_are_chosen_and_ordered_by_count_then_spelling():
    model = trainer.train(
        Corpus.from_texts(["d c b b a e " + "x" * 1001] * 2 + ["f a"]), Word2Vec(min_count=2, max_words=4)
    )
    assert (model.words, model.counts.tolist()) == (["b", "a", "c", "d"], [4, 3, 2, 2])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda c: Word2Vec(dimensions=0), "--dimensions must be at least 1"),
        (lambda c: Word2Vec(window=2.5), "--window must be a whole number"),
        (lambda c: Word2Vec(architecture="sg"), "one of skip-gram, cbow"),
        (lambda c: GloVe(learning_rate=float("nan")), "finite"),
        (lambda c: GloVe(learning_rate=0), "above 0"),
        (lambda c: LSA(weighting="ppmi"), "With --context document"),
        (lambda c: LSA(window=3), "only with --context window"),
        (lambda c: trainer.train(c, LSA(dimensions=97)), "97 dimensions from 96 words. Lower --dimensions"),
        (
            lambda c: trainer.train(Corpus(c, document="file"), LSA(dimensions=9, passage=0)),
            "from 1 documents.*--passage",
        ),
        (lambda c: trainer.train(c, Word2Vec(min_count=9999)), "Lower --min-count"),
        (lambda c: trainer.train("no such file"), "no such file or folder"),
        (lambda c: trainer.train([["a", "b"]]), "Corpus.from_texts"),
    ],
)
def test_a_bad_request_names_its_cause(corpus, attempt, message):
    with pytest.raises(FirthError, match=message):
        attempt(corpus)
