"""The OpenAPI document."""

import firth
from tests.app.support import KEY, ok
from tests.documents import help_desk
from tests.support import ROOT, random_model, serving


def operations(api, headers=None):
    paths = ok(api.get("/openapi.json", headers=headers))["paths"]
    return {(method, path): operation for path in paths for method, operation in paths[path].items()}


def failing_examples(api):
    failed = {}
    for (method, path), operation in operations(api).items():
        parameters = operation.get("parameters", [])
        given = {each["name"]: each["example"] for each in parameters if "example" in each}
        query = {name: value for name, value in given.items() if f"{{{name}}}" not in path}
        body = operation["requestBody"]["content"]["application/json"]["example"] if method == "post" else None
        reply = api.request(method, path.format(**given), params=query, json=body)
        if reply.status_code != 200:
            failed[method, path] = reply.text
    return failed


def test_every_example_that_needs_only_vectors_works_on_the_starter(api):
    assert {path for _, path in failing_examples(api)} == {"/search", "/predict"}
    parameters = operations(api)["get", "/neighbors"]["parameters"]
    assert (parameters[0]["name"], parameters[0]["example"]) == ("word", "sweden")


def test_every_example_is_fitted_to_what_the_server_holds(store):
    store.publish("ids", random_model())
    store.publish("faq", help_desk())
    store.publish("trained", firth.load("cbow", ROOT / "tests/fixtures/format-1"))
    with serving("--store", store) as api:
        assert failing_examples(api) == {}


def test_the_key_is_a_security_scheme(api, guarded):
    assert ok(api.get("/openapi.json"))["components"]["securitySchemes"]["key"]["scheme"] == "bearer"
    assert operations(api)["get", "/neighbors"]["security"] == [{"key": []}, {}]
    with_key = operations(guarded, KEY)
    assert with_key["get", "/neighbors"]["security"] == [{"key": []}]
    assert with_key["get", "/healthz"]["security"] == []
