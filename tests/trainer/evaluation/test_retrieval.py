import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score

import trainer
from firth import FirthError
from tests.support import run, small, write
from trainer.evaluation.retrieval import bm25, measures

MODEL = small(cat=[1, 0, 0], kitten=[1, 0.1, 0], dog=[0.6, 1, 0], ship=[0, 0.1, 1])
DOCUMENTS = {"7": "a kitten", "8": "the dog", "9": "ship ship", "10": "cat ship ship ship"}
QUERIES = {"1": "cat", "2": "unheard of", "3": "never judged"}
JUDGED = [("1", "7", 2), ("1", "9", 1), ("1", "8", 0), ("2", "8", 1)]
# The model ranks 7, 8, 10, 9 for the first query, and finds nothing for the second. BM25 finds only 10.
NDCG = (2 + 1 / math.log2(5)) / (2 + 1 / math.log2(3)) / 2
MAP = (1 + 2 / 4) / 2 / 2


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def beir(texts):
    return "".join(
        json.dumps({"_id": id, "title": "", "text": text, "metadata": {}}) + "\n" for id, text in texts.items()
    )


BEIR = {
    "queries": ("queries.jsonl", beir(QUERIES)),
    "qrels": ("test.tsv", "query-id\tcorpus-id\tscore\n" + lines("{}\t{}\t{}", JUDGED)),
    "documents": ("corpus.jsonl", beir(DOCUMENTS)),
}


def score(id=None, **changes):
    queries, qrels, documents = (write(Path(name), content) for name, content in (BEIR | changes).values())
    [result] = trainer.evaluate(MODEL, search=(queries, qrels), documents=documents, id=id)
    return result


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"qrels": ("qrels.txt", lines("{} 0 {} {}", JUDGED))},
        {"qrels": ("qrels", lines("{}\tQ0\t{}\t{}", JUDGED))},
        {"qrels": ("qrels.csv", "Doc ID;Relevance;Query ID\r\n" + lines("{1};{2},0;{0}\r", JUDGED))},
        {"qrels": ("qrels.csv", "docno,qid,label,iteration\n" + lines("{1},{0},{2},0", JUDGED))},
        {"queries": ("queries.csv", "topic_id,query_text,lang\n" + lines("{},{},en", QUERIES.items()))},
        {"queries": ("topics", lines("<top>\n<num> Number: 00{}\n<title> Topic: {}\n</top>", QUERIES.items()))},
        {"documents": ("npl", lines("<DOC>\n<DOCNO>{}</DOCNO>\n{}\n</DOC>", DOCUMENTS.items()))},
        {"queries": ("queries.tsv", lines("{}\t{}", QUERIES.items()))},
        {"queries": ("topics", lines("<top>\n<num> Number: {}\n<title> {}\n<desc> dog\n</top>", QUERIES.items()))},
        {"documents": ("collection.tsv", lines("{}\t{}", DOCUMENTS.items()))},
        {"documents": ("docs.csv", "Title,Body,DocID,Year\n" + lines("{1},,{0}.0,1999", DOCUMENTS.items()))},
        {"documents": ("docs.json", lines('{{"id": {}, "contents": "<p>{}</p>"}}', DOCUMENTS.items()))},
        {"documents": ("ap88", lines("<DOC>\n<DOCNO> {} </DOCNO>\n<TEXT>\n{}\n</TEXT>\n</DOC>", DOCUMENTS.items()))},
        {"documents": ("docs.csv", "sku,text,year\n" + lines("{},{},1999", DOCUMENTS.items())), "id": "sku"},
    ],
)
def test_every_layout_gives_the_same_scores(changes):
    result = score(**changes)
    assert (result.task, result.covered, result.score) == ("search", 2, pytest.approx(NDCG))
    baseline = {"bm25_ndcg_at_10": 0, "bm25_map": 0, "bm25_recall_at_100": 0}
    assert result.details == pytest.approx({"map": MAP, "recall_at_100": 0.5, **baseline})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"documents": ("d.csv", "id,text\n7,a\n8,b\n7,c\n")}, r"line 4: the id '7' is also that of d\.csv, line 2"),
        ({"documents": ("d.csv", "id,text\n7,a b\n,b c\n")}, "line 3: the id is missing"),
        ({"documents": ("d.csv", "sku,text,year\n7,a,1999\n")}, "which column holds the ids.*--id"),
        ({"documents": ("d.csv", "id,de,en\n7,a,b\n")}, "which column holds the text.*--field"),
        ({"documents": ("d.csv", "id,text\nd7,a\n")}, "No document has a judged id"),
        ({"documents": ("d.csv", "id,title,about\n7,a,a small furry kitten\n")}, "prose in several columns.*--field"),
        ({"documents": ("d", "<DOC><DOCNO>7</DOCNO>a</DOC>\n<DOC><DOCNO>8</DOCNO>b")}, "line 2: this <DOC> is never"),
        ({"qrels": ("qrels.csv", "query_id,doc_id,rank\n1,7,1\n1,9,2\n")}, "--columns"),
        ({"qrels": ("qrels", "q1 0 7 1\n")}, "No query has a relevant document.*1, 2, 3.*q1"),
        ({"qrels": ("qrels", "1 0 7 1\n1 0 8 1\n1 0 9 yes\n")}, "line 3: the grade 'yes'"),
    ],
)
def test_what_would_give_a_wrong_score_is_refused(changes, message):
    with pytest.raises(FirthError, match=message):
        score(**changes)


