from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import firth
import trainer
from tests.support import random_model, small, write

MODEL = small(a=[1, 0, 0], b=[1, 1, 0], c=[0, 0, 1], d=[-0.2, 0.7, 1], e=[-1, -1, 0])


def score(task, content, model=MODEL):
    [result] = trainer.evaluate(model, **{task: write(Path("test.txt"), content)})
    return result


@pytest.fixture(scope="module")
def peer(gensim, starter):
    peer = gensim.models.KeyedVectors(starter.dimensions)
    peer.add_vectors(list(starter.words), starter.vectors.astype(np.float32))
    return peer


def test_analogies_agree_with_gensim(gensim, starter, peer):
    path = gensim.test.utils.datapath("questions-words.txt")
    [ours] = trainer.evaluate(starter, analogy=path, top=8000)
    accuracy, sections = peer.evaluate_word_analogies(path, restrict_vocab=8000)
    assert ours.score == pytest.approx(accuracy, abs=1e-3)
    assert [s["covered"] for s in ours.sections] == [len(s["correct"] + s["incorrect"]) for s in sections[:-1]]
    semantic = [len(s[verdict]) for s in sections[:5] for verdict in ("correct", "incorrect")]
    assert ours.details["semantic"] == pytest.approx(sum(semantic[::2]) / sum(semantic), abs=2e-3)


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
def test_similarity_agrees_with_gensim(gensim, starter, peer, name):
    path = gensim.test.utils.datapath(name)
    [ours] = trainer.evaluate(starter, similarity=path)
    _, spearman, unknown = peer.evaluate_word_pairs(path)
    assert ours.score == pytest.approx(spearman.statistic, abs=1e-4)
    assert 100 - 100 * ours.covered / ours.total == pytest.approx(unknown)


def test_coverage_stands_beside_the_score():
    result = score("analogy", "a b c d\nA B C D\na b c e\na b c zzz\n")
    assert (result.covered, result.total, result.score, result.details["overall"]) == (3, 4, 2 / 3, 2 / 4)
    result = score("similarity", "a b 9\na c 5\na e 1\na zzz 3\n")
    assert (result.covered, result.total, result.score) == (3, 4, pytest.approx(1))


def test_a_section_without_answers_has_no_score():
    result = score("analogy", ": empty\r\n: unknown\r\nw x y z\r\n\r\n: real\r\na\tb\tc\td\r\n")
    assert [tuple(section.values()) for section in result.sections] == [
        ("empty", None, 0, 0),
        ("unknown", None, 0, 1),
        ("real", 1, 1, 1),
    ]
    assert (result.score, result.covered, result.total) == (1, 1, 2)


def test_related_is_the_hit_rate_at_ten():
    model = random_model()
    near = [word for word, _ in model.neighbors("w0", k=11)]
    result = score("related", f"query\texpected\nw0\t{near[9]}\nw0\t{near[10]}\nzzz\tw0\n", model)
    assert (result.score, result.covered, result.total) == (0.5, 2, 3)


def test_models_are_compared_on_what_they_all_cover():
    fewer = firth.Model(MODEL.words[:4], MODEL.vectors[:4])
    results = trainer.evaluate([MODEL, fewer], analogy=write(Path("q.txt"), "a b c d\na b c e\n"))
    assert [(result.score, result.covered, result.own_covered) for result in results] == [(1, 1, 2), (1, 1, 1)]


def test_classification_agrees_with_scikit_learn():
    model, random = random_model(), np.random.default_rng(0)
    texts = [" ".join(random.choice(model.words, 3)) for _ in range(900)]
    vectors = model.embed(texts, weighted=False)
    labels = np.array(["x", "y", "z"])[(vectors[:, :3] + random.normal(0, 0.1, (900, 3))).argmax(axis=1)]
    lines = [f"{label}\t{text}\n" for label, text in zip(labels, texts, strict=True)]
    paths = write(Path("train.tsv"), "".join(lines[:600])), write(Path("test.tsv"), "".join(lines[600:]))
    [ours] = trainer.evaluate(model, classification=paths)
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(vectors[:600], labels[:600])
    assert ours.score == pytest.approx(peer.score(vectors[600:], labels[600:]), abs=0.02)
    assert ours.details["macro_f1"] == pytest.approx(
        f1_score(labels[600:], peer.predict(vectors[600:]), average="macro"), abs=0.02
    )
    assert ours.details["majority"] == np.mean(labels[600:] == max("xyz", key=list(labels[:600]).count))
