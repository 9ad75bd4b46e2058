"""`/predict`, on models that were stored in format 1."""

import shutil

import pytest

import firth
from firth.text.tokenizer import Tokenizer
from tests.app.support import ok, pairs
from tests.support import ROOT, serving, small

FIXTURES = ROOT / "tests/fixtures/format-1"
MODEL = firth.load("cbow", FIXTURES)
A, B = MODEL.words[:2]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server whose store has lost every context vector since it started, and some before."""
    store = shutil.copytree(FIXTURES, tmp_path_factory.mktemp("predicting") / "store")
    (store / "skip-gram/2/state-context.npy").unlink()
    firth.Store(store).publish("ids", small(a=[1, 0], b=[1, 1]).replace(tokenizer=Tokenizer("whitespace")))
    with serving("--store", store) as api:
        (store / "cbow/1/state-context.npy").unlink()
        yield api


def test_both_methods_answer_as_python_does(served):
    answer = ok(served.get("/predict", params={"model": "cbow", "word": [A, "zzz", B], "k": 3}))
    assert pairs(answer) == MODEL.predict([A, B], 3)
    assert (answer["model"], answer["version"], answer["unknown"]) == ("cbow", 1, ["zzz"])
    body = {"model": "cbow", "words": [A, B], "k": 2, "exclude": [answer["results"][0]["word"]]}
    assert pairs(ok(served.post("/predict", json=body))) == pairs(answer)[1:]


@pytest.mark.parametrize(
    ("query", "status", "message"),
    [
        ("model=cbow&word=zzz&word=qqq", 404, "'zzz', 'qqq' are not in cbow@1"),
        ("model=cbow", 422, "word"),
        (f"model=cbow&word={A}&only={B}", 422, "need POST"),
        (f"model=cbow&word={A}&guess=true", 422, "guesses no word"),
        (f"model=glove&word={A}", 422, "its method is glove"),
    ],
)
def test_errors(served, query, status, message):
    reply = served.get(f"/predict?{query}")
    assert reply.status_code == status
    assert message in reply.json()["error"]["message"]


def test_damaged_context_vectors_fail_only_predictions(served):
    assert "state-context.npy is missing" in served.get(f"/predict?model=skip-gram&word={A}").text
    ok(served.get(f"/neighbors?model=skip-gram&word={A}"))


def test_a_text_of_ids_lists_those_that_were_dropped(served):
    answer = ok(served.post("/neighbors", json={"model": "ids", "texts": ["a 22999"]}))
    assert (pairs(answer["items"][0])[0][0], answer["unknown"]) == ("b", ["22999"])


def test_the_card_says_whether_a_model_predicts(served):
    assert [ok(served.get(f"/models/{name}"))["predicts"] for name in ("cbow", "glove")] == [True, False]
