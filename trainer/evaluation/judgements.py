"""Read which documents are relevant to which queries: "qrels", in BEIR's layout or TREC's."""

import re

from firth.io.locations import Location
from firth.tables import Batch, as_number
from trainer.evaluation.files import Form
from trainer.evaluation.sheet import Sheet

Judgements = dict[str, dict[str, float]]
"""For each query's id, the grade of each judged document's id."""

_NAMES = [
    r"(query|topic|q)[ _-]?(id|no)?",
    r"(corpus|doc(ument)?|passage|p)[ _-]?(id|no)?",
    "score|rel(evance|evant)?|grade|label",
]


def judgements(path: Location, form: Form) -> Judgements:
    """Rows of `query document grade` or `query iteration document grade`; or just of relevant pairs."""
    sheet = form.sheet(path, 3, "judgements")
    lines, rows = zip(*sheet.cells(form.places(sheet, _columns), "a query, a document and a grade"), strict=True)
    batch = Batch(sheet.table, lines, [list(column) for column in zip(*rows, strict=True)])
    grades = batch.converted(2, _grade) if len(batch.columns) > 2 else [1.0] * len(lines)
    judged: Judgements = {}
    for query, document, grade in zip(batch.ids(0), batch.ids(1), grades, strict=True):
        judged.setdefault(query, {})[document] = grade
    return judged


def _columns(sheet: Sheet) -> list[int]:
    """By name where there is a header, since its order may be any; otherwise by place."""
    filled = list(sheet.columns)
    if sheet.table.has_header:
        names = sheet.table.columns
        named = [[at for at in filled if re.fullmatch(pattern, names[at], re.IGNORECASE)] for pattern in _NAMES]
        named = named[:2] if len(names) == 2 else named
        if all(len(places) == 1 for places in named):
            return [place for [place] in named]
    elif len(filled) == len(sheet.table.columns) in (2, 3):
        return filled
    elif all(list(map(as_number, row.cells[2:])) == [0, 0] for row in sheet.rows):  # as in SMART's collections
        return [0, 1]
    elif len(filled) == 4 and sheet.variety(filled[1]) <= max(sheet.variety(filled[2]) / 10, 1):
        return [filled[0], *filled[2:]]
    raise sheet.unclear("the query, the document and the grade", [0, 2, 3] if len(filled) == 4 else [0, 1, 2])


def _grade(cell: str) -> float:
    grade = as_number(cell.replace(",", "."))
    if grade is None or not abs(grade) < 1e9:
        raise ValueError(f"the grade {cell[:60]!r} is not a number")
    return float(grade)