@pytest.mark.parametrize("content", ["1 0 7 1\n2 0 8 1\n", "doc_id,query_id\n7,1\n8,2\n", "1\t7\n2\t8\n"])
def test_one_relevant_document_for_each_query(content):
    assert score(qrels=("qrels.txt", content)).score == 0.5


@given(st.lists(st.integers(0, 3), min_size=2, max_size=130).filter(any))
def test_measures_agree_with_scikit_learn(grades):
    ranking = [str(at) for at in range(len(grades))]
    falling = -np.arange(len(grades))
    expected = [
        ndcg_score([grades], [falling], k=10),
        average_precision_score(np.array(grades) > 0, falling),
        np.count_nonzero(grades[:100]) / np.count_nonzero(grades),
    ]
    relevant = {id: grade for id, grade in zip(ranking, grades, strict=True) if grade}
    assert list(measures(ranking, relevant)) == pytest.approx(expected)


def test_bm25_follows_its_formula():
    [scores] = bm25(["Ship!"], list(DOCUMENTS.values()))
    idf = math.log(1 + 2.5 / 2.5)
    found = [idf * count / (count + 1.2 * (0.25 + 0.75 * size / 2.5)) for count, size in [(2, 2), (3, 4)]]
    assert scores.tolist() == pytest.approx([-math.inf, -math.inf, *found])


def test_a_collection_stands_beside_the_same_baseline():
    score()
    collection = trainer.index("corpus.jsonl", MODEL, id="_id")
    files = {"search": ("queries.jsonl", write(Path("qrels.txt"), "1 0 10 1\n2 0 8 1\n")), "documents": "corpus.jsonl"}
    of_model, of_collection = trainer.evaluate([MODEL, collection], **files)
    assert of_collection.details["bm25_ndcg_at_10"] == of_model.details["bm25_ndcg_at_10"] == 0.5
    assert of_collection.details["lexical_ndcg_at_10"] == 0.5


def test_the_command_shows_the_baseline(store):
    store.publish("m", MODEL)
    score()
    shown = run("evaluate", "--search", "queries.jsonl", "test.tsv", "--documents", "corpus.jsonl").stdout
    assert f"{NDCG:.4f}" in shown
    assert "plain BM25: nDCG@10" in shown
    assert "--documents CORPUS" in run("evaluate", "--search", "queries.jsonl", "test.tsv", status=1).stderr
