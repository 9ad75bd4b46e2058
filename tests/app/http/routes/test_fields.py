import json

import pytest

import firth
from tests.app.support import ok
from tests.support import serving

HUGE = 2**70 + 1
IDS = ["1", "2", "3", "4", str(HUGE)]
COLUMNS = {
    "id": IDS,
    "kind": ["tea", "tea", "jam", "<b>=1+1\x1b[2J", "true"],
    "price": [1, 2.5, 3, None, HUGE],
    "stock": [True, True, False, True, None],
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    store = firth.Store(tmp_path_factory.mktemp("shop"))
    store.publish("shop", firth.Model(IDS, [[1, row] for row in range(5)]))
    store.annotate("shop", IDS, COLUMNS)
    with serving("--store", store) as api:
        yield api


def words(answer):
    return [result["word"] for result in answer["results"]]


@pytest.mark.parametrize(
    ("clauses", "conditions", "expected"),
    [
        (["kind=tea"], {"kind": "tea"}, ["2"]),
        (["kind=tea", "kind=jam"], {"kind": ["tea", "jam"]}, ["2", "3"]),
        (["price>2", "price<=3", "stock=false"], {"price": {"gt": 2, "lte": 3}, "stock": False}, ["3"]),
        (["id=4"], {"id": 4}, ["4"]),
        ([f"price={HUGE}"], {"price": HUGE}, [str(HUGE)]),
        (["kind=<b>=1+1\x1b[2J"], {"kind": "<b>=1+1\x1b[2J"}, ["4"]),
        (["kind=1"], {"kind": 1}, []),
        (["kind=true"], {"kind": True}, [str(HUGE)]),
        ([], {}, IDS[1:]),
    ],
)
def test_where_in_a_query_string_and_in_a_body(shop, clauses, conditions, expected):
    answer = ok(shop.get("/neighbors", params={"word": "1", "where": clauses}))
    batch = ok(shop.post("/neighbors", json={"words": [1], "where": conditions}))
    analogy = ok(shop.post("/analogy", json={"positive": [1], "where": conditions}))

    assert words(answer) == expected
    assert answer["results"] == batch["items"][0]["results"] == analogy["results"]
    for result in answer["results"]:
        cells = {name: column[IDS.index(result["word"])] for name, column in COLUMNS.items()}
        assert result["fields"] == {name: cell for name, cell in cells.items() if cell is not None}


def test_other_replies_have_fields(shop):
    first = {"id": "1", "kind": "tea", "price": 1, "stock": True}

    assert ok(shop.get("/neighbors?word=1"))["fields"] == first
    assert ok(shop.get("/vocabulary"))["words"][0]["fields"] == first
    assert ok(shop.post("/odd-one-out", json={"words": [1, 3, 4]}))["results"][0]["fields"] == first
    assert ok(shop.get("/models/shop"))["fields"] == {
        "id": "text",
        "kind": "text",
        "price": "number",
        "stock": "boolean",
    }
    assert "fields" not in json.dumps(ok(shop.get("/neighbors?word=1&model=shop@1")))


def test_an_id_may_be_an_integer_of_any_size_but_no_other_number(shop):
    assert ok(shop.post("/vectors", json={"words": [HUGE, 2, 9]}))["vectors"] == [[1, 4], [1, 1], None]
    assert ok(shop.post("/similarity", json={"pairs": [[1, "1"]]}))["scores"] == [1]
    assert words(ok(shop.post("/analogy", json={"a": 1, "b": 2, "c": 3, "exclude": [HUGE]}))) == ["4"]
    assert [shop.post("/vectors", json={"words": [word]}).status_code for word in (1.5, True)] == [422, 422]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("where=colour=red", "The fields are: 'id', 'kind', 'price', 'stock'."),
        ("where=kind=tea&model=shop@1", "Add them with firth annotate"),
        ("where=price>cheap", "must be a number"),
        ("where=", "FIELD=VALUE"),
        ({"colour": "red"}, "The fields are: 'id', 'kind', 'price', 'stock'."),
        ({"price": {"above": 1}}, "gte, gt, lte and lt"),
        ({"price": [1] * 3000}, "at most 2,048 values"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_where_is_a_422(shop, asked, message):
    if isinstance(asked, str):
        reply = shop.get(f"/neighbors?word=1&{asked}")
    else:
        reply = shop.post("/neighbors", json={"words": ["1"], "where": asked})

    assert reply.status_code == 422
    assert message in reply.json()["error"]["message"]
