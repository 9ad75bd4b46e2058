import operator
import pickle
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.errors import InvalidInput
from firth.search.fields import Fields
from firth.search.where import Where

NUMBERS = st.integers(-3, 12) | st.sampled_from([2**53, 2**53 + 1, 2.0**53, 10**30, 1e30, 0.1, 2.5, -0.0, 1e-320])
VALUES = {
    "number": NUMBERS | st.floats(allow_nan=False, allow_infinity=False),
    "text": st.text("ab=< \n\0é😀7", max_size=2),
    "boolean": st.booleans(),
    "date": st.dates(date(2025, 12, 25), date(2026, 1, 5)).map(str),
}
COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}
SIGNS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


def kept(fields, where):
    return np.flatnonzero(fields.mask(Where.of(where))).tolist()


@st.composite
def columns_and_where(draw):
    size = draw(st.integers(0, 15))
    columns = {}
    where = {}
    for name in draw(st.sets(st.sampled_from(list(VALUES)), min_size=1)):
        values = VALUES[name]
        cells = st.lists(values, max_size=3) if draw(st.booleans()) else values
        columns[name] = draw(st.lists(st.none() | cells, min_size=size, max_size=size))
        ranges = st.dictionaries(st.sampled_from(list(SIGNS)), values, min_size=1)
        where[name] = draw(values | st.lists(values, max_size=20) | (ranges if name in ("number", "date") else values))
    return columns, where


def holds(cell, wanted):
    if isinstance(cell, list):
        return any(holds(each, wanted) for each in cell)
    if cell is None:
        return False
    if isinstance(wanted, dict):
        return all(COMPARISONS[bound](cell, value) for bound, value in wanted.items())
    return cell in wanted if isinstance(wanted, list) else cell == wanted


def clauses(name, wanted):
    if isinstance(wanted, dict):
        return [f"{name}{SIGNS[bound]}{value}" for bound, value in wanted.items()]
    return [f"{name}={value}" for value in (wanted if isinstance(wanted, list) else [wanted])]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(columns_and_where())
def test_any_where_equals_a_plain_filter(case):
    columns, where = case
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    fields = pickle.loads(pickle.dumps(Fields.of(columns)))

    assert [fields.row(at) for at in range(len(rows))] == [
        {name: cell for name, cell in row.items() if cell is not None} for row in rows
    ]
    for part in [where, *({name: wanted} for name, wanted in where.items())]:
        expected = [at for at, row in enumerate(rows) if all(holds(row[name], part[name]) for name in part)]
        assert kept(fields, part) == expected
        if [] not in part.values():
            assert kept(fields, [clause for name in part for clause in clauses(name, part[name])]) == expected


@settings(max_examples=50, derandomize=True, deadline=None)
@given(columns_and_where(), st.data())
def test_taken_rows_keep_their_fields(case, data):
    fields = Fields.of(case[0])
    rows = data.draw(st.lists(st.integers(-1, len(fields) - 1)))

    taken = fields.take(np.array(rows, int))

    assert [taken.row(at) for at in range(len(rows))] == [fields.row(row) if row >= 0 else {} for row in rows]


SHOP = Fields.of(
    {
        "id": ["7", "007", "1", "true"],
        "price": [7, 7.5, 10**30 + 1, float("nan")],
        "stock": [True, False, None, np.True_],
        "added": ["2026-01-31", "2026-01-31 23:30", "2026-02-01T00:30+01:00", "2026-02-01"],
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"id": 7}, [0]),
        ({"id": 1}, [2]),
        ({"id": True}, [3]),
        ({"id": np.array([7, 1])}, [0, 2]),
        ("id=007", [1]),
        ("price=7.0", [0]),
        ("price >= 7.5", [1, 2]),
        (f"price={10**30}", []),
        ({"price": Decimal("7.5")}, [1]),
        (["price=7", "price=7.5", "price>7"], [1]),
        ("stock=TRUE", [0, 3]),
        ("stock=0", [1]),
        ("added<=2026-01-31", [0, 1, 2]),
        ("added>2026-01-31", [3]),
        ({"added": {"gte": datetime(2026, 1, 31, 12)}}, [1, 2, 3]),
    ],
)
def test_a_value_is_read_as_its_field_means_it(where, rows):
    assert kept(SHOP, where) == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("colour=red", "no field 'colour'. The fields are: 'id', 'price', 'stock', 'added'"),
        ("price=cheap", "must be a number such as 4.5, not 'cheap'"),
        ("price<nan", "must be a number"),
        ("stock=maybe", "true or false"),
        ("id>5", "only numbers and ISO dates have ranges"),
        ("added>31/01/2026", "a date such as 2026-01-31"),
        ("price", "FIELD=VALUE"),
        ("price!=5", "has no !="),
        ({"price": {"$gt": 5}}, "made of gte, gt, lte and lt"),
        ({"price": None}, "text, a finite number, true or false, not None"),
        ({"price": [[1]]}, "text, a finite number"),
        ({"price": 10**5000}, "4,000 digits"),
        (5, "a dict such as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_where_is_explained(where, message):
    with pytest.raises(InvalidInput, match=message):
        kept(SHOP, where)


def test_odd_cells_become_plain_values():
    fields = Fields.of({"size": [1, "XL", True], "tags": ["a", ("b", None), None], "more": [{"a": 1}, b"\1", None]})

    assert fields.kinds == {"size": "text", "tags": "list of text", "more": "text"}
    assert [fields.row(at) for at in range(3)] == [
        {"size": "1", "tags": ["a"], "more": '{"a": 1}'},
        {"size": "XL", "tags": ["b"], "more": "01"},
        {"size": "true"},
    ]
