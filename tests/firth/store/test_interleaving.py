"""Commands that are killed or paused at any step never cost the live version, or give a number two meanings."""

import os
import shutil
import tempfile
import uuid
from contextlib import suppress
from functools import cache, partial
from itertools import count
from threading import Event, Semaphore, Thread

import fsspec
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

import firth
from firth.errors import InvalidInput, Unavailable, UnknownModel
from firth.io.folder import local, tickets
from firth.store import deleting
from tests.support import small

LOCAL_STEPS = ("children", "read", "create", "put", "claim", "remove")
tags = count(1)


class Killed(BaseException):
    pass


class Command:
    """Runs on a thread until it ends or comes to its step `at`, where it is paused or killed."""

    def __init__(self, location, action, fault=None, at=0):
        self.fault, self.at, self.steps = fault, at, 0
        self.halted, self.resumed = Semaphore(0), Event()
        self.ended, self.failure = False, None
        store = firth.Store(location)
        for name in LOCAL_STEPS if store.folder.is_local else ["_request"]:
            setattr(store.folder, name, partial(self.step, getattr(store.folder, name)))
        Thread(target=self.run, args=[action, store], daemon=True).start()
        self.wait()

    def step(self, call, *arguments, **options):
        self.steps += 1
        if self.fault == "kill" and self.steps >= self.at:  # it gets no chance to clean up
            raise Killed
        if self.fault == "pause" and self.steps == self.at:
            self.halted.release()
            self.resumed.wait()
        return call(*arguments, **options)

    def run(self, action, store):
        try:
            with suppress(Killed, Unavailable, UnknownModel, InvalidInput):
                action(store)
        except Exception as error:
            self.failure = error
        self.ended = True
        self.halted.release()

    def wait(self):
        assert self.halted.acquire(timeout=60)
        if self.failure:
            raise self.failure

    def resume(self):
        if not self.ended:
            self.resumed.set()
            self.wait()


def new_store(place):
    fsspec.filesystem("memory").store.clear()  # or each listing would take longer than the last
    shutil.rmtree("downloads", ignore_errors=True)  # and so would each download
    location = f"{place}/{uuid.uuid4().hex}"
    fsspec.get_mapper(location).update(two_versions())
    return firth.Store(location)


@cache
def two_versions():
    """The files of a store with m@1 and the live m@2."""
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            publish(firth.Store(folder))
        return dict(fsspec.get_mapper(folder))


def publish(store, promote=None):
    store.publish("m", small(a=[next(tags), 1]), promote)


def check_live(store):
    if store.live("m"):
        assert store.load("m").vectors.shape == (1, 2)


class Commands(RuleBasedStateMachine):
    faults = st.tuples(st.sampled_from([None, "kill", "pause", "pause"]), st.integers(1, 45))

    def __init__(self, place):
        super().__init__()
        self.store = new_store(place)
        self.paused, self.meanings, self.gone = [], {}, set()

    def start(self, action, fault):
        command = Command(str(self.store), action, *fault)
        if not command.ended:
            self.paused.append(command)

    @rule(promote=st.sampled_from([None, False]), fault=faults)
    def publish(self, promote, fault):
        self.start(partial(publish, promote=promote), fault)

    @rule(choice=st.integers(0, 5), fault=faults)
    def promote(self, choice, fault):
        versions = self.store.versions("m") or [1]
        self.start(lambda store: store.promote(f"m@{versions[choice % len(versions)]}"), fault)

    @rule(keep=st.integers(0, 2), fault=faults)
    def prune(self, keep, fault):
        self.start(lambda store: store.prune("m", keep), fault)

    @rule(fault=faults)
    def delete(self, fault):
        self.start(lambda store: store.delete("m"), fault)

    @precondition(lambda self: self.paused)
    @rule(choice=st.integers(0, 5))
    def resume(self, choice):
        self.paused.pop(choice % len(self.paused)).resume()

    @invariant()
    def the_live_version_loads_and_no_number_has_two_meanings(self):
        check_live(self.store)
        now = {each.version: each.files["vectors.npy"] for each in self.store.manifests("m")}
        assert not self.gone & now.keys()
        assert all(self.meanings.setdefault(version, meaning) == meaning for version, meaning in now.items())
        self.gone = self.meanings.keys() - now.keys()

    def teardown(self):
        while self.paused:
            self.resume(0)
            self.the_live_version_loads_and_no_number_has_two_meanings()
        publish(self.store)
        assert self.store.live("m") > max(self.meanings, default=0)
        assert not any(self.store.audit().values())


@pytest.fixture(params=["folder", "memory", "s3"])
def place(request, tmp_path, monkeypatch):
    """Every timer has run out, as if each pause were a long one. In memory, a bucket's protocol runs quickly."""
    monkeypatch.setattr(local, "LOCK_SECONDS", 0)
    monkeypatch.setattr(tickets, "ABANDONED_SECONDS", -1)
    monkeypatch.setattr(tickets, "BACKOFF_SECONDS", 0)
    monkeypatch.setattr(deleting, "UNFINISHED_SECONDS", -60)
    monkeypatch.setattr(os, "fsync", lambda _: None)  # no power is cut here
    monkeypatch.setenv("FIRTH_DOWNLOAD_DIR", "downloads")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if request.param == "s3":
        request.getfixturevalue("s3")
    return {"folder": tmp_path, "memory": "memory://stores", "s3": "s3://bucket"}[request.param]


def test_any_sequence_of_commands(place):
    examples = 4 if str(place).startswith("s3") else 40
    run_machine(lambda: Commands(place), settings=settings(max_examples=examples, stateful_step_count=10))


ACTIONS = {
    "publish": publish,
    "promote": lambda store: store.promote("m@1"),
    "prune": lambda store: store.prune("m", 0),
    "delete": lambda store: store.delete("m"),
}


@pytest.mark.parametrize("place", ["folder", "memory"], indirect=True)
@pytest.mark.parametrize("first", ACTIONS)
def test_every_step_of_one_command_against_each_other(place, first):
    for at in count(1):
        for fault, second in [("kill", "publish"), *(("pause", name) for name in ACTIONS)]:
            store = new_store(place)
            interrupted = Command(str(store), ACTIONS[first], fault, at)
            Command(str(store), ACTIONS[second])
            check_live(store)
            interrupted.resume()
            check_live(store)
            assert store.live("m") or "delete" in (first, second)
            assert not any(store.audit().values())
        if interrupted.steps < at:
            break
    assert at > 8
