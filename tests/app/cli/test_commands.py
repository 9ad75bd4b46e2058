import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BIN, planted, process, purity, run, wait_for, write

QUICK = ("--dimensions", 12, "--epochs", 3)


def test_train_evaluate_update_and_roll_back(store, corpus):
    write(Path("pairs.tsv"), "t0w0\tt0w1\t9\nt0w0\tt1w1\t1\nt2w0\tzzz\t1\n")
    done = run("train", "word2vec", corpus, "--name", "m", *QUICK, "--evaluate", "pairs.tsv")
    assert "Published m@1 (96 words × 12)" in done.stdout
    assert "Epoch 3: loss" in done.stderr
    assert "words/s" in done.stderr
    manifest = store.manifest()
    assert (manifest.scores[0]["task"], manifest.scores[0]["covered"], len(manifest.loss)) == ("similarity", 2, 3)
    assert manifest.corpus["files"] == [{"name": "topics.txt", "bytes": corpus.stat().st_size, "document": "line"}]

    run("train", "glove", corpus, "--name", "m", "--dimensions", 12, "--dtype", "float16")
    assert store.manifest().alignment["target"] == "m@1"
    run("update", "m", "-", input="t0w0 t0w1 novel\n" * 5)
    assert (store.manifest().parent, store.manifest().dtype) == ("m@2", "float16")
    shown = run("diff", "m@1", "m@3", "--word", "t0w0").stdout
    assert all(part in shown for part in ("1 words added: novel", "glove", "t0w0 keeps"))

    files = ("--similarity", "pairs.tsv", "--analogy", write(Path("q.txt"), ": $one\nt0w0 t0w1 t1w0 t1w1\n"))
    table = run("evaluate", "m@1", "m@3", *files, "--plot", "plot.png").stdout
    assert all(part in table for part in ("2 of 3", "own coverage", "settings that differ", "$one"))
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    [score] = json.loads(run("evaluate", "m", *files[:2], "--json").stdout)
    assert [score[key] for key in ("model", "version", "task", "file", "covered", "total")] == [
        "m",
        3,
        "similarity",
        "pairs.tsv",
        2,
        3,
    ]

    held = run("train", "lsa", corpus, "--name", "m", "--dimensions", 5, status=3)
    assert "m@4 is held back: it has 5 dimensions" in held.stderr
    run("promote", "m@1")
    assert run("prune", "m", "--keep", 1).stdout == "Removed m@2, m@3.\n"
    assert [each["version"] for each in json.loads(run("models", "m", "--json").stdout)["versions"]] == [1, 4]
    assert "word2vec" in run("models").stdout
    assert run("verify").stdout.count("ok") == 2
    Path("artifacts/m/4/vectors.npy").write_bytes(b"")
    assert "m@4 is damaged: vectors.npy" in run("verify", status=1).stderr


def test_import_export_and_all_neighbours(store):
    write(Path("in.vec"), "3 2\n[red]\x1b 1 0\nB 1 1\né 0 1\n")
    run("import", "in.vec", "--name", "m")
    run("export", "m", "out.bin")
    assert "--force" in run("export", "m", "out.bin", status=1).stderr
    run("import", "out.bin", "--name", "m", "--no-promote")
    assert store.load("m@2").vectors.tolist() == [[1, 0], [1, 1], [0, 1]]
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("neighbors", "b", env=ascii_locale).stdout.split() == [
        "word",
        "score",
        "[red]\\x1b",
        "0.7071",
        "é",
        "0.7071",
    ]
    assert run("neighbors", "--all", "-k", 1).stdout.splitlines()[::3] == ["word\tneighbor\tscore", "é\tB\t0.7071068"]


