import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np
import pytest
from xxhash import xxh3_64_hexdigest

import firth
from firth.errors import DamagedArtifact, InvalidInput, Unavailable, UnknownModel
from firth.store.store import STARTER
from tests.support import random_model, run, small


def test_a_version_comes_back_whole(store):
    model = random_model(12_000, 50)
    assert str(store.publish("m", model)) == "m@1"
    loaded = firth.load(store="artifacts")
    assert (loaded.name, loaded.version, loaded.words) == ("m", 1, model.words)
    assert loaded.vectors.tobytes() == model.vectors.tobytes()
    assert loaded.neighbors("w3", exact=True) == model.neighbors("w3")


def test_float16(store):
    model = random_model()
    store.publish("m", model, dtype="float16")
    assert store.load().vectors.dtype == np.float16
    assert store.load().similarity("w1", "w2") == pytest.approx(model.similarity("w1", "w2"), abs=1e-3)
    with pytest.raises(InvalidInput, match="not finite in float16"):
        store.publish("m", small(a=[1e6, 0]), dtype="float16")


def test_promotion_rollback_and_default(store):
    for name, promote in [("a", False), ("b", None), ("a", None), ("a", None), ("a", False)]:
        store.publish(name, random_model(), promote)
    assert (store.default(), store.live("a"), store.versions("a")) == ("b", 3, [1, 2, 3, 4])
    store.promote("a@1", default=True)
    assert store.load().manifest.label == "a@1"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda live: random_model(dimensions=8), "8 dimensions"),
        (lambda live: random_model(149), "under half"),
        (lambda live: live.replace(manifest=replace(live.manifest, parent="m@1")), "updates m@1, but m@2 is live"),
    ],
)
def test_a_likely_mistake_is_held_back(store, change, reason):
    store.publish("m", random_model())
    store.publish("m", random_model())
    model = change(store.load())
    assert reason in store.publish("m", model).held_back
    assert (store.live("m"), store.versions("m")) == (2, [1, 2, 3])
    assert store.publish("m", model, promote=True).live


def test_concurrent_publishers_get_their_own_numbers(store):
    with ThreadPoolExecutor(8) as pool:
        versions = list(pool.map(lambda seed: store.publish("m", random_model(seed=seed)).version, range(16)))
    assert sorted(versions) == list(range(1, 17))
    assert store.live("m") == 16
    for seed, version in enumerate(versions):
        assert np.array_equal(store.load(f"m@{version}").vectors, random_model(seed=seed).vectors)


def test_prune_keeps_the_live_version_and_never_reuses_a_number(store):
    for _ in range(4):
        store.publish("m", random_model())
    opened = store.load("m@2")
    store.promote("m@1")
    assert store.prune("m", keep=1) == [2, 3]
    assert store.prune("m", keep=0) == [4]
    assert len(opened.neighbors("w1")) == 10
    assert store.publish("m", random_model()).version == 5


@pytest.mark.parametrize("name", ["../x", "a/b", "/tmp/x", "Wiki", "", ".", "..", ".hidden", "default", "a@1", "a\n"])
def test_a_name_is_never_a_path(store, name):
    with pytest.raises(InvalidInput, match="not a model name"):
        store.publish(name, random_model())


def test_unknown_models_are_named(store):
    store.publish("m", random_model(), promote=False)
    for reference, message in [("x", "The store has: m"), ("m@7", "versions are: 1"), ("m", "No version of m is live")]:
        with pytest.raises(UnknownModel, match=message):
            store.load(reference)


@pytest.mark.parametrize("name", ["vectors.npy", "words.txt", "index.faiss", "lookup.npy", "manifest.json"])
@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_damage_is_refused_by_name(store, name, harm):
    shutil.copytree(STARTER, "artifacts")
    path = Path("artifacts/starter/1", name)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.unlink() if harm == "delete" else path.write_bytes(data if harm == "flip" else data[:-10])
    with pytest.raises(DamagedArtifact, match=f"starter@1 .*{name}"):
        store.load("starter")
    assert name in next(iter(store.audit().values()))


def test_a_newer_format_is_refused_by_name(store):
    store.publish("m", random_model())
    path = Path("artifacts/m/1/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 3}))
    with pytest.raises(DamagedArtifact, match="m@1 is in the newer format 3"):
        store.load()


def test_a_full_disk_leaves_only_whole_versions(store, monkeypatch):
    def full(_):
        if Path("artifacts/m/2/vectors.npy").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    store.publish("m", random_model())
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="No space left"):
        patch.setattr(os, "fsync", full)
        store.publish("m", random_model())
    assert not Path("artifacts/m/2").exists()
    assert (store.publish("m", random_model()).version, store.audit()) == (3, {"m@1": None, "m@3": None})


@pytest.mark.parametrize(("dies_at", "versions"), [("manifest.json", [1]), ("live", [1, 2])])
def test_a_killed_publisher_leaves_the_store_usable(store, dies_at, versions):
    store.publish("m", random_model())
    script = f"""
import os, firth
from firth.io.folder import LocalFolder
put = LocalFolder.put
LocalFolder.put = lambda self, name, data: os._exit(9) if name.endswith({dies_at!r}) else put(self, name, data)
firth.Store().publish("m", firth.load("m"))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert (store.versions("m"), store.live("m")) == (versions, 1)
    assert store.publish("m", random_model()).live


def test_the_starter_answers_only_for_an_empty_store_that_nobody_named(store):
    assert firth.load().name == "starter"
    with pytest.raises(UnknownModel, match="No model is live"):
        firth.load(store="artifacts")
    store.publish("own", random_model())
    assert firth.load().name == "own"


def test_a_child_of_the_starter_does_not_take_its_number(store, starter):
    child = random_model().replace(manifest=replace(starter.manifest, parent="starter@1"))
    assert store.publish("starter", child).version == 2
    assert (len(firth.load("starter@1")), len(firth.load("starter"))) == (len(starter), 300)


def test_the_starter_is_small_and_credited(starter):
    assert sum(path.stat().st_size for path in STARTER.rglob("*") if path.is_file()) <= 8_000_000
    assert "CC BY-SA" in starter.manifest.credit
    assert starter.training_state is None
    assert {"norway", "denmark", "finland"} <= set(dict(starter.neighbors("Sweden", k=5)))


def test_a_manifest_may_have_fields_from_a_later_firth(store):
    store.publish("m", random_model())
    path = Path("artifacts/m/1/manifest.json")
    fields = json.loads(path.read_text()) | {"colour": "green"}
    del fields["format"], fields["checksum"]
    checksum = xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())
    path.write_text(json.dumps({"format": 1, **fields, "checksum": checksum}))
    assert (len(store.load()), store.audit()) == (300, {"m@1": None})


def test_a_signed_url_leaves_no_secret_in_the_store(s3, bucket, store, corpus):
    httpx2.put(f"{s3.url}/bucket/c.txt", content=corpus.read_bytes(), headers={"x-amz-acl": "public-read"})
    url = f"{s3.url}/bucket/c.txt?user=me@example.org&sig=SECRET"
    done = run("train", "lsa", url, "--name", "m", "--dimensions", 5)
    failed = run("train", "lsa", url.replace("c.txt", "absent.txt"), "--name", "m", status=1)
    assert "SECRET" not in done.stderr + failed.stderr + Path("artifacts/m/1/manifest.json").read_text()
    assert store.manifest().corpus["files"][0]["name"] == "c.txt"
