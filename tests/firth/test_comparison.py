import json

import numpy as np

import firth
from tests.support import run, small

TOPICS, SIZE, VAGUE = 30, 12, 40


def trained(seed, swapped=()):
    """Words in tight topics, after frequent words that are near nothing. Each seed has its own axes and noise."""
    random = np.random.default_rng(seed)
    words = [f"vague{i}" for i in range(VAGUE)] + [f"t{t}w{w}" for t in range(TOPICS) for w in range(SIZE)]
    centres = np.vstack([np.zeros((VAGUE, 200)), random.normal(size=(TOPICS, 200)).repeat(SIZE, axis=0)])
    vectors = centres + 0.4 * random.normal(size=centres.shape)
    rows = [words.index(word) for word in swapped]
    vectors[rows] = vectors[rows[::-1]]
    return firth.Model(words, vectors)


def test_changes_of_meaning_come_before_words_whose_neighbours_are_chance():
    swapped = ["t1w0", "t5w3", "t9w2", "t20w7"]
    found = firth.diff(trained(0), trained(1, swapped))
    assert {change.word for change in found.changed[:4]} == set(swapped)


def test_models_that_share_few_words_or_none():
    before = small(pad=[0, 0], a=[1, 0], b=[1, 1])
    found = firth.diff(before, small(pad=[0, 0], a=[1, 0], c=[0, 1]))
    assert [change.word for change in found.changed] == ["a"]
    found = firth.diff(before, small(x=[1], y=[2]))
    assert (found.overlap, found.changed) == (None, [])


def test_a_word_that_one_model_lacks_is_said_to_be_missing(store):
    store.publish("m", small(a=[1, 0], b=[1, 1], gone=[0, 1]))
    store.publish("m", small(a=[1, 0], b=[1, 1], new=[0, 1]))
    command = "diff", "m@1", "m@2", "--word", "gone", "--word", "new", "--word", "a"
    assert {"gone is not in m@2", "new is not in m@1", "a keeps 50%"} < set(run(*command).stdout.splitlines())
    assert [change["overlap"] for change in json.loads(run(*command, "--json").stdout)["changed"]] == [None, None, 0.5]
