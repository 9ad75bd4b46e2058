"""A wheel, installed outside the checkout. Its dependencies are borrowed from the tests' own environment."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import firth
from tests import support
from tests.support import ROOT, run, serving, wait_for, write
from tests.teachers import SIZE, WORDS, lines, onnx_folder


def test_a_wheel_trains_indexes_and_serves_beside_someone_elses_app_package(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    venv.create("env")
    python, [wheel] = tmp_path / "env/bin/python", tmp_path.glob("*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel], check=True
    )
    [packages] = Path("env").glob("lib/*/site-packages")
    write(packages / "borrowed.pth", sysconfig.get_path("purelib"))
    assert str(tmp_path) in subprocess.check_output([python, "-c", "import firth; print(firth.__file__)"], text=True)

    write(Path("app/__init__.py"), "raise SystemExit('the wrong app was imported')")
    monkeypatch.setattr(support, "BIN", python.parent)
    with serving("--workers", 2) as api:
        assert api.get("/neighbors?word=sweden").json()["results"][0]["word"] == "denmark"
        assert api.get("/static/explorer/main.js").status_code == 200

        texts = lines(300)
        corpus = write(Path("corpus.txt"), "\n".join(texts))
        teacher = onnx_folder(Path("encoder"))
        run("train", "word2vec", corpus, "--name", "m", "--teacher", teacher, "--epochs", 1)
        run("index", corpus, "--model", "m", "--name", "documents")
        found = wait_for(lambda: api.get(f"/search?model=documents&q={WORDS[0]}&mode=vector").json().get("results"))
    assert firth.load("m").manifest.teacher["trust"] > 0
    best_line = int(found[0]["id"].removeprefix("corpus.txt:"))
    assert set(texts[best_line - 1].split()) <= set(WORDS[:SIZE])
