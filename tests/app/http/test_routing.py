"""Routes do what they declare."""

import subprocess

from tests.app.support import metric, ok
from tests.support import BIN


def test_schemathesis_finds_no_fault(api):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [BIN / "schemathesis", "run", f"{api.base_url}/openapi.json", "--checks", checks]
    done = subprocess.run([*command, "--seed", "1", "--max-examples", "20"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_only_the_routes_that_declare_it_are_cached(api):
    def hits(method, path, **sent):
        before = metric(api, "cache_hits_total")
        first, second = (ok(api.request(method, path, **sent)) for _ in range(2))
        assert first == second
        return metric(api, "cache_hits_total") - before

    assert hits("GET", "/vector?word=harbour") == 1
    assert hits("POST", "/similarity", json={"pairs": [["harbour", "port"]]}) == 1
    assert hits("POST", "/vectors", json={"words": ["harbour"]}) == 0
    assert hits("GET", "/models") == 0


def test_a_route_is_documented_by_the_payload_that_it_returns(api):
    document = ok(api.get("/openapi.json"))
    responses = document["paths"]["/vector"]["get"]["responses"]
    assert responses["200"]["content"]["application/json"]["schema"] == {"$ref": "#/components/schemas/Vector"}
    assert responses["4XX"]["content"]["application/json"]["schema"] == {"$ref": "#/components/schemas/Error"}
    vector = document["components"]["schemas"]["Vector"]
    assert set(vector["required"]) == ok(api.get("/vector?word=cat")).keys()
    assert vector["properties"]["vector"]["items"] == {"type": "number"}
