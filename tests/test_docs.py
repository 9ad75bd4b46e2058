"""The manual's examples run as written, and its tables keep up with the code."""

import json
import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from app.settings import Settings
from tests.support import BIN, ROOT, needs, planted, serving, write

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """A server as `make serve` starts it, in a folder with no store."""
    with serving(cwd=tmp_path_factory.mktemp("clone")) as client:
        yield client


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_examples_run(page, api):
    needs("curl")
    write(Path("corpus.txt"), "\n".join(f"{line} sweden" for line in planted(topics=20, lines=1000)))
    write(Path("new.txt"), "t0w0 t0w1 novel\n" * 5)
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "NO_PROXY": "127.0.0.1"}
    for language, code in blocks(page, "sh", "python"):
        # Installing is tested in test_install.py, and the server is already running.
        code = re.sub(r"^(make|pip|firth serve)\b.*", "", code, flags=re.MULTILINE)
        code = code.replace("127.0.0.1:8000", f"127.0.0.1:{api.base_url.port}").replace("curl ", "curl --fail ")
        command = ["sh", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr
    if page.name == "recipes.md":
        assert "denmark, sweden" in Path("synonyms.txt").read_text("utf-8").splitlines()
        rows = [line.split("\t") for line in Path("recommendations.tsv").read_text().splitlines()[1:]]
        assert [word.split("-")[0] == other.split("-")[0] for word, other, *_ in rows] == [True] * 400


def test_the_readme_shows_real_output(api):
    [(_, shown)] = blocks(ROOT / "README.md", "json")
    assert api.get("/neighbors?word=sweden&k=3").json() == json.loads(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_setting_is_documented():
    page = (ROOT / "docs/deployment.md").read_text("utf-8")
    assert re.findall(r"^\| `FIRTH_(\w+)`", page, re.MULTILINE) == [
        setting.name.upper() for setting in fields(Settings)
    ]
