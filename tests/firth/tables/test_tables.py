import csv
import gzip
import io
from datetime import date, datetime
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.errors import BadFile
from firth.tables import open_table, open_tables
from tests.support import write

ROWS = [("1", "tea"), ("2", "rye bread")]


def picked(table, names):
    return [row for batch in table.batches(table.find(names)) for row in zip(*batch.columns, strict=True)]


def read(content, names, name="t.csv", **options):
    return picked(open_table(write(Path(name), content), names, **options), names)


def ids(content, column, name="t.csv"):
    table = open_table(write(Path(name), content), [column])
    return [each for batch in table.batches(table.find([column])) for each in batch.ids(0)]


def workbook(**sheets):
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return "t.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        "id,item\n1,tea\n2,rye bread",
        '\ufeffID ; Item ;\r\n1; tea;\r\n;;\r\n2; "rye bread";\r\n',
        "sep=|\nid|item\n1|tea\n2|rye bread\n",
        "id::item\n1::tea\n2::rye bread\n",
        '"id"\t"item"\n"1"\t"tea"\n"2"\t"rye bread"\n',
        "Sales, by item,\n,,\nid,item,price\n1,tea,2.5\n2,rye bread,3\n",
        '"Sales" report\n\nid,item\n1,tea\n2,rye bread\n',
        "# Exported: 2 May\nSource:,shop\nid,item\n1,tea\n2,rye bread\n",
        "id,item,price\n-,,$\n1,tea,2\n2,rye bread,3\n",
        "id;item;price\n1;tea;2,5\nid;item;price\n2;rye bread;3,5\n",
        "```csv\nid,item\n1,tea\n2,rye bread\n```\n",
        "id,item\n--,----\n1,tea\n2,rye bread\n\n(2 rows affected)\n",
        " id |   item\n----+-----------\n  1 | tea\n  2 | rye bread\n(2 rows)\n\n",
        gzip.compress(b"id,item\n1,tea\n2,rye bread\n"),
    ],
)
@pytest.mark.parametrize("names", [["id", "item"], ["1", "2"]])
def test_text_tables_as_people_save_them(content, names):
    assert read(content, names) == ROWS


def test_spaces_separate_only_where_the_caller_allows():
    content = 'id   item\n 1\ttea\n 2   "rye bread"\n'
    assert read(content, ["id", "item"], "t.txt", spaces=True) == ROWS
    assert open_table(write(Path("t.txt"), "green tea\nrye bread\n")).columns == ["1"]


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("who,what\n1,tea\n2,jam\n", True),
        ("Wort 1,Wort 2\ncat,dog\n", True),
        ("a,b,1,2,mean\ncat,dog,2,9,5.5\n", True),
        (",0,1\ncat,0.5,0.25\ndog,1.5,2.5\n", True),
        ("bought,also\nSKU-1,SKU-2\nSKU-3,SKU-4\nSKU-5,SKU-6\n", True),
        ("kind,body\nx,the team won\ny,a new song\nx,a late goal\ny,she sang well\n", True),
        ("review\nThe mill grinds grain\n", True),
        ("The mill grinds grain\nA ferry crosses water\n", False),
        ("Honey\ntea,jam\nmilk\njam,oats\n", False),
        ("left,right\ncat,dog\nking,queen\n", False),
        ("w1,w2\nw7,w9\nw3,w4\n", False),
        ("cat,dog,n/a\ncar,bus,7\n", False),
        ("536365,POST\n536365,71053\n536366,22752\n", False),
        ("x,great\ny,a dull film\nx,a fine film\ny,far too long\n", False),
        ("sweden,norway,Remarks\ncat,dog,checked\nking,queen,checked\nriver,music,checked\n", False),
    ],
)
def test_a_header_is_told_from_the_rows_below_it(content, has_header):
    table = open_table(write(Path("t.csv"), content))
    assert (table.has_header, len(table.sample())) == (has_header, content.count("\n") - has_header)


def test_names_match_whatever_their_case_and_spaces():
    assert read("Order Id,ITEM\n1,tea\n2,rye bread\n", ["order_id", "item"]) == ROWS


