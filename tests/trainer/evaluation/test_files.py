import csv
import io
import logging
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
import trainer
from tests.support import small, write
from trainer.evaluation import files
from trainer.evaluation.files import Form
from trainer.evaluation.judgements import judgements

PAIRS = [("a", "b", 9), ("a", "c", 5.5), ("b", "c", 1)]
RATED = [
    ("cat", "dog", 2, 9, 10, "7.00"),
    ("car", "truck", 3, 8, 9, "6.67"),
    ("king", "queen", 1, 10, 10, "7.00"),
    ("cat", "truck", 6, 0, 0, "2.00"),
    ("river", "music", 5, 1, 0, "2.00"),
]
TRAIN = [
    ("sport", "the team won the football match"),
    ("music", "the band played a new song"),
    ("sport", "the player scored a goal"),
    ("music", "she sang with the orchestra"),
    ("sport", "the coach left the club"),
    ("music", "he released an album"),
]
TEST = [
    ("sport", "the league season ended"),
    ("music", "a guitar and piano concert"),
    ("sport", "a tennis tournament"),
    ("music", "the singer wrote songs"),
]


def saved(name, rows, order=None, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([row[at] for at in order or range(len(row))] for row in rows)
    return write(Path(name), text.getvalue())


def result(model, **arguments):
    [score] = trainer.evaluate(model, **arguments)
    return round(score.score, 3), score.total


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("Word1,Word2,1,2,3,Average Score", None),
        ("word1,word2,score1,score2,score3,mean", None),
        ("Word 1,Word 2,1,2,3,Human (mean)", [0, 1, 5, 2, 3, 4]),
    ],
)
def test_the_rating_is_the_mean_and_not_a_rater(starter, header, order, caplog):
    caplog.set_level(logging.INFO)
    names = header.split(",")
    assert result(starter, similarity=saved("p.csv", [names, *RATED], order)) == (0.632, 5)
    assert f"commas, header in row 1; columns {names[0]}, {names[1]}, {names[5]}; 5 rows" in caplog.text
    assert result(starter, similarity="p.csv", columns=[*names[:2], names[2]]) == (-0.6, 5)


@pytest.mark.parametrize(
    ("header", "order"), [(("label", "text"), None), (("type", "text"), None), (("sentiment", "review"), [1, 0])]
)
def test_labels_are_told_from_texts(starter, header, order):
    paths = saved("train.csv", [header, *TRAIN], order), saved("test.csv", [header, *TEST], order)
    assert result(starter, classification=paths) == (1, 4)


def test_a_header_above_sorted_labels():
    rows = [(label, f"{text} {number} times") for label, text in sorted(TRAIN) for number in range(50)]
    assert files.labelled_texts(saved("t.csv", [("sentiment", "review"), *rows], [1, 0]), Form()) == rows


def test_an_extra_column_is_passed_over_or_asked_about(starter):
    questions = ["word1 word2 word3 word4", "france paris italy rome", "car cars dog dogs", "king kings city cities"]
    pairs = [("sweden", "norway"), ("cat", "dog"), ("king", "queen"), ("river", "music")]

    def with_remarks(name, rows):
        return saved(name, [[*row, "checked" if at else "Remarks"] for at, row in enumerate(rows)], delimiter="\t")

    assert result(starter, analogy=with_remarks("a.tsv", map(str.split, questions))) == (0.667, 3)
    texts = with_remarks("train.tsv", TRAIN), saved("test.tsv", TEST, delimiter="\t")
    for task, expected in [({"related": with_remarks("r.tsv", pairs)}, (0.75, 4)), ({"classification": texts}, (1, 4))]:
        with pytest.raises(firth.FirthError, match=r"--columns '1,2'.*\| Remarks"):
            result(starter, **task)
        assert result(starter, **task, columns="1,2") == expected
    with pytest.raises(firth.FirthError, match="names 2 columns, but questions have 4"):
        result(starter, analogy="a.tsv", columns="1,2")


@pytest.mark.parametrize("first", [("left", "right"), ("question", "product")])
def test_related_pairs_are_every_row_in_the_order_written(first):
    pairs = [first, ("cat", "dog"), ("king", "queen")]
    assert files.related_pairs(saved("r.tsv", pairs, delimiter="\t"), Form()) == pairs
    assert files.related_pairs("r.tsv", Form(columns=first)) == pairs[1:]


def test_related_ids_are_spelt_as_in_training():
    pyarrow.parquet.write_table(pyarrow.table({"expected": [7340.0], "query": [5012]}), "r.parquet")
    for path in ("r.parquet", write(Path("r.csv"), "bought,also\n5012,7340.0\n")):
        assert files.related_pairs(path, Form()) == [("5012", "7340")]


