import json

import pytest

from firth.errors import BadFile
from firth.tables import open_table
from trainer.corpus.kept_fields import FieldReader


def read(path, text, names):
    path.write_text(text)
    table = open_table(path, names)
    reader = FieldReader(names)
    for batch in table.batches([0, *table.find(names)]):
        reader.add(batch)
    fields = reader.fields()
    return [fields.row(at) for at in range(len(fields))]


def column(tmp_path, name, cells, separator="\t"):
    lines = [f'r{at}{separator}"{cell}"' for at, cell in enumerate(cells)]
    rows = read(tmp_path / "t.csv", "\n".join([f"key{separator}{name}", *lines]), [name])
    return [row.get(name) for row in rows]


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("price", ["4.5", "7", "", "N/A", "-", "-1e3"], [4.5, 7, None, None, None, -1000.0]),
        ("price", ["4,5", "1.299,00", "1.299"], [4.5, 1299.0, 1299.0]),
        ("price", ["$4.50", "-$2", "$1,299.00", "3"], [4.5, -2, 1299.0, 3]),
        ("price", ["4,50 €", "12 €"], [4.5, 12]),
        ("price", ["$4", "€4"], ["$4", "€4"]),
        ("price", ["4", "5", "call us"], ["4", "5", "call us"]),
        ("weight", ["1.250", "2"], [1.25, 2]),
        ("views", [str(2**64 + 1), "0"], [2**64 + 1, 0]),
        ("paid", ["1", "0"], [1, 0]),
        ("area", ["01234", "10115", "NA"], ["01234", "10115", None]),
        ("contact", ["+4930123456", "+12025550123"], ["+4930123456", "+12025550123"]),
        ("Zip Code", ["10115", "90210"], ["10115", "90210"]),
        ("brandId", ["5012.0", "1e+05", ""], ["5012", "100000", None]),
        ("version", ["1.10", "1.0"], ["1.10", "1.0"]),
        ("stock", ["TRUE", "false", "NULL"], [True, False, None]),
        ("country", ["NA", "DE", "\\N", ""], ["NA", "DE", None, None]),
        ("added", ["2026-01-31", "NA"], ["2026-01-31", None]),
        ("tags", ["['a', 'b']", "[]", ""], [["a", "b"], [], None]),
        ("title", ["[1]", "=1+1", "<b>x</b>"], ["[1]", "=1+1", "<b>x</b>"]),
    ],
)
def test_a_text_column_gets_its_kind(tmp_path, name, cells, values):
    assert json.dumps(column(tmp_path, name, cells)) == json.dumps(values)


def test_unclear_numbers_follow_the_rest_of_the_table_or_are_refused(tmp_path):
    assert read(tmp_path / "t.csv", "key;price;sold\na;4,50;1.234\n", ["price", "sold"]) == [
        {"price": 4.5, "sold": 1234}
    ]
    assert column(tmp_path, "sold", ["1,234", "5"], ",") == [1234, 5]
    with pytest.raises(BadFile, match=r"line 3: 1\.234 under 'sold' may be 1\.234 or 1234"):
        column(tmp_path, "sold", ["5", "1.234"], ";")


def test_a_code_that_lost_its_digits_is_refused(tmp_path):
    with pytest.raises(BadFile, match=r"line 3: the id 4\.00638E\+12 was saved as a rounded number"):
        column(tmp_path, "EAN", ["12345678", "4.00638E+12"])


def test_json_keeps_its_own_types(tmp_path):
    records = [{"key": 1, "size": "12", "shop_id": 2**70, "tags": ["NULL"], "note": ""}, {"key": 2, "size": "NULL"}]

    rows = read(tmp_path / "t.jsonl", "\n".join(map(json.dumps, records)), ["size", "shop_id", "tags", "note"])

    assert rows == [{"size": "12", "shop_id": 2**70, "tags": ["NULL"]}, {"size": "NULL"}]


def test_strings_among_the_numbers_of_json_are_read_as_in_a_text_table(tmp_path):
    records = [{"key": at, "price": price} for at, price in enumerate([4.5, "n/a", "3.25"])]

    assert read(tmp_path / "t.jsonl", "\n".join(map(json.dumps, records)), ["price"]) == [
        {"price": 4.5},
        {},
        {"price": 3.25},
    ]
