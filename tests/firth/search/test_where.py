import pickle

import numpy as np
import pytest

import firth
from firth.errors import InvalidInput
from tests.support import random_model, small, units


@pytest.fixture(scope="module")
def model():
    plain = random_model()
    return plain.annotated(plain.words, {"n": range(300), "odd": [row % 2 == 1 for row in range(300)]})


SEARCHES = {
    "word": lambda model, **options: [model.neighbors("w1", **options)],
    "words": lambda model, **options: model.neighbors_of(["w1", "w2"], **options),
    "texts": lambda model, **options: model.neighbors_of_texts(["w1 w2"], **options),
    "vectors": lambda model, **options: model.neighbors_of_vectors([np.ones(16)], **options),
    "all": lambda model, **options: [found for _, found in model.all_neighbors(**options)],
    "add": lambda model, **options: [model.analogy("w1", "w2", "w3", **options)],
    "mul": lambda model, **options: [model.analogy("w1", "w2", "w3", method="mul", **options)],
    "analogies": lambda model, **options: model.analogies([["w1", "w2", "w3"]] * 9, k=3, exact=True, **options),
}


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_every_search_takes_where_and_gives_fields(model, search):
    others = {"top": 200, "exclude": ["w101"]}

    found = search(model, where={"odd": True, "n": {"gte": 100}}, **others)

    assert found == search(model, only=[f"w{row}" for row in range(101, 300, 2)], **others)
    assert all(found)
    assert all(each.fields == {"n": int(each.word[1:]), "odd": True} for results in found for each in results)


def test_a_result_with_fields_is_still_a_pair(model):
    [found] = model.neighbors("w1", where="n=7")
    word, score = found

    assert dict([found]) == {"w7": score}
    assert pickle.loads(pickle.dumps(found)).fields == found._replace(score=0).fields == {"n": 7, "odd": True}
    assert repr(found) == f"Neighbor(word='{word}', score={score}, fields={{'n': 7, 'odd': True}})"
    assert random_model().neighbors("w1")[0].fields == {}


def test_fields_follow_their_words_through_replace_and_pickle(model):
    other = pickle.loads(pickle.dumps(model.replace(words=["w9", "w4", "x"], vectors=np.eye(3))))

    assert [each.fields.get("n") for each in other.neighbors("x")] == [9, 4]


def test_a_word_prefers_the_id_with_its_own_spelling():
    model = small(tea=[1, 0], jam=[1, 1]).annotated(["Tea", "tea", "TEA", "Jam", 7], {"n": range(5)})

    assert [model.fields.row(row) for row in range(2)] == [{"n": 1}, {"n": 3}]


def test_mistakes_are_explained(model):
    with pytest.raises(InvalidInput, match=r"no field 'n', nor any other\. Add them with firth annotate"):
        random_model().neighbors("w1", where={"n": 1})
    with pytest.raises(InvalidInput, match="The id '7' is given more than once"):
        model.annotated([7, "7"], {"n": [1, 2]})
    with pytest.raises(InvalidInput, match="2 ids need as many rows of fields, not 1"):
        model.annotated(["a", "b"], {"n": [1]})


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """With inverted lists. `side` ranks the words along one direction, so its ranges are regions of the space."""
    model = random_model(20_000, 32)
    lots = np.random.default_rng(0).permutation(len(model))
    store = firth.Store(tmp_path_factory.mktemp("indexed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("firth.search.calibration.LARGE", 0)
        store.publish("m", model.annotated(model.words, {"lot": lots, "side": model.vectors[:, 0].argsort().argsort()}))
    return store.load("m")


@pytest.mark.parametrize("field", ["lot", "side"])
@pytest.mark.parametrize("kept", [18_000, 10_000, 2000, 200, 2])
def test_filtered_searches_find_what_numpy_does(indexed, field, kept):
    rows = np.arange(0, len(indexed), 200)
    cosines = units(indexed.vectors[rows]) @ units(indexed.vectors).T
    cosines[:, [indexed.fields.row(row)[field] >= kept for row in range(len(indexed))]] = -np.inf
    cosines[range(len(rows)), rows] = -np.inf
    best = [{f"w{row}" for row in np.argpartition(-line, 10)[:10] if line[row] > -2} for line in cosines]

    found = indexed.neighbors_of([f"w{row}" for row in rows], where={field: {"lt": kept}})

    assert indexed.table.index.lists
    assert list(map(len, found)) == list(map(len, best))
    assert all(each.fields[field] < kept for results in found for each in results)
    assert np.mean([len(dict(a).keys() & b) / len(b) for a, b in zip(found, best, strict=True)]) >= 0.99
