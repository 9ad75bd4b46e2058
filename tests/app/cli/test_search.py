import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import firth
from app.cli import cli
from firth.errors import WrongKind
from tests.documents import ARTICLES, help_desk, ids, jsonl
from tests.support import run, small, write


def command(line):
    return CliRunner().invoke(cli, line, catch_exceptions=False).stdout


def test_from_documents_to_an_evaluated_search():
    jsonl("a.jsonl", ARTICLES)
    done = run("index", "a.jsonl", "--name", "faq", "--id", "_id", "--keep", "title", "--keep", "year")
    assert "Published faq@1 (6 documents)" in done.stdout
    table = command("search truck --model faq -k 1")
    assert table.split()[:5] == ["id", "score", "title", "year", "bus"]
    assert "\x1b" not in table
    assert ids(json.loads(command("search --like bus --model faq -k 1 --where year<2021 --json"))["results"]) == ["car"]

    write(Path("queries.tsv"), "id\ttext\nq1\tguitar\nq2\txk4471\n")
    write(Path("qrels.tsv"), "query-id\tcorpus-id\tscore\nq1\t7\t1\nq2\tcode\t1\n")
    [score] = json.loads(command("evaluate faq --search queries.tsv qrels.tsv --json"))
    details = score["details"]
    assert (score["score"], details["vector_ndcg_at_10"], details["lexical_ndcg_at_10"]) == (1, 0.5, 0.5)
    both = command("evaluate starter faq --search queries.tsv qrels.tsv --documents a.jsonl")
    assert "lexical mode: nDCG@10" in both
    assert "plain BM25: nDCG@10" in both


@pytest.mark.parametrize(
    "line",
    [
        "neighbors car --model faq",
        "analogy a b c --model faq",
        "similarity a b --model faq",
        "update faq text.txt",
        "predict car --model faq",
        "annotate faq pairs.tsv --id 1",
        "export faq out.txt",
        "diff starter faq",
        "evaluate faq --similarity pairs.tsv",
        "index text.txt --name other --model faq",
        "train lsa text.txt --name other --teacher faq",
        "train lsa text.txt --name other --align-to faq",
        "train lsa text.txt --name faq",
    ],
)
def test_commands_for_models_name_the_kind(store, line):
    store.publish("faq", help_desk())
    write(Path("text.txt"), "a b\n")
    write(Path("pairs.tsv"), "a\tb\t1\nb\tc\t2\n")
    with pytest.raises(WrongKind, match="faq@1 is a collection"):
        command(line)


def test_a_model_cannot_search():
    with pytest.raises(WrongKind, match="starter@1 is a model"):
        command("search car")


def test_indexing_again_keeps_the_model_and_the_kind_of_ids(store):
    jsonl("a.jsonl", ARTICLES)
    store.publish("first", small(other=[1, 0], words=[0, 1]))
    store.publish("own", firth.load("starter"))
    command("index a.jsonl --name faq --id _id --model own")
    store.publish("own", firth.load("starter"))
    command("index a.jsonl --name faq --id _id")
    store.delete("own")
    command("index a.jsonl --name faq --id _id")
    assert [store.manifest(f"faq@{at}").indexed_with for at in (1, 2, 3)] == ["own@1", "own@2", "own@2"]
    first, last = (store.load(name).search("truck", mode="vector") for name in ("faq@1", "faq@3"))
    assert last == first != []
    command("index a.jsonl --name faq")
    assert store.live("faq") == 3


def test_plain_files_can_keep_their_text(store):
    write(Path("notes/a.txt"), "The text of a piano piece.\n")
    write(Path("notes/b.md"), "A train leaves at noon.\n")
    command("index notes --name notes --keep text")
    assert store.load("notes").search("guitar", k=1)[0].fields == {"text": "The text of a piano piece."}
