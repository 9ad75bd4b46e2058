"""Each kernel beside a slow and obvious NumPy version."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import trainer
from tests.support import planted, write
from trainer.kernels import cbow, glove, skip_gram, text, word2vec
from trainer.kernels.lanes import padded
from trainer.kernels.sparse import add_gram, add_product


def matrix(rows, seed, width=20):
    result = padded(rows, width)
    result[:, :width] = np.random.default_rng(seed).uniform(-0.5, 0.5, (rows, width))
    return result


def plain_block(examples, noise, inputs, outputs, negative, rate):
    """One step on examples of (context rows, [(true row, weight)]). Returns the loss and the true pairs' weight."""
    old_inputs, old_outputs = inputs.copy(), outputs.copy()
    loss = total = 0
    for sources, truths in examples:
        hidden = old_inputs[sources].mean(axis=0)
        pairs = [(row, weight, 1) for row, weight in truths]
        pairs += [(n, weight * negative / len(noise), 0) for row, weight in truths for n in noise if n != row]
        total += rate * sum(weight for _, weight in truths)
        for row, weight, label in pairs:
            chance = 1 / (1 + np.exp(-hidden @ old_outputs[row]))
            loss -= rate * weight * np.log(chance if label else 1 - chance)
            outputs[row] += rate * weight * (label - chance) * hidden
            np.add.at(inputs, sources, rate * weight * (label - chance) * old_outputs[row])
    return loss, total


def skip_gram_blocks(words, documents, first, last, phase, window):
    weights = skip_gram.pair_weights(window).reshape(-1, 4)
    side = (len(weights) - 4) // 2
    for start in range(first - phase, last, 4):
        examples = []
        for at in range(max(start, first), min(start + 4, last)):
            near = zip(range(start - side, start + 4 + side), weights[:, at - start], strict=True)
            examples.append(([words[at]], [(words[j], weight) for j, weight in near if documents[j] == documents[at]]))
        yield examples