def test_the_reading_is_described():
    table = open_table(write(Path("t.csv"), "Sales\n\nid;item\n1;tea\n2;jam\n"))
    described = "t.csv: text split at semicolons, header in row 3, 1 row of titles left out; column item"
    assert table.describe(table.find(["ITEM"])) == described
    assert str(table.unclear("is odd")).endswith("it starts: [id | item] [1 | tea] [2 | jam]")


def test_with_tabs_a_quotation_mark_may_be_text():
    texts = ['"Wait here, said the baker.', "A ferry crosses.", 'Bread cools."', '"Come in," she said.', '"Open']
    assert read("".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), ["2"], "t.tsv") == [(t,) for t in texts]
    assert read('1\t"two\nlines"\n2\t"a\tb"\n3\tc\n', ["2"], "t.tsv") == [("two\nlines",), ("a\tb",), ("c",)]


@pytest.mark.parametrize(
    ("name", "content", "names", "message"),
    [
        ("t.csv", "id,item\n1,a\n2,b,c\n", ["item"], "line 3: 3 cells under 2 columns"),
        ("t.csv", "id,item\n1,a\n2\n", ["item"], "line 3: 1 cells under 2 columns"),
        ("t.csv", 'id,item\n1,"a\n2,b\n', ["item"], "line 2: unexpected end of data"),
        ("t.csv", "id,item\n1,a\n", ["name"], "no field 'name'. It has: id, item"),
        ("t.csv", "x,x\n1,2\n", ["x"], "more than one field 'x'. Give its number: 1 or 2"),
        ("t.csv", "a;b,c\nd;e,f\n", ["2"], "at semicolons or at commas.*sep=;"),
        ("t.jsonl", '{"a": 1}\n\n{"a": }\n', ["a"], "line 3: not JSON"),
        ("t.jsonl", '{"a": 1}\n[2]\n', ["a"], "line 2: expected a JSON object"),
        ("t.parquet", "PAR1 and no more", ["a"], "not a whole Parquet file"),
        ("t.xlsx", "id,item\n", ["a"], "cannot be read as a workbook"),
    ],
)
def test_what_cannot_be_read_rightly_is_refused(name, content, names, message):
    with pytest.raises(BadFile, match=message):
        read(content, names, name)


cells = st.text("ab1 ,;|\t\"'\n.é", max_size=6).map(str.strip)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(cells.filter(bool), cells, cells, cells), min_size=1, max_size=8),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(4)),
    st.integers(2, 4),
    st.sampled_from([8, 1 << 17]),
)
def test_any_separator_quoting_order_and_extra_columns(monkeypatch, rows, separator, quoting, order, width, chunk):
    monkeypatch.setattr("firth.tables.delimited._CHUNK", chunk)
    if separator in "|\t":  # such a cell could not be told from two rows that have no quoting
        rows = [[cell.replace(separator, "_") if "\n" in cell else cell for cell in row] for row in rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([row[at] for at in order if at < width] for row in [("key", "text", "x", "y"), *rows])
    table = open_table(write(Path("t.csv"), text.getvalue()), ["key", "text"])
    assert picked(table, ["key", "text"]) == [(row[0], row[1]) for row in rows]


def test_lines_are_counted_across_blocks(monkeypatch):
    monkeypatch.setattr("firth.tables.delimited._CHUNK", 16)
    content = "line,text\n" + "".join(f'{n},a\n{n + 1},"b\nc"\n\n{n + 4},d\n' for n in range(2, 200, 5))
    batches = list(open_table(write(Path("t.csv"), content)).batches([0]))
    lines = [line for batch in batches for line in batch.lines]
    assert (len(lines), lines) == (120, [int(cell) for batch in batches for cell in batch.columns[0]])


def test_ids_are_exact():
    assert ids("id,x\n5012.0,\n007,\n1e+05,\nv1.0,\n1.05,\n1E5,\n,x\n", "id") == [
        *("5012", "007", "100000", "v1.0", "1.05", "1E5", "")
    ]
    big = 89014103211118510720
    content = "".join(f'{{"id": {value}}}\n' for value in (big, big + 1, 5012.0, '"1.0"', "null", "NaN"))
    assert ids(content, "id", "t.jsonl") == [str(big), str(big + 1), "5012", "1.0", "", ""]
    with pytest.raises(BadFile, match=r"line 3: the id 8\.90141E\+19 .* lost digits"):
        ids("id,x\n1,a\n8.90141E+19,b\n", "id")


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "price": 2.5}\n \n{"ID": 2, "tags": ["a"]}\n',
        '[\n {"id": 1, "price": 2.5},\n {"id": 2, "tags": ["a"]}\n]',
    ],
)
def test_json_keeps_its_types(monkeypatch, content):
    monkeypatch.setattr("firth.tables.delimited._CHUNK", 8)
    assert read(content, ["id", "price", "tags"], "export") == [(1, 2.5, None), (2, None, ["a"])]
    assert open_table("export").with_columns().columns == ["id", "price", "tags"]


