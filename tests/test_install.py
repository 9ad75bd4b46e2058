"""A wheel, installed outside the checkout. Its dependencies are borrowed from the tests' own environment."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests import support
from tests.support import ROOT, run, serving, write


def test_a_wheel_serves_and_trains_beside_someone_elses_app_package(corpus, tmp_path, monkeypatch):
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
    assert "Published m@1" in run("train", "word2vec", corpus, "--name", "m", "--epochs", 1).stdout