@settings(max_examples=150)
@given(
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.lists(st.sampled_from([2, 3, 4, 6, 7, 8]), unique=True).flatmap(lambda more: st.permutations([0, 1, 5, *more])),
    st.booleans(),
)
def test_any_table_of_pairs_gives_the_clean_result_or_the_message(separator, quoting, order, has_header):
    header = ["word1", "word2", "r1", "r2", "r3", "mean", "id", "pos", "note"]
    rows = [[*row, at, "N", f"seen, {'twice' if at % 2 else 'once'}"] for at, row in enumerate(RATED)]
    path = saved("p.csv", [header] * has_header + rows, order, delimiter=separator, quoting=quoting)
    try:
        pairs = files.rated_pairs(path, Form())
    except firth.FirthError as error:
        assert "--columns" in str(error) and not has_header
        pairs = files.rated_pairs(path, Form.of("utf-8", [order.index(at) + 1 for at in (0, 1, 5)]))
    assert [({a, b}, rating) for a, b, rating in pairs] == [({*row[:2]}, float(row[5])) for row in RATED]


def test_a_release_names_the_flags_that_work_there():
    path = write(Path("p.tsv"), "café\tb\t9\t2\ncafé\tc\t1\t7\n".encode("cp1252"))
    with pytest.raises(firth.FirthError, match="with --evaluate-encoding"):
        trainer.Release("m", evaluate=path)
    with pytest.raises(firth.FirthError, match="--evaluate-columns '1,2,3'"):
        trainer.Release("m", evaluate=path, evaluate_encoding="cp1252")
    release = trainer.Release("m", evaluate=path, evaluate_encoding="cp1252", evaluate_columns="1,2,3")
    [score] = release.publish(small(café=[1, 0], b=[1, 1], c=[0, 1])).scores
    assert (score["score"], score["covered"]) == (pytest.approx(1), 2)


@pytest.mark.parametrize(
    "content",
    [
        "# note\n\na b 9\na c 5.5\nb c 1\n",
        "#note\n\na\tb\t9\r\na\tc\t5.5\t\r\n\t\t\r\nb\tc\t1",
        "\ufeffWord 1,Word 2,Human (mean)\na,b,9\na,c,5.5\nb,c,1\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\na\tb\tA\t9\t2\na\tc\tN\t5.5\t3\nb\tc\tV\t1\t4\n",
        'My ratings\n\nWORD1;WORD2;SCORE;\n"a";"b";"9";\na; c; 5,5;\nb;c;1e0;\n;;;\n',
        "Ratings of May\n\na\tb\t9\na\tc\t5.5\nb\tc\t1\n",
        "score,id,first,second\n9,1,a,b\n5.5,2,a,c\n1,3,b,c\n",
        ",word1,word2,similarity\n0,a,b,9\n1,a,c,5.5\n2,b,c,1\n",
        "mean,b,a,r1,r2,Word_2,Word_1\n9,,,8,10,b,a\n5.5,,,5,6,c,a\n1,,,0,2,c,b\n",
        "a b 8 10 9\na c 5 6 5.5\nb c 0 2 1\n",
        "a\tb\t9.00\t9\t9\t0\na\tc\t5.5\t5\t6\t0\t10\nb\tc\t1\t1\t1\t9\n",
        "Wort1;Wort2;A;B;Mittel\na;b;8;10;9\na;c;5;6;5,5\nb;c;0;2;1\n",
        "word1,word2,SD (score),AvgScore\na,b,0.5,9\na,c,0.1,5.5\nb,c,2.5,1\n",
        "word1,word2,mean_length,SimAssoc333,SimLex999\na,b,1,0,9\na,c,1.5,1,5.5\nb,c,2.5,1,1\n",
        "pair,first,second,rating,raters\np1,a,b,9,12\np2,a,c,5.5,11\np3,b,c,1,12\n",
        "w1 w2 sim\na b 9\na c 5.5\nb c 1\n",
    ],
)
def test_pairs_as_they_are_published_and_saved(content):
    assert files.rated_pairs(write(Path("pairs.csv"), content), Form()) == PAIRS


@pytest.mark.parametrize(
    ("task", "content", "message"),
    [
        ("similarity", "# note\n\na b 9\na c 5\nb c 1\na b high\n", "line 6: the rating 'high' is not a number"),
        ("similarity", "a b high\na b 9\na c 5\n", "line 1: the rating 'high'"),
        ("similarity", "a\tb\t9\na\tc\tNaN\n", "line 2: the rating 'NaN'"),
        ("similarity", "a\tb\t9\na\tc\t\nb\tc\t1\n", "line 2: expected two words and a rating"),
        ("similarity", "a,b,9\na,c,5,5\nb,c,1\n", "line 2: expected two words and a rating"),
        ("similarity", "a,b,9,2\na,c,5,7\n", "which columns hold the two words and their rating.*--columns '1,2,3'"),
        ("similarity", "a;b;1,250\na;c;950\n", "line 1: the comma of '1,250' may mark decimals or thousands"),
        ("similarity", "", "holds no pairs"),
        ("analogy", "a b c d\na b c\n", "line 2: expected four words"),
        ("related", "a\tb\nc\na\td\na\te\n", "line 2: expected a query"),
    ],
)
def test_a_bad_row_is_named(task, content, message):
    with pytest.raises(firth.FirthError, match=f"test.txt.*{message}"):
        trainer.evaluate(small(a=[1]), **{task: write(Path("test.txt"), content)})


