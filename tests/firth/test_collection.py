import pickle
from pathlib import Path

import pytest

import firth
import trainer
from firth.errors import InvalidInput, WrongKind
from tests.documents import ARTICLES, HOSTILE, help_desk, ids, of_texts
from tests.support import small

MODES = ["hybrid", "vector", "lexical"]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return help_desk(path=tmp_path_factory.mktemp("desk") / "articles.jsonl")


def test_meaning_finds_what_words_do_not(desk):
    assert ids(desk.search("guitar", k=1)) == ids(desk.search("guitar", k=1, mode="vector")) == ["7"]
    assert desk.search("guitar", mode="lexical") == []


@pytest.mark.parametrize("query", ["xk4471", "XK4471", "przybyszewski", "a car engine with xk4471 xk4471 printer"])
def test_words_find_what_the_model_lacks(desk, query):
    assert "code" in ids(desk.search(query, k=1 if " " not in query else 2))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("query", ["", " \n", "?!", "qzxqzx xk4472"])
def test_nothing_to_go_on_finds_nothing(desk, query, mode):
    assert desk.search(query, mode=mode) == []


def test_an_unknown_code_finds_only_its_own_document(desk):
    assert desk.search("xk4471") == [("code", 1, {"title": "Fault", "year": 2021})]


@pytest.mark.parametrize("mode", MODES)
def test_a_filter_only_takes_documents_out(desk, mode):
    everything = desk.search("the car and the piano", mode=mode)
    filtered = desk.search("the car and the piano", mode=mode, where={"language": "en", "year": {"gte": 2020}})
    assert filtered == [hit for hit in everything if hit.id in ("car", "7")]
    assert desk.search("the car and the piano", mode=mode, min_score=everything[1].score) == everything[:2]
    assert desk.search("the car and the piano", mode=mode, where={"year": 1}) == []


def test_more_like_this(desk):
    assert ids(desk.search(like="car", k=1)) == ids(desk.search(like="car", k=1, mode="vector")) == ["bus"]
    assert sorted(ids(desk.search(like=7))) == ["bus", "car", "code", "soup"]
    assert ids(desk.search(like="soup", mode="lexical")) == ["7"]  # they share "and"
    assert desk.search(like="empty") == []
    with pytest.raises(firth.UnknownDocument, match="'CAR'"):
        desk.search(like="CAR")


@pytest.mark.parametrize("mode", MODES)
def test_a_long_document_is_found_by_any_passage_and_comes_once(starter, mode):
    long = "piano violin " * 400 + "engine truck " * 10
    collection = of_texts([long, "a piano", "soup", "the violin"], starter, passage=20)
    assert len(collection.table) == 44
    assert ids(collection.search("truck engine", k=1, mode=mode)) == ["1"]
    assert sorted(ids(collection.search("piano violin", k=3, mode=mode))) == ["1", "2", "4"]


def test_a_whole_spelling_beats_a_shared_stem():
    collection = of_texts(["Kowalski " * 9] * 20 + ["Kowalczyk" + " a" * 8] + ["a " * 9] * 500, small(a=[1, 0]))
    assert ids(collection.search("kowalczyk", k=2)) == ["21", "1"]


@pytest.mark.parametrize(
    ("query", "found"),
    [("北京", "1"), ("ete", "2"), ("homme", "2"), ("книгами", "3"), ("STRASSE", "4"), ("iphone", "1")],
)
def test_no_language_is_assumed(query, found):
    texts = ["我在北京买了iPhone手机", "l'homme de l'été", "новая книга", "die Straße"]
    assert ids(of_texts(texts, small(a=[1, 0])).search(query)) == [found]


def test_a_very_long_query_does_not_overflow():
    words = [f"w{at}" for at in range(3000)]
    collection = of_texts([" ".join(words), " ".join(words[:100]), "z"], small(a=[1, 0]), passage=5000)
    first, second = collection.search(" ".join(words), mode="lexical")
    assert (first.id, second.id) == ("1", "2")
    assert first.score / collection.postings.unit > 1 << 16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a text"),
        ({"text": "a", "like": "car"}, "either a text"),
        ({"text": 3}, "text must be a string"),
        ({"like": 1.5}, "a document's id"),
        ({"text": "a", "mode": "both"}, "one of hybrid, vector, lexical"),
        ({"text": "a", "top": 3}, "no option 'top'"),
        ({"text": "", "where": {"text": "x"}}, "'title', 'language', 'year'"),
    ],
)
def test_bad_searches(desk, options, message):
    with pytest.raises(InvalidInput, match=message):
        desk.search(**options)


def test_it_is_stored_whole_and_outlives_its_model(store, starter):
    store.publish("m", starter)
    built = help_desk(model=store.load("m"))
    store.publish("faq", built)
    store.delete("m")
    loaded = store.load("faq")
    assert (loaded.manifest.indexed_with, len(loaded), 7 in loaded) == ("m@1", 6, True)
    assert loaded.search("truck") == built.search("truck") == pickle.loads(pickle.dumps(loaded)).search("truck")
    assert loaded.search("truck")[0].fields == {"title": HOSTILE, "language": "sv", "year": 2022}
    assert b"new engine" not in b"".join(path.read_bytes() for path in Path("artifacts/faq/1").iterdir())
    store.publish("half", loaded, dtype="float16")
    assert ids(store.load("half").search("truck")) == ids(built.search("truck"))


def test_it_works_from_s3(bucket, desk):
    bucket.publish("faq", desk)
    assert bucket.load("faq").search("truck", where="year>=2021") == desk.search("truck", where="year>=2021")


def test_it_is_never_the_default_and_never_takes_a_models_name(store, desk):
    store.publish("faq", desk)
    assert store.default() is None
    store.publish("m", small(a=[1, 0]))
    assert store.default() == "m"
    for name, other in (("m", desk), ("faq", small(a=[1, 0]))):
        with pytest.raises(WrongKind, match="Choose another --name"):
            store.publish(name, other, promote=True)
        assert store.versions(name) == [1]


def test_a_version_that_loses_documents_or_fields_is_held_back(store, desk, starter):
    store.publish("faq", desk)
    assert "2 documents" in store.publish("faq", help_desk(ARTICLES[:2])).held_back
    assert "--keep 'title'" in store.publish("faq", of_texts(["a"] * 6, starter)).held_back
    assert store.publish("faq", help_desk(model=small(car=[1, 0]))).live


def test_what_takes_a_model_says_that_this_is_none(desk, starter):
    texts = trainer.Corpus.from_texts(["a b"])
    for call in (
        lambda: desk.neighbors("car"),
        lambda: trainer.update(desk, texts),
        lambda: trainer.align(starter, desk),
        lambda: firth.diff(starter, desk),
        lambda: firth.write_vectors(desk, "out.txt"),
        lambda: trainer.index(texts, desk),
    ):
        with pytest.raises(InvalidInput, match=r"(?i)collection"):
            call()
