"""A model's list of versions is recent, and a store that hangs does not hold it up."""

import asyncio
from threading import Event

import pytest

from app.serving import histories
from app.serving.dispatcher import Dispatcher
from app.settings import Settings
from tests.app.support import versioned


@pytest.fixture
def dispatcher(store, tmp_path, monkeypatch):
    monkeypatch.setattr(histories, "PATIENCE", 60)
    monkeypatch.setattr(histories, "FRESH_SECONDS", 60)
    store.publish("m", versioned(1))
    return Dispatcher(Settings(store=str(store)), tmp_path / "copies")


async def numbers(dispatcher):
    async with asyncio.timeout(10):
        return [manifest.version for manifest in await dispatcher.histories.of("m")]


def test_a_fresh_list_does_not_wait_for_the_store(dispatcher, monkeypatch):
    resumed = Event()

    async def ask_twice():
        before = await numbers(dispatcher)
        monkeypatch.setattr(dispatcher.catalog.store, "manifests", lambda name: resumed.wait(60) and [])
        return before, await numbers(dispatcher)

    try:
        assert asyncio.run(ask_twice()) == ([1], [1])
    finally:
        resumed.set()


@pytest.mark.parametrize("cause", ["age", "swap"])
def test_a_list_that_may_be_stale_is_read_again(dispatcher, store, monkeypatch, cause):
    assert asyncio.run(numbers(dispatcher)) == [1]
    store.publish("m", versioned(2))
    if cause == "age":
        monkeypatch.setattr(histories, "FRESH_SECONDS", 0)
    else:
        dispatcher.catalog.start(strict=True)
    assert asyncio.run(numbers(dispatcher)) == [1, 2]
