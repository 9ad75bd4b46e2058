"""What the command line writes cannot act on a terminal or run in a spreadsheet."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

import firth
from firth.errors import InvalidInput
from tests.support import BIN, random_model, run, write

CONTROLS = "\x1b\x07\x7f\x9b\u202e\u2066"
HOSTILE = f"x{CONTROLS}y"
ESCAPED = r"x\x1b\x07\x7f\x9b\u202e\u2066y"
FORMULAS = ["=1+1", "+a", "-2+3", "@SUM(A1)", "  =1", "\u00a0=1", "＝1", "＋a", "－a", "＠a"]
HARMLESS = ["-5", "+1.5e-3", "a=b", "it's", '"a"', "é"]


def is_inert(text):
    return not set(text) & set(CONTROLS)


def first_column(text):
    return [row["word"] for row in csv.DictReader(io.StringIO(text, newline=""), dialect="excel-tab")]


def test_errors_show_control_characters_as_text():
    table = write(Path("c.csv"), f"{HOSTILE},b\none,two\n")
    for status, command in [
        (1, ("train", "lsa", table, "--name", "m", "--field", "text")),
        (1, ("import", f"{HOSTILE}.txt", "--name", "m")),
        (2, ("models", f"--{HOSTILE}")),
        (2, ("models", "m", HOSTILE)),
    ]:
        said = run(*command, status=status).stderr
        assert is_inert(said)
        assert r"\u202e\u2066y" in said


def test_results_show_control_characters_as_text(store):
    store.publish("m", random_model(words=["a", HOSTILE]))
    for command in [
        ("neighbors", "a"),
        ("neighbors", "--all"),
        ("diff", "m", "m", "--word", HOSTILE),
        ("export", "m", f"{HOSTILE}.txt"),
    ]:
        done = run(*command)
        assert is_inert(done.stdout + done.stderr)
        assert ESCAPED in done.stdout


def test_json_escapes_control_characters_and_keeps_the_word(store):
    store.publish("m", random_model(words=["=é", HOSTILE]))
    one = run("neighbors", "=é", "--json").stdout
    every = run("neighbors", "--all", "--json").stdout
    assert is_inert(one + every)
    assert json.loads(one)["results"][0]["word"] == HOSTILE
    assert [json.loads(line)["word"] for line in every.splitlines()] == ["=é", HOSTILE]


def test_all_neighbours_escapes_formulas_and_says_so(store):
    store.publish("m", random_model(words=[*FORMULAS, "\tx", "\rx", *HARMLESS]))
    done = run("neighbors", "--all", "-k", 1)
    expected = [*(f"'{word}" for word in FORMULAS), r"'\tx", r"'\rx", *HARMLESS]
    assert first_column(done.stdout) == expected
    assert {row["neighbor"] for row in csv.DictReader(io.StringIO(done.stdout), dialect="excel-tab")} <= set(expected)
    [said] = done.stderr.splitlines()
    assert "'=1+1'" in said
    assert "--verbatim" in said


def test_verbatim_is_exact_in_a_pipe_and_inert_on_a_terminal(store):
    pty = pytest.importorskip("pty")
    words = ["=1+1", HOSTILE, "a\tb", "a\rb", '"a"']
    store.publish("m", random_model(words=words))
    command = BIN / "firth", "neighbors", "--all", "-k", "1", "--verbatim"
    piped = subprocess.run(command, capture_output=True, check=True)
    assert first_column(piped.stdout.decode()) == words
    assert not piped.stderr

    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as reader:
        subprocess.run(command, stdout=terminal, check=True)
        os.close(terminal)
        shown = reader.read(4096).decode()
    assert first_column(shown) == ["=1+1", ESCAPED, r"a\tb", r"a\rb", '"a"']


@pytest.mark.parametrize(("name", "words_file"), [("v.csv", "v.csv"), ("v.tsv", "v.metadata.tsv")])
def test_an_export_stops_at_a_formula_unless_verbatim(store, name, words_file):
    store.publish("m", random_model(words=["-5", "=1+1"]))
    said = run("export", "m", name, status=1).stderr
    assert "'=1+1'" in said
    assert "--verbatim" in said
    assert [path.name for path in Path().iterdir()] == ["artifacts"]
    run("export", "m", name, "--verbatim")
    assert [row[0] for row in csv.reader(Path(words_file).read_text().splitlines())][-2:] == ["-5", "=1+1"]


@pytest.mark.parametrize("word", [*FORMULAS, '"=1+1"'])
def test_every_kind_of_formula_stops_a_projector_export(word):
    with pytest.raises(InvalidInput, match="would run"):
        firth.write_vectors(random_model(words=["a", word]), "v.tsv")


@pytest.mark.parametrize("word", ["a\tb", "a\rb", " "])
def test_the_projector_export_changes_no_word(word):
    with pytest.raises(InvalidInput, match="projector format cannot hold"):
        firth.write_vectors(random_model(words=["a", word]), "v.tsv")