def test_parquet_as_other_programs_write_it():
    columns = {
        "text": pyarrow.array([b"caf\xc3\xa9", None]),
        "items": pyarrow.array([[b"a"], []]),
        "kind": pyarrow.array(["x", "y"]).dictionary_encode(),
        "time": pyarrow.array([1_000_000_001, None], pyarrow.timestamp("ns")),
        "id": [2**62 + 1, None],
    }
    Path("shop=A%20B").mkdir()
    pyarrow.parquet.write_table(pyarrow.table(columns), "shop=A%20B/part-0")
    assert picked(open_table("shop=A%20B/part-0"), [*columns, "shop"]) == [
        ("café", ["a"], "x", datetime(1970, 1, 1, 0, 0, 1), 2**62 + 1, "A B"),
        (None, [], "y", None, None, "A B"),
    ]


def test_workbooks():
    rows = [[], ["", "Sales"], [], ["", "id", "day", "price"], ["", 1, date(2024, 3, 1), 2.5], ["", " 007 ", "", 3]]
    table = open_table(workbook(notes=[["Read me"]], data=rows, empty=[]))
    assert picked(table, ["id", "day", "price"]) == [(1, date(2024, 3, 1), 2.5), ("007", "", 3)]
    assert (table.label, [row.line for row in table.rows()]) == ("t.xlsx, sheet 'data'", [5, 6])
    workbook(old=rows, other=[["a", "b"], [1, 2]], new=rows)
    assert [table.sheet for table in open_tables("t.xlsx", ["id"])] == ["old", "new"]
    with pytest.raises(BadFile, match="several tables: sheet 'old', sheet 'new'"):
        open_table("t.xlsx", ["id"])


@pytest.mark.parametrize(
    "content",
    [
        "+---+---+\n| id | item |\n+---+---+\n| 1 | tea |\n| 2 | rye bread |\n+---+---+\n2 rows in set (0.00 sec)\n",
        "| id | item |\n|---:|:---|\n| 1 | tea |\n| 2 | rye bread |\n",
    ],
)
def test_tables_in_boxes(content):
    assert read(content, ["id", "item"], "t.txt") == ROWS


def test_a_footer_is_left_out_only_of_a_ruled_table(monkeypatch):
    monkeypatch.setattr("firth.tables.delimited._CHUNK", 8)
    assert read("item\n-----\ntea\njam\n(2 rows)\n", ["1"]) == [("tea",), ("jam",)]
    assert read("item\ntea\n(2 rows)\n", ["item"]) == [("tea",), ("(2 rows)",)]


def test_spaces_and_tabs_may_be_mixed_between_ids():
    assert read("   1    28\t0\t0.0\n   2     3\t0\t0.0\n", ["1", "2"], spaces=True) == [("1", "28"), ("2", "3")]
    assert read("7 Up\t1\n3 Bears\t2\n", ["1"], spaces=True) == [("7 Up",), ("3 Bears",)]


def test_merged_cells_are_filled_down():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for cells, value in {"B2:B3": "order", "C2:C3": "item", "B4:B6": 1001, "B8:C9": 1002}.items():
            sheet.merge_range(cells, value)
        sheet.write_column("C4", ["tea", "jam", "bun", "egg"])
    expected = [(1001, "tea"), (1001, "jam"), (1001, "bun"), ("", "egg"), (1002, "")]
    assert picked(open_table("t.xlsx", ["order", "item"]), ["order", "item"]) == expected
