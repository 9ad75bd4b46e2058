import csv
import io
import json
from pathlib import Path

from tests.support import run, small, write

TITLE = '=1+1\t"<b>"\n\x1b[2J[red]'
ESCAPED = r'=1+1\t"<b>"\n\x1b[2J[red]'


def test_fields_are_shown_and_stay_text_in_every_output(store):
    store.publish("shop", small(a=[1, 0], b=[1, 0], c=[0, 1]))
    fields = {"@title": TITLE, "score": -5, "tags": ["x"]}
    table = write(Path("p.jsonl"), json.dumps({"id": "b", **fields}) + '\n{"id": "c", "score": 1}\n')
    keep = [flag for name in fields for flag in ("--keep", name)]

    done = run("annotate", "shop", table, "--id", "id", *keep)

    def output(*flags):
        return run("neighbors", *flags, "--where", "score<0", "--where", "tags=x").stdout

    def first_rows(*flags):
        return list(csv.reader(io.StringIO(output("--all", *flags), newline=""), dialect="excel-tab"))[:2]

    assert done.stdout == "Published shop@2. It is live.\n"
    assert "Fields: @title (text), score (number), tags (list of text)." in done.stderr
    assert output("a").split() == [
        *("word", "score", "@title", "fields.score", "tags"),
        *("b", "1.0000", ESCAPED, "-5", '["x"]'),
    ]
    assert json.loads(output("a", "--json"))["results"] == [{"word": "b", "score": 1, "fields": fields}]
    assert json.loads(output("--all", "--json").splitlines()[0])["fields"] == fields
    assert first_rows() == [
        ["word", "neighbor", "score", "'@title", "fields.score", "tags"],
        ["a", "b", "1.0", f"'{ESCAPED}", "-5", '["x"]'],
    ]
    assert first_rows("--verbatim")[1][3] == TITLE
    assert "list of text" in run("models", "shop").stdout
