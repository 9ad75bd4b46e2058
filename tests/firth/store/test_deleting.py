import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

import firth
from firth.errors import DamagedArtifact, InvalidInput, Unavailable, UnknownModel
from firth.io.folder import local
from tests.support import ROOT, process, random_model, run, wait_for


def publish(store, *dimensions, name="m"):
    return [store.publish(name, random_model(20, width)) for width in dimensions]


@pytest.mark.parametrize("recorded", [True, False], ids=["with history", "without"])
def test_the_version_to_roll_back_to_outlives_held_back_ones(store, recorded):
    assert [each.live for each in publish(store, 4, 4, 8, 8, 4)] == [True, True, False, False, True]
    if not recorded:
        Path("artifacts/m/history").unlink(missing_ok=True)
    assert store.prune("m", keep=3) == [1]
    assert store.prune("m", keep=2) == [3]
    assert store.prune("m", keep=1) == [2, 4]


def test_the_version_to_roll_back_to_is_the_one_that_was_really_live(store):
    publish(store, 4, 4, 4)
    store.promote("m@1")
    for _ in range(2):
        store.publish("m", random_model(20, 4), promote=False)
    store.promote("m@5")
    assert store.prune("m", keep=2) == [2, 3]


def test_delete_asks_first_and_keeps_the_numbers_taken(store):
    publish(store, 4, 4)
    publish(store, 4, name="other")
    assert "Delete m@1, m@2 from artifacts" in run("delete", "m", input="n\n", status=1).stderr
    run("delete", "m", input="", status=1)
    assert store.versions("m") == [1, 2]
    done = run("delete", "m", input="y\n")
    assert done.stdout.endswith("Removed m@1, m@2.\n")
    assert "firth promote NAME --default" in done.stderr
    assert (store.names(), store.default(), store.audit()) == (["other"], None, {"other@1": None})
    assert "Name one of other" in run("neighbors", "w1", status=1).stderr
    assert "no model 'm'" in run("delete", "m", "--yes", status=1).stderr
    assert store.publish("m", random_model()).version == 3


def test_one_version_can_be_deleted_unless_it_is_live(store):
    publish(store, 4, 4)
    with pytest.raises(InvalidInput, match="m@2 is live"):
        store.delete("m@2")
    assert json.loads(run("delete", "m@1", "--yes", "--json").stdout) == {"name": "m", "removed": [1]}
    assert store.versions("m") == [2]


def test_a_model_that_was_copied_in_without_claims_keeps_its_number_too(store):
    shutil.copytree(ROOT / "firth/starter", "artifacts")
    assert store.delete("starter") == [1]
    with pytest.raises(UnknownModel):
        firth.load("starter@1")
    assert store.publish("starter", random_model()).version == 2


def test_prune_frees_a_full_disk(store):
    resource = pytest.importorskip("resource")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))}
    publish(store, 4, 4, 4, 4)
    Path("artifacts/m/3/manifest.json").unlink()  # as a killed publisher leaves it
    os.utime("artifacts/m/claims/3", (1, 1))
    assert "File too large" in run("promote", "m@1", status=1, **full).stderr
    assert run("prune", "m", "--keep", 1, **full).stdout == "Removed m@1, m@2.\n"
    assert sorted(path.name for path in Path("artifacts/m").glob("[0-9]*")) == ["4"]
    assert store.publish("m", random_model(20, 4)).version == 5


SUSPENDED_PRUNE = """
import os, signal, sys, firth

def suspend(event, arguments):
    if event == "os.remove" and str(arguments[0]).endswith("m/1/manifest.json") and os.path.exists(arguments[0]):
        print("suspended", flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)

sys.addaudithook(suspend)
firth.Store().prune("m", 0)
"""


def test_a_suspended_prune_never_deletes_what_went_live(store, monkeypatch):
    monkeypatch.setattr(local, "LOCK_SECONDS", 0.2)
    publish(store, 4, 4)
    with process(sys.executable, "-c", SUSPENDED_PRUNE) as prune:
        wait_for(lambda: "suspended" in prune.log())
        with pytest.raises(Unavailable, match="If it is suspended, resume or end it"):
            store.promote("m@1")
        prune.send_signal(signal.SIGCONT)
        assert prune.wait(60) == 0
    assert store.load().version == 2


def test_a_missing_default_model_is_named_with_the_remedy(store):
    publish(store, 4)
    publish(store, 4, name="other")
    shutil.rmtree("artifacts/m")
    remedy = "The default model 'm' is missing .* firth promote NAME --default"
    with pytest.raises(DamagedArtifact, match=remedy):
        firth.load()
    assert "firth promote NAME --default" in run("verify", status=1).stderr
    run("promote", "other", "--default")
    run("verify")


def test_a_pruned_version_is_not_called_damaged(store):
    shutil.copytree(ROOT / "tests/fixtures/format-1", "artifacts")
    parent = store.load("skip-gram@1")
    store.promote("skip-gram@2")
    store.prune("skip-gram", keep=0)
    with pytest.raises(UnknownModel, match="skip-gram@1 has been deleted"):
        parent.training_state()