def cbow_blocks(words, documents, first, last, phase, window):
    quarter = -(-(last - first) // 4)
    for block in range(quarter):
        radius = 1 + (phase + block) % window
        examples = []
        for at in range(first + block, last, quarter):
            near = [j for j in range(at - radius, at + radius + 1) if j != at and documents[j] == documents[at]]
            if near:
                examples.append((words[near], [(words[at], 1)]))
        yield examples


@pytest.mark.parametrize("architecture", ["skip-gram", "cbow"])
@pytest.mark.parametrize(("size", "length", "window"), [(400, 1000, 5), (400, 3, 3), (40, 30, 1), (5, 7, 3)])
def test_word2vec_follows_the_gradient(architecture, size, length, window):
    random = np.random.default_rng(size)
    words, noise = random.integers(size, size=(2, 200), dtype=np.uint32)
    documents = np.cumsum(random.random(200) < 1 / length, dtype=np.int32)
    text = (words, documents, 11, 90, 2)
    rate = np.float32(0.01)
    ours, plain = (matrix(size, 1), matrix(size, 2)), (matrix(size, 1), matrix(size, 2))

    if architecture == "cbow":
        loss = cbow.learn(*text, noise.reshape(-1, 8), *ours, *padded(2, 4, 20), window, 5, rate)
        blocks, fresh = cbow_blocks(*text, window), 8
    else:
        loss = skip_gram.learn(*text, noise, *ours, padded(4, 20), rate * skip_gram.pair_weights(window), 5, 8, 4)
        blocks, fresh = skip_gram_blocks(*text, window), 4

    losses = [plain_block(examples, noise[at * fresh :][:8], *plain, 5, rate) for at, examples in enumerate(blocks)]
    np.testing.assert_allclose(loss, np.sum(losses, axis=0), rtol=1e-3)
    # Where one row is two targets of a block, the second sees the first's step. That is of second order.
    np.testing.assert_allclose(ours, plain, atol=2e-4 if size > 100 else 1e-2)
    assert np.abs(ours[0] - plain[0]).sum() < 0.02 * np.abs(matrix(size, 1) - plain[0]).sum()


@given(st.integers(1, 100))
def test_over_its_four_places_a_word_weighs_each_distance_as_word2vec_does(window):
    weights = skip_gram.pair_weights(window).reshape(-1, 4)
    offsets = np.arange(len(weights))[:, None] - (len(weights) - 4) // 2 - np.arange(4)
    for offset in range(-window - 3, window + 4):
        chance = np.mean([0 < abs(offset) <= radius for radius in range(1, window + 1)])
        assert weights[offsets == offset].sum() / 4 == pytest.approx(chance)
    assert weights.max() <= 1


@given(st.lists(st.integers(-1, 4), max_size=40), st.integers(0, 40), st.integers(0, 40))
def test_subsampling_drops_words_and_then_lone_ones(ids, first, length):
    ids, keep = np.array([*ids, -1], np.int32), np.uint32([1 << 24, 0, 1 << 24, 1 << 24, 1 << 24])
    rows, documents, start, stop = word2vec.subsample(ids, first, first + length, keep, np.uint64(1), 3, 3, 100)
    numbers = np.cumsum(ids < 0)
    kept = [at for at in range(len(ids)) if ids[at] not in (-1, 1)]
    kept = [at for at in kept if np.sum(numbers[kept] == numbers[at]) > 1 and first <= at < first + length]
    assert rows[start:stop].tolist() == [ids[at] + 100 * (ids[at] < 3) for at in kept]
    assert documents[start:stop].tolist() == numbers[kept].tolist()


def test_subsampling_keeps_the_stated_share():
    ids, keep = np.zeros(100_000, np.int32), np.uint32([1 << 22])
    *_, start, stop = word2vec.subsample(ids, 0, len(ids), keep, np.uint64(1), 3, 0, 0)
    assert stop - start == pytest.approx(25_000, rel=0.03)


@given(st.lists(st.floats(1e-9, 1e3), min_size=1, max_size=50))
def test_the_alias_table_holds_every_probability(weights):
    scaled = np.array(weights) / np.mean(weights)
    table = word2vec.alias_table(scaled.copy())
    stands = table[:, 0] / 2**24
    np.testing.assert_allclose(stands + np.bincount(table[:, 1], 1 - stands, len(scaled)), scaled, atol=1e-5)


def test_noise_follows_the_table():
    chances = np.array([0.6, 0.3, 0.09, 0.01])
    drawn = word2vec.draw_noise(word2vec.alias_table(chances * 4), 400_000, np.uint64(7), 0, 0)
    np.testing.assert_allclose(np.bincount(drawn) / len(drawn), chances, rtol=0.05)


def test_changes_that_agree_are_damped_and_others_add():
    rows, before, sums, squares = padded(6, 8), padded(2, 2, 8), padded(3, 2, 8), np.zeros((3, 2))
    rows[2:, :2] = [[1, 0], [1, 0], [1, 0], [0, 1]]  # two threads' copies of two rows
    for thread in range(2):
        word2vec.exchange(rows, 2 + 2 * thread, before[thread], sums, squares, thread + 1)
    np.testing.assert_allclose(rows[:2, :2], [[1 + 1.5 * 2 / 4, 0], [1, 1]], rtol=1e-6)
    assert np.array_equal(rows[4:], rows[:2])


def test_glove_follows_adagrad():
    random = np.random.default_rng(0)
    pairs, goals = random.integers(9, size=(60, 2), dtype=np.uint32), random.random((60, 2), np.float32)
    ours = [matrix(9, 1), np.ones((9, 4), np.float32), matrix(9, 2), np.ones((9, 4), np.float32)]
    plain = words, word_state, contexts, context_state = [array.copy() for array in ours]

    loss = glove.fit_cells(pairs, goals, *ours, np.float32(0.5), np.float32(0.02), np.float32(0.3))

    for (i, j), (target, weight) in zip(pairs, goals, strict=True):
        w, c = words[i].copy(), contexts[j].copy()
        miss = w @ c + word_state[i, 0] + context_state[j, 0] - target
        loss -= weight * miss**2 / 2
        reach = weight * 0.5 * (c @ c / np.sqrt(word_state[i, 1]) + w @ w / np.sqrt(context_state[j, 1]))
        for vector, state, gradient in ((words[i], word_state[i], c), (contexts[j], context_state[j], w)):
            vector -= 0.5 * weight * miss * gradient / np.sqrt(state[1]) / np.clip(reach, 1, 10)
            state[0] -= 0.3 * weight * miss / np.sqrt(state[2])
            state[1:3] += (weight * miss) ** 2 * np.array([0.02 * gradient @ gradient, 1])
    assert loss == pytest.approx(0, abs=1e-3)
    for array, expected in zip(ours, plain, strict=True):
        np.testing.assert_allclose(array, expected, atol=1e-4)


def test_the_gram_product():
    cells = sparse.random_array((30, 12), density=0.2, format="csr", dtype=np.float32, rng=0)
    x, out = matrix(12, 1), padded(12, 20)
    add_gram(cells.indptr.astype(np.int64), cells.indices.astype(np.int32), cells.data, x, out, padded(1, 20))
    np.testing.assert_allclose(out, cells.T @ (cells @ x), atol=1e-5)


def test_the_plain_product():
    cells = sparse.random_array((30, 12), density=0.2, format="csr", dtype=np.float32, rng=0)
    x, out = matrix(12, 1), padded(30, 20)
    add_product(cells.indptr.astype(np.int64), cells.indices.astype(np.int32), cells.data, x, out)
    np.testing.assert_allclose(out, cells @ x, atol=1e-5)


@given(st.lists(st.integers(-2, 3)))
def test_compact(values):
    ids, counts = np.array(values, np.int32), np.zeros(4, np.int64)
    kept = [value for value in values if value != -2]
    expected = [value for at, value in enumerate(kept) if value >= 0 or at == 0 or kept[at - 1] >= 0]
    size, paired = text.compact(ids, counts)
    assert (ids[:size].tolist(), counts.tolist()) == (expected, [values.count(word) for word in range(4)])
    assert paired == any(min(pair) >= 0 for pair in zip(expected, expected[1:], strict=False))  # noqa: RUF007


def test_training_with_cached_kernels_imports_neither_the_compiler_nor_scipy_algebra(tmp_path):
    path = str(write(tmp_path / "text.txt", "\n".join(planted(lines=200))))
    trainer.train(path, trainer.Word2Vec(epochs=1))
    script = f"import sys, trainer; trainer.train({path!r}, trainer.Word2Vec(epochs=1)); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=300).split()
    assert {"numba.np.linalg", "scipy.linalg", "scipy.sparse"} & set(imported) == set()


TRAIN_ON_A_HOST = """
import sys
from llvmlite import binding

features = binding.get_host_cpu_features()
features["avx512f"] = sys.argv[1] == "avx512"
binding.get_host_cpu_features = lambda: features

import trainer
print(trainer.train("text.txt", trainer.Word2Vec(dimensions=20, epochs=1, threads=1)).vectors.tobytes().hex())
"""


def test_one_cache_for_a_generic_target_serves_hosts_of_either_width(tmp_path):
    write(tmp_path / "text.txt", "\n".join(planted(lines=200)))
    env = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    wide, narrow = (
        subprocess.check_output([sys.executable, "-c", TRAIN_ON_A_HOST, host], env=env, timeout=300)
        for host in ("avx512", "avx2")
    )
    assert wide == narrow
