"""A store on an S3 server that fails, refuses and stalls."""

import shlex
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

import firth
from firth.errors import Unavailable
from firth.io.folder import open_folder, remote, tickets
from tests.s3 import s3_at, s3_error
from tests.support import purity, random_model, run


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr(remote._retrying, "sleep", lambda seconds: None)


@pytest.mark.parametrize("root", ["s3://bucket", "memory://", "."])
@pytest.mark.parametrize("name", ["run[1]", "run?", "r*1"])
def test_paths_are_literal(s3, root, name):
    parent = f"{root.rstrip('/') if root != 'memory://' else 'memory:/'}/{uuid.uuid4().hex}"
    odd, plain = firth.Store(f"{parent}/{name}"), firth.Store(f"{parent}/run1")
    for seed, store in enumerate((odd, odd, plain, plain)):
        store.publish("m", random_model(20, seed=seed))
    assert odd.prune("m", keep=0) == [1]
    assert (odd.audit(), plain.audit()) == ({"m@2": None}, {"m@1": None, "m@2": None})
    assert np.array_equal(odd.load().vectors, random_model(20, seed=1).vectors)


def first_try(status, code, lose_reply=False):
    """Fail the first request of each kind. With `lose_reply`, it is carried out all the same."""
    seen = set()

    def fault(request, answer):
        kind = request.method, request.path.rpartition("/")[2][:30].strip("0123456789abcdef")[:6]
        if kind in seen or (code == "ConditionalRequestConflict" and "If-None-Match" not in request.headers):
            return None
        seen.add(kind)
        if lose_reply:
            answer()
        return s3_error(status, code)

    return fault


@pytest.mark.parametrize(
    "fault",
    [
        (500, "InternalError"),
        (503, "ServiceUnavailable"),
        (400, "RequestTimeout"),
        (409, "ConditionalRequestConflict"),
        (500, "InternalError", True),
    ],
    ids=str,
)
def test_passing_errors_are_retried(s3, bucket, fault):
    s3.fault = first_try(*fault)
    assert str(bucket.publish("m", random_model(20))) == "m@1"
    assert np.array_equal(bucket.load().vectors, random_model(20).vectors)


def write_large(folder):
    with folder.create("large") as file:
        file.write(bytes(20_000_000))


@pytest.mark.parametrize("upload", [lambda folder: folder.put("small", b"1"), write_large], ids=["small", "large"])
def test_an_upload_to_a_server_that_hangs_ends(monkeypatch, upload):
    monkeypatch.setattr(remote, "UPLOAD_SECONDS", 1)
    monkeypatch.setattr(remote, "SLOWEST_UPLOAD", 10**9)
    with socket.create_server(("127.0.0.1", 0)) as silent, s3_at(f"http://127.0.0.1:{silent.getsockname()[1]}"):
        folder = open_folder("s3://bucket", patient=False)
        with pytest.raises(Unavailable, match="did not end within 1 seconds"):
            upload(folder)


def test_a_model_that_cannot_be_published_is_saved_with_the_command_to_do_it(s3, bucket, corpus):
    s3.fault = lambda request, _: s3_error(403, "AccessDenied") if request.path.endswith("vectors.npy") else None
    said = run("train", "lsa", corpus, "--name", "m", "--dimensions", 12, "--store", bucket, status=1).stderr
    assert bucket.folder.children("m") == ["claims"]
    s3.fault = None
    command = shlex.split(said.partition("Publish it with: firth")[2])
    assert "Published m@2" in run(*command).stdout
    assert purity(bucket.load()) > 0.9
    assert bucket.manifest().settings["dimensions"] == 12


def test_a_version_that_could_not_go_live_stays_stored(s3, bucket):
    def deny_going_live(request, _):
        return s3_error(403, "AccessDenied") if request.method == "PUT" and request.path.endswith("/live") else None

    s3.fault = deny_going_live
    with pytest.raises(Unavailable, match=r"m@1 is stored\. Make it live with: firth promote m@1"):
        bucket.publish("m", random_model(20))
    assert (bucket.audit(["m@1"]), Path("firth-unpublished").exists()) == ({"m@1": None}, False)


def refusing_deletion(request, _):
    if request.method == "DELETE" or "delete" in request.args:
        return s3_error(403, "AccessDenied")
    return None


def ignoring_conditions(request, _):
    request.environ.pop("HTTP_IF_NONE_MATCH", None)


@pytest.mark.parametrize(
    ("fault", "message"), [(refusing_deletion, "s3:DeleteObject"), (ignoring_conditions, "If-None-Match")]
)
def test_what_the_store_lacks_is_named_before_training(s3, bucket, corpus, fault, message):
    s3.fault = fault
    said = run("train", "lsa", corpus, "--name", "m", "--dimensions", 5, "--store", bucket, status=1).stderr
    assert message in said
    assert "Reading" not in said


def test_a_prune_that_stalls_in_mid_request_cannot_delete_what_went_live(s3, bucket, monkeypatch):
    monkeypatch.setattr(tickets, "ABANDONED_SECONDS", 0.1)
    for _ in range(2):
        bucket.publish("m", random_model(20))
    stalled, resumed = Event(), Event()

    def stall_the_deletion(request, _):
        deletes = "delete" in request.args or (request.method != "GET" and request.path.endswith("1/manifest.json"))
        if deletes and request.method != "HEAD" and not stalled.is_set():
            stalled.set()
            resumed.wait(60)
        elif deletes and request.method == "PUT":  # its client's second try
            resumed.wait(60)

    s3.fault = stall_the_deletion
    with ThreadPoolExecutor(1) as pool:
        prune = pool.submit(bucket.prune, "m", 0)
        assert stalled.wait(60)
        bucket.promote("m@1")
        resumed.set()
        assert "another took the lock" in str(prune.exception(60))
    assert (bucket.load().version, bucket.audit()) == (1, {"m@1": None, "m@2": None})


def test_a_deleted_model_leaves_only_its_claims_and_can_start_again(bucket):
    for _ in range(2):
        bucket.publish("m", random_model(20))
    assert bucket.delete("m") == [1, 2]
    assert (bucket.names(), bucket.live("m"), bucket.default()) == ([], None, None)
    assert not {"1", "2"} & set(bucket.folder.children("m"))
    assert str(bucket.publish("m", random_model(20))) == bucket.load().manifest.label == "m@3"
