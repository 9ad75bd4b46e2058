"""Past one machine: a real S3 server, replicas behind nginx, and a real Dask cluster, all on loopback."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx2
import numpy as np
import pytest

import firth
import trainer
from tests.s3 import s3_process
from tests.support import (
    dask_cluster,
    dense_counts,
    kill,
    load,
    nginx,
    planted,
    process,
    purity,
    random_model,
    run,
    serving,
    wait_for,
    write,
)
from trainer.runtime.workspace import workspace


def test_every_command_works_on_s3(bucket, corpus):
    bucket.folder.put("input/text/topics.txt", corpus.read_bytes())
    bucket.folder.put("input/v.txt", b"a 1 0\nb 1 1\n")
    env = {"FIRTH_STORE": str(bucket)}
    run("train", "word2vec", f"{bucket}/input/text", "--name", "m", "--dimensions", 12, "--epochs", 3, env=env)
    run("update", "m", corpus, "--epochs", 1, env=env)
    run("import", f"{bucket}/input/v.txt", "--name", "other", env=env)
    assert run("neighbors", "t3w0", "-k", 1, env=env).stdout.split()[2].startswith("t3w")
    run("promote", "m@1", env=env)
    run("prune", "m", "--keep", 0, env=env)
    assert run("verify", env=env).stdout.split()[2:] == ["m@1", "ok", "other@1", "ok"]
    bucket.folder.put("other/1/words.txt", b"x\ny\n")
    assert "other@1 is damaged: words.txt" in run("neighbors", "a", "--model", "other", env=env, status=1).stderr


def test_eight_publishers_get_eight_numbers(bucket):
    script = "import firth, sys; firth.Store(sys.argv[1]).publish('m', firth.Model(['a', sys.argv[2]], [[1], [2]]))"
    with ExitStack() as stack:
        children = [stack.enter_context(process(sys.executable, "-c", script, bucket, at)) for at in range(8)]
        assert [child.wait(120) for child in children] == [0] * 8
    assert (bucket.versions("m"), bucket.live("m")) == (list(range(1, 9)), 8)
    assert sorted(bucket.load(f"m@{n}").words[1] for n in range(1, 9)) == list("01234567")


def test_a_publisher_killed_mid_upload_leaves_nothing_visible(bucket):
    script = """
