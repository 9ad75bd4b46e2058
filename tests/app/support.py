"""Ways to read a server's replies."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from tests.support import small

KEY = {"Authorization": "Bearer s3cret"}


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def pairs(answer):
    return [(result["word"], result["score"]) for result in answer["results"]]


def statuses(api, requests, connections, headers=KEY):
    def ask(share):
        connection, found = HTTPConnection("127.0.0.1", api.base_url.port, timeout=60), []
        for request in requests[share::connections]:
            path, body = (request, None) if isinstance(request, str) else (request[0], json.dumps(request[1]))
            connection.request("POST" if body else "GET", path, body, headers)
            reply = connection.getresponse()
            reply.read()
            found.append(reply.status)
        connection.close()
        return found

    with ThreadPoolExecutor(connections) as pool:
        return Counter(status for share in pool.map(ask, range(connections)) for status in share)


def versioned(version):
    """A model whose vectors tell which version it is."""
    return small(a=[version, 1], b=[0, 1])


def version_of(api, model="m"):
    """Asked on a new connection, which any worker may take."""
    return api.get(f"/vector?word=a&model={model}", headers={"Connection": "close"}).json().get("version")


def metric(api, pattern):
    return sum(map(float, re.findall(rf"^firth_{pattern}.* (\S+)$", api.get("/metrics").text, re.MULTILINE)))