def test_json_is_what_the_routes_return(api, shelf):
    for command, response in [
        (("neighbors", "Sweden", "-k", 3), api.get("/neighbors?word=Sweden&k=3")),
        (("analogy", "man", "king", "woman"), api.post("/analogy", json={"a": "man", "b": "king", "c": "woman"})),
        (("similarity", "cat", "doggish", "--guess"), api.get("/similarity?a=cat&b=doggish&guess=true")),
        (("models",), api.get("/models")),
        (("models", "awkward"), api.get("/models/awkward")),
    ]:
        assert json.loads(run(*command, "--store", shelf, "--json").stdout) == response.json()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--name", "../m"), "not a model name"),
        (("--window", 0), "--window must be at least 1"),
        (("--store", "file/store"), "Cannot use file/store"),
        (("--evaluate", "missing.txt"), "missing.txt: there is no such file"),
        (("--align-to", "starter", "--dimensions", 5), "has 100 dimensions, not 5"),
        (("--encoding", "klingon"), "not a known text encoding"),
        (("--scheduler", "tcp://127.0.0.1:9"), "needs --scratch"),
    ],
)
def test_options_are_checked_before_training(corpus, flags, message):
    write(Path("file"), "")
    done = run("train", "word2vec", corpus, "--name", "m", *flags, status=1)
    assert message in done.stderr
    assert "Reading" not in done.stderr


def test_an_unknown_word_gets_one_message():
    assert run("neighbors", "swedn", status=1).stderr.endswith(
        "Error: 'swedn' is not in starter@1. Did you mean 'sweden'?\n"
    )


def test_one_thread_gives_the_same_bytes_from_a_file_or_a_pipe(store):
    text = "\n".join(planted(topics=700, lines=9000))  # many tied counts, and large enough for an index
    common = ("--name", "m", "--threads", 1, "--epochs", 1)
    run("train", "word2vec", write(Path("c.txt"), text), *common, env={"PYTHONHASHSEED": "1"})
    run("train", "word2vec", "-", *common, env={"PYTHONHASHSEED": "2"}, input=text)
    assert store.manifest("m@1").files == store.manifest("m@2").files
    assert "index.faiss" in store.manifest().files


def _heed_signals():
    """Under nohup, or in the background, the tests would pass on signals that are ignored."""
    for each in (signal.SIGINT, signal.SIGHUP):
        signal.signal(each, signal.SIG_DFL)


@pytest.mark.parametrize(
    "stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda stop: stop.name
)
def test_a_stopped_run_leaves_nothing_and_the_next_works(store, corpus, stop):
    command = BIN / "firth", "train", "word2vec", corpus, "--name", "m", "--scratch", "scratch"
    with process(*command, "--epochs", 10_000, "--dimensions", 1000, preexec_fn=_heed_signals) as child:
        wait_for(lambda: "Epoch 1:" in child.log())
        child.send_signal(stop)
        assert child.wait(10) != 0
        assert "Traceback" not in child.log()
    assert store.names() == []
    assert stop == signal.SIGKILL or not list(Path("scratch").iterdir())
    run(*command[1:], *QUICK)
    assert purity(store.load("m@1")) > 0.9
    assert not list(Path("scratch").iterdir())


def test_a_full_scratch_disk_is_named(store, corpus):
    resource = pytest.importorskip("resource")
    run("train", "word2vec", corpus, "--name", "m", *QUICK)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))}
    assert "File too large" in run("train", "word2vec", corpus, "--name", "m", *QUICK, status=1, **limit).stderr
    assert store.audit() == {"m@1": None}


def test_two_trainers_publish_one_name_at_once(store, corpus):
    command = BIN / "firth", "train", "word2vec", corpus, "--name", "m", *QUICK
    with process(*command) as first, process(*command) as second:
        assert (first.wait(120), second.wait(120)) == (0, 0)
    assert (store.versions("m"), store.live("m")) == ([1, 2], 2)


def test_the_first_run_says_that_it_compiles_and_the_second_does_not(corpus):
    command, env = ("train", "lsa", corpus, "--name", "m", "--dimensions", 5), {"NUMBA_CACHE_DIR": "cache"}
    assert ["Compiling" in run(*command, env=env).stderr for _ in range(2)] == [True, False]


def test_help_imports_nothing_heavy():
    script = "import sys, app.cli; print(sorted({'numpy', 'numba', 'fastapi', 'pydantic'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
    assert "Only 1 thread promises the same bytes" in " ".join(run("train", "word2vec", "--help").stdout.split())


def test_the_payloads_load_no_web_library():
    script = "import sys, app.payloads.words, app.payloads.versions; print({'fastapi', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