import firth, os, sys
from firth.io.folder.remote import RemoteFolder
create = RemoteFolder.create
RemoteFolder.create = lambda self, name: os._exit(9) if "lengths" in name else create(self, name)
firth.Store(sys.argv[1]).publish("m", firth.Model(["a"], [[1]]))
"""
    assert subprocess.run([sys.executable, "-c", script, str(bucket)]).returncode == 9
    assert "vectors.npy" in bucket.folder.children("m/1")
    assert (bucket.names(), bucket.default()) == ([], None)
    assert bucket.publish("m", random_model()).version == 2


def test_downloads_are_made_once_verified_and_bounded(s3, bucket, monkeypatch, tmp_path):
    monkeypatch.setenv("FIRTH_DOWNLOAD_DIR", str(tmp_path))
    monkeypatch.setenv("FIRTH_DOWNLOAD_MB", "1")
    for seed in range(3):
        bucket.publish("m", random_model(5000, seed=seed))

    def downloads():
        return s3.requests.count(("GET", f"/{bucket.folder.root}/m/1/vectors.npy"))

    first = bucket.load("m@1")
    count = downloads()
    bucket.load("m@1")
    assert downloads() == count > 0
    [copy] = tmp_path.glob("*/vectors.npy")
    copy.unlink()
    copy.write_bytes(b"rotten")
    assert np.array_equal(bucket.load("m@1").vectors, first.vectors)
    bucket.load("m@2"), bucket.load("m@3")
    assert len(list(tmp_path.glob("*/vectors.npy"))) == 2
    assert len(first.neighbors("w1")) == 10


def test_replicas_outlive_one_another_and_the_store():
    with ExitStack() as stack:
        s3 = stack.enter_context(s3_process())
        httpx2.put(f"{s3.url}/replicas", trust_env=False).raise_for_status()
        env = s3.env | {"FIRTH_STORE": "s3://replicas/models"}
        publish = ("import", write(Path("v.txt"), "a 1 0\nb 1 1\n"), "--name", "m")
        run(*publish, env=env)
        replicas = [stack.enter_context(serving(env=env | {"FIRTH_DOWNLOAD_DIR": name})) for name in ("one", "two")]
        proxy = stack.enter_context(nginx(*replicas))
        with load(proxy, "/neighbors?word=a") as replies:
            run(*publish, env=env)
            wait_for(lambda: all(api.get("/vector?word=a").json()["version"] == 2 for api in replicas))
            kill(replicas[0].process)
            kill(s3)
            wait_for(lambda: "firth_store_up 0" in replicas[1].get("/metrics").text)
            enough = len(replies) + 100
            wait_for(lambda: len(replies) > enough)
    assert {reply.status_code for reply in replies} == {200}
    assert replies[-1].json()["version"] == 2


def test_failures_are_named_without_secrets(bucket, corpus):
    train = ("train", "word2vec", corpus, "--name", "m")

    def check(command, env, message):
        said = run(*command, env=env, status=1).stderr
        assert message in said
        assert os.environ["AWS_SECRET_ACCESS_KEY"] not in said

    with s3_process({"INITIAL_NO_AUTH_ACTION_COUNT": "0"}) as strict, ThreadPoolExecutor(5) as pool:  # most only wait
        closed = {"AWS_ENDPOINT_URL": "http://127.0.0.1:9"}
        cases = [
            ((*train, "--store", bucket), strict.env, "Check the credentials"),
            (("serve", "--port", 0, "--store", bucket), closed, "Could not connect"),
            ((*train, "--store", "s3://absent/x"), {}, "bucket does not exist"),
            (("models", "--store", "s3://dummy:dummy-secret@bucket"), {}, "AWS_ACCESS_KEY_ID"),
            ((*train, "--scheduler", "tcp://127.0.0.1:9", "--scratch", "."), {}, "Cannot reach a Dask scheduler"),
        ]
        list(pool.map(lambda case: check(*case), cases))


def test_a_missing_extra_is_named(corpus, monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(firth.FirthError, match=r"firth\[s3\]"):
        firth.Store("s3://bucket")
    with pytest.raises(firth.FirthError, match=r"firth\[cluster\]"):
        trainer.train(corpus, scheduler="tcp://127.0.0.1:9", scratch=".")


@pytest.fixture(scope="module")
def cluster(s3):
    with dask_cluster(3) as scheduler:
        yield scheduler


def test_a_cluster_counts_what_one_machine_counts(cluster, monkeypatch):
    corpus = trainer.Corpus(write(Path("c.txt"), "\n".join(planted(lines=1000, length=400))))
    with workspace(2, None) as work:
        words, counts = dense_counts(corpus, work, 10, "inverse")
    monkeypatch.setattr("trainer.corpus.shards.SMALLEST_SHARD", 1)
    monkeypatch.setattr("firth.io.files.File.raw", None)  # no text may pass through this process
    with workspace(2, None, cluster.address, "scratch") as work:
        their_words, their_counts = dense_counts(corpus, work, 10, "inverse")
    assert their_words == words
    assert np.array_equal(their_counts, counts)
    assert not list(Path("scratch").iterdir())


@pytest.mark.parametrize(
    "settings",
    [
        trainer.Word2Vec(dimensions=12, epochs=2, phrases=True),
        trainer.GloVe(dimensions=12, epochs=30),
        trainer.LSA(dimensions=12),
        trainer.LSA(dimensions=12, context="window"),
    ],
    ids=["word2vec", "glove", "lsa-document", "lsa-window"],
)
def test_every_method_trains_on_a_cluster_through_s3(cluster, bucket, corpus, settings):
    assert purity(trainer.train(corpus, settings, scheduler=cluster.address, scratch=str(bucket))) > 0.95
    assert bucket.folder.children() == []


def test_killing_a_worker_still_ends_in_a_good_model(cluster, corpus):
    def kill_one(progress):
        if progress.epoch == 10:
            kill(cluster.workers[0])

    settings = trainer.Word2Vec(dimensions=12)
    model = trainer.train(corpus, settings, progress=kill_one, scheduler=cluster.address, scratch="scratch")
    assert cluster.workers[0].poll() is not None
    assert (purity(model), len(model.manifest.loss)) == (1, 50)
