import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.arrays import lengths
from firth.search import matrix as module
from firth.search.analogies import best_products
from firth.search.matrix import Matrix
from firth.search.shortlist import contenders


@st.composite
def searches(draw):
    """Vectors with copies and zeros among them, unit queries, and a filter of any shape."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = draw(st.integers(1, 200))
    distinct = random.normal(size=(draw(st.sampled_from([2, 20, 1000])), 8)) * (random.random((1, 1)) + 0.5)
    vectors = distinct[random.integers(len(distinct), size=size)] * (random.random((size, 1)) > 0.1)
    vectors = vectors.astype(draw(st.sampled_from([np.float32, np.float16])))
    queries = random.normal(size=(draw(st.sampled_from([1, 3, 12])), 8))
    filters = [None, np.arange(size) < size // 2, *(random.random(size) < share for share in (0, 0.1, 0.7))]
    return vectors, queries / np.linalg.norm(queries, axis=1, keepdims=True), draw(st.sampled_from(filters))


def plain_cosines(vectors, queries, allowed):
    rows = np.flatnonzero(vectors.any(axis=1) & (True if allowed is None else allowed))
    wide = vectors[rows].astype(np.float64)
    return rows, queries @ (wide / np.linalg.norm(wide, axis=1, keepdims=True)).T


@pytest.fixture(params=["small", "large"], scope="module", autouse=True)
def size(request):
    """As large, a matrix keeps no copies, and is read in many pieces by several threads."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "large":
            for name, value in {"SMALL": 0, "SMALL_FLOAT16": 0, "IN_CACHE": 64}.items():
                patch.setattr(module, name, value)
        yield


@settings(max_examples=150)
@given(searches(), st.sampled_from([1, 5, 300]))
def test_a_scan_agrees_with_numpy_and_gives_a_tie_to_the_earlier_row(search, k):
    vectors, queries, allowed = search
    rows, cosines = plain_cosines(vectors, queries, allowed)
    found = Matrix(vectors, lengths(vectors)).scan_each(queries, k, allowed)
    for ranked, scores in zip(found, cosines.round(7), strict=True):
        best = np.argsort(-scores, kind="stable")[:k]
        assert ranked.rows.tolist() == rows[best].tolist()
        assert ranked.scores == pytest.approx(scores[best], abs=1e-12)


@settings(max_examples=100)
@given(searches(), st.sampled_from([1, 5, 300]), st.sampled_from([0, 1, 12]))
def test_products_agree_with_numpy(search, k, negatives):
    vectors, terms, allowed = search
    rows, cosines = plain_cosines(vectors, terms, allowed)
    shares = (1 + cosines) / 2
    scores = shares[negatives:].prod(axis=0) / (shares[:negatives].prod(axis=0) + 1e-6)
    best = np.argsort(-np.log(scores).round(9), kind="stable")[:k]
    found = best_products(Matrix(vectors, lengths(vectors)), terms, min(negatives, len(terms)), k, allowed)
    assert found.rows.tolist() == rows[best].tolist()
    assert found.scores == pytest.approx(scores[best], rel=1e-7)


def test_of_very_many_copies_only_the_first_are_scored_again():
    losses = np.zeros(100_000, np.float32)
    losses[-1] = -1
    places = contenders(losses, 3)
    assert len(places) < 1000
    assert {0, 1, len(losses) - 1} <= set(places.tolist())
