import shutil

import pytest

import firth
from firth.store.store import STARTER
from tests.support import random_model, serving, small

AWKWARD = ["km/h", "c++", "c#", "why?", "50%", "r&d", "%2F", "it's", "<img src=x onerror=alert(1)>", "__proto__"]


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    """A store that tests only read: the starter as its default, and a few small models."""
    store = firth.Store(shutil.copytree(STARTER, tmp_path_factory.mktemp("shelf") / "store"))
    store.publish("tiny", small(pad=[0, 0], a=[1, 0], b=[1, 1], c=[-1, 0]))
    for seed in range(2):
        store.publish("awkward", random_model(words=[*AWKWARD, *"abcdefghijklmnop"], seed=seed))
    return store


@pytest.fixture(scope="session")
def api(shelf):
    with serving("--store", shelf) as client:
        yield client


@pytest.fixture(scope="session")
def guarded(shelf):
    """A server that wants a key, and caches nothing."""
    with serving("--store", shelf, "--cache-size", 0, env={"FIRTH_API_KEY": "s3cret"}) as api:
        yield api