@pytest.mark.parametrize(
    "content",
    [
        "pos\tgood, fun\nneg\tbad\n",
        "My reviews\n\nPOS\tgood, fun\nneg\tbad\n",
        'id,Text,Label,notes\n1,"good,\nfun",pos,x\n2,bad,neg,\n',
        "good, fun\tpos\nbad\tneg\n",
        "pos,good, fun\nneg,bad\n",
        "label,text\npos,good, fun\nneg,bad\n",
    ],
)
def test_labelled_texts_as_they_are_saved(content):
    rows = files.labelled_texts(write(Path("rows.csv"), content), Form())
    assert [(label, text.split()) for label, text in rows] == [("pos", ["good,", "fun"]), ("neg", ["bad"])]


@pytest.mark.parametrize("start", ["", ": plural\n"])
def test_a_question_is_not_taken_for_a_header(start):
    [questions] = files.analogies(write(Path("q.txt"), f"{start}left right up down\na b c d\n"), Form()).values()
    assert len(questions) == 2


@pytest.mark.parametrize(
    ("content", "task"),
    [("a b c d\n", "analogy"), ("cat dog 7,5\n", "similarity"), ("Red Apple\tGreen Pear\n", "related")],
)
def test_the_task_is_told_from_the_rows(content, task):
    assert files.likely_task(write(Path("file"), content), Form()) == task


def ratings(header, cells, columns=None):
    lines = [f"word1,word2,{header}", *(f"{a},{b},{row}" for (a, b, _), row in zip(PAIRS, cells.split(), strict=True))]
    pairs = files.rated_pairs(write(Path("p.csv"), "\n".join(lines)), Form.of("utf-8", columns))
    return [rating for _, _, rating in pairs]


@pytest.mark.parametrize("other", ["sd", "frequency"])
def test_a_named_rating_may_look_like_an_index(other):
    assert ratings(f"mean,{other}", "1,0.3 2,0.9 3,0.2") == [1, 2, 3]


@pytest.mark.parametrize(
    ("header", "cells", "advice"),
    [
        ("rank,sd", "1,0.3 2,0.9 3,0.2", "rank"),
        ("gold,score", "0,9.0 1,8.2 0,7.5", "score"),
        ("freq1,freq2", "10,90 31,82 20,75", "freq1"),
        ("freq,r1,r2,r3", "70,1,2,6 90,4,4,1 50,0,1,5", "r1,r2,r3"),
    ],
)
def test_a_doubtful_rating_is_asked_about(header, cells, advice):
    with pytest.raises(firth.FirthError, match=f"--columns 'word1,word2,{advice}'"):
        ratings(header, cells)


@pytest.mark.parametrize("raters", ["Annotator 1,Annotator 2,Annotator 3", "score1,score2,score3", "1,2,3"])
def test_raters_without_a_mean_are_averaged(raters, caplog):
    caplog.set_level(logging.INFO)
    cells = "7,1,2,6,0.5 9,2,NA,6,0.1 4,3,2,,0.7"
    assert ratings(f"ID,{raters},SD", cells) == [3, 4, 2.5]
    assert "rating is the mean of 3 columns" in caplog.text
    assert ratings(f"ID,{raters},SD", cells, "1,2,4,5") == [1.5, 2, 2.5]


def test_labels_that_are_numbers_match_by_value(starter):
    def numbered(name, rows, sport, music):
        return saved(name, [(sport if label == "sport" else music, text) for label, text in rows])

    train = numbered("train.csv", TRAIN, "0.0", "1.0")
    assert result(starter, classification=(train, numbered("test.csv", TEST, "0", "+1"))) == (1, 4)
    with pytest.raises(firth.FirthError, match="the first has '0', '1', and the second 'music', 'sport'"):
        result(starter, classification=(train, saved("test.csv", TEST)))


def test_judgements_without_grades_list_what_is_relevant():
    path = write(Path("cisi.rel"), "     1     2\t0\t0.000000\n     1     3\t0\t0.000000\n     2     3\t0\t0.000000\n")
    assert judgements(path, Form()) == {"1": {"2": 1, "3": 1}, "2": {"3": 1}}
