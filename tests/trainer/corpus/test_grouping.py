import json
from collections import defaultdict
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import FirthError
from tests.support import read, write
from trainer import Corpus

RETAIL = """InvoiceNo,StockCode,Description,CustomerID
501,11A,"TEA POT, RED",101.0
501,22,MUG,101.0
502,33,TRAY,
503,22,MUG,102.0
503,33,TRAY,102.0
504,11A,"TEA POT, RED",101.0
"""


def order_of(times):
    """The rows' numbers, as --order-by sorts them."""
    content = "user;item;time\n" + "".join(f"u;{at};{time}\n" for at, time in enumerate(times))
    [items] = read(write(Path("c.csv"), content), group_by="user", field="item", order_by="time")
    return list(map(int, items))


def test_rows_are_joined_wherever_they_stand():
    write(Path("c.csv"), "user,item\n1,tea\n1,kettle\n2,saddle\n1,mug\n2,bell\n3,tea\n2,pump\n3,mug\n")
    baskets = [["tea", "kettle", "mug"], ["saddle", "bell", "pump"], ["tea", "mug"]]
    assert read("c.csv", group_by="user", field="item") == read("c.csv", group_by="1") == baskets


@pytest.mark.parametrize("gap", ["", "NA", "NULL"])
def test_rows_without_a_key_are_left_out_and_counted(gap, caplog):
    path = write(Path("retail.csv"), RETAIL.replace("TRAY,\n", f"TRAY,{gap}\n") + "505,,BAG,101\n")
    assert read(path, group_by="CustomerID", field="StockCode") == [["11A", "22", "11A"], ["22", "33"]]
    assert "Of 7 rows, left out 1 with no CustomerID and 1 with no StockCode" in caplog.text


@pytest.mark.parametrize("gap", ["NA", "NULL", "\\N"])
def test_a_gap_is_no_item(gap, caplog):
    path = write(Path("c.csv"), f'"order","item"\n1,"Tea"\n1,{gap}\n1,"Jam"\n2,{gap}\n2,"Bun"\n')
    assert read(path, group_by="order", field="item") == [["Tea", "Jam"], ["Bun"]]
    assert "Of 5 rows, left out 2 with no item" in caplog.text


def test_one_key_in_files_of_every_kind():
    write(Path("in/a.csv"), "order,product,quantity\n1001.0,5012.0,2.0\n1002.0,7340.0,1.0\n")
    write(Path("in/b.jsonl"), '{"order": "1002", "product": [1, "x y"]}\n{"order": 1001, "product": null}\n')
    pyarrow.parquet.write_table(pyarrow.table({"product": [9815.0, 1.0], "order": [1001.0, None]}), "in/c.parquet")
    write(Path("in/d.dat"), "product order\n5 1001\n")
    assert read("in", group_by="order", field="product") == [["5012", "9815", "5"], ["7340", "1", "x y"]]
    write(Path("in/e.txt"), "Notes on the orders\n")
    assert len(read("in", group_by="order", field="product")) == 2
    with pytest.raises(FirthError, match=r"e\.txt is plain text, or has no header with product, order"):
        read("in/e.txt", group_by="order", field="product")


strings = st.text("ab é\r\x00", min_size=1, max_size=3).map(str.strip).filter(bool)


@given(st.lists(st.tuples(strings, strings, st.integers(0, 3)), min_size=1, max_size=40), st.booleans())
def test_grouping_agrees_with_a_dict(monkeypatch, rows, ordered):
    monkeypatch.setattr("trainer.corpus.buckets.PART_BYTES", 150)
    monkeypatch.setattr("trainer.corpus.grouping.BLOCK_BYTES", 5)
    monkeypatch.setattr("firth.tables.delimited._CHUNK", 100)
    lines = [json.dumps({"key": key, "item": item, "time": time}) + "\n" for key, item, time in rows]
    paths = [write(Path(f"{at}.jsonl"), "".join(part)) for at, part in enumerate([lines[:9], lines[9:]])]
    groups = defaultdict(list)
    for key, item, time in rows:
        groups[key].append((time * ordered, item))
    expected = [[item for _, item in sorted(group, key=lambda pair: pair[0])] for group in groups.values()]
    assert read(paths, group_by="key", field="item", order_by="time" if ordered else None) == expected


@pytest.mark.parametrize(
    "times",
    [
        ["10", "9", "10.0", "-1e2"],
        ["1700000000000000002", "1700000000000000001", "1700000000000000002", "0"],
        ["1.234,5", "999", "1234,5", "0,5"],
        ["2.500", "1.250", "2.500", "1.125"],
        ["2024-02-01", "2024-01-31 23:59:59.5", "2024-02-01T00:00", "2023-12-31"],
        ["2024-01-01T12:00Z", "2024-01-01T13:00+02:00", "2024-01-01 12:00:00 UTC", "2024-01-01"],
        ["01/02/2024", "02/01/2024", "1/2/2024", "31/12/2023"],
        ["2/1/24 1:00 PM", "2/1/24 2:00 AM", "2/1/24 13:00", "1/31/24 12:00 AM"],
        ["01.02.2024", "02.01.2024", "1.2.2024", "01.01.2024"],
        ["1 Feb 2024", "Jan 31, 2024", "2024/02/01", "01-Jan-24"],
    ],
)
def test_numbers_and_dates_sort_by_value_and_ties_stay(times):
    assert order_of(times) == [3, 1, 0, 2]


def test_typed_dates_and_gaps(caplog):
    for times in (
        [date(2024, 2, 1), None, date(2024, 1, 2)],
        [datetime(y, 1, 1, tzinfo=UTC) if y else None for y in (9, 0, 8)],
    ):
        pyarrow.parquet.write_table(pyarrow.table({"user": [1] * 3, "item": list("abc"), "time": times}), "c.parquet")
        assert read("c.parquet", group_by="user", order_by="time") == [["c", "a"]]
    assert "left out 1 with no time" in caplog.text


def test_a_late_row_settles_the_order_of_day_and_month(monkeypatch):
    monkeypatch.setattr("firth.tables.delimited._CHUNK", 20)
    assert order_of(["01/01/2024", "01/01/2024", "02/01/2024", "01/02/2024", "03/13/2024"]) == [0, 1, 3, 2, 4]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["01/02/2024", "02/01/2024"], "line 2: '01/02/2024' may have its day or its month first"),
        (["13/02/2024", "02/13/2024"], "line 3: --order-by needs"),
        (["999", "1,250"], "line 3: the mark in '1,250'"),
        (["5", "2024-01-01"], "line 3: --order-by needs all numbers or all dates"),
        (["5", "soon"], "line 3: .* not 'soon'"),
    ],
)
def test_an_order_that_is_not_certain_is_refused(times, message):
    with pytest.raises(FirthError, match=message):
        order_of(times)


@pytest.mark.parametrize("options", [{}, {"group_by": "user", "baskets": True}])
def test_only_groups_can_be_ordered(options):
    with pytest.raises(FirthError, match="--order-by"):
        Corpus("c.csv", order_by="time", **options)
