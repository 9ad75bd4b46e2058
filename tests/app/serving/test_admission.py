"""Small requests all succeed, and an overloaded worker says so."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.app.support import statuses
from tests.support import serving, small_requests


def test_a_mix_of_small_requests_on_128_connections_gets_no_503(guarded, starter):
    assert statuses(guarded, small_requests(starter, 2500), 128).keys() == {200, 404}


@pytest.mark.parametrize(
    ("request_", "status"),
    [(("/vectors", {"words": list("abcdefghi")}), 200), ("/vocabulary", 200), ("/neighbors?word=swedn", 404)],
    ids=["nine vectors", "vocabulary", "unknown word"],
)
def test_one_cheap_request_on_many_connections_gets_no_503(guarded, request_, status):
    assert statuses(guarded, [request_] * 1000, 100) == {status: 1000}


def test_overload_gets_a_503_with_retry_after(shelf):
    with serving("--store", shelf, "--max-queue", 1) as api, ThreadPoolExecutor(8) as pool:
        body = {"words": ["cat"] * 2048, "k": 40, "exact": True}
        replies = list(pool.map(lambda _: api.post("/neighbors", json=body), range(8)))
    assert Counter(reply.status_code for reply in replies).keys() == {200, 503}
    refused = next(reply for reply in replies if reply.status_code == 503)
    assert (refused.json()["error"]["code"], refused.headers["retry-after"]) == ("overloaded", "1")
