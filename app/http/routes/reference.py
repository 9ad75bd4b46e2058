"""The OpenAPI document: FastAPI's own, with the API key, and with examples that work on this server."""

from copy import deepcopy
from typing import Any

from fastapi import FastAPI, Request, Response

from app.http.answering import dispatcher_of
from app.http.examples import Example, fitted
from app.http.gateway import OPEN_PATHS
from app.http.responses import Json

Node = dict[str, Any]
SCHEME = {"type": "http", "scheme": "bearer", "description": "The server's `FIRTH_API_KEY`, if it has one."}


def add_to(api: FastAPI, *, wants_key: bool) -> None:
    """Serve the document at /openapi.json."""
    security: list[Node] = [{"key": []}] if wants_key else [{"key": []}, {}]

    async def send(request: Request) -> Response:
        served = dispatcher_of(request).catalog.now
        document = deepcopy(api.openapi())
        document["components"]["securitySchemes"] = {"key": SCHEME}
        if prefix := request.scope["root_path"].rstrip("/"):
            document["servers"] = [{"url": prefix}]
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if OPEN_PATHS.fullmatch(path) else security
                declared = _declared_example(operation, document["components"]["schemas"])
                _show(operation, fitted(declared, path, served))
        return Json(document)

    api.add_route("/openapi.json", send, include_in_schema=False)


def _body(operation: Node) -> Node:
    return operation["requestBody"]["content"]["application/json"]


def _declared_example(operation: Node, schemas: Node) -> Example:
    """The example of a request's class, or else those of its fields."""
    if "requestBody" in operation:
        schema = schemas[_body(operation)["schema"]["$ref"].rpartition("/")[2]]
        if "examples" in schema:
            return schema["examples"][0]
        fields = schema["properties"]
    else:
        fields = {parameter["name"]: parameter["schema"] for parameter in operation.get("parameters", [])}
    return {name: field["examples"][0] for name, field in fields.items() if "examples" in field}


def _show(operation: Node, example: Example) -> None:
    """Put an example where clients look for it, and list its parameters first."""
    if "requestBody" in operation:
        _body(operation)["example"] = example
    parameters = operation.get("parameters", [])
    for parameter in parameters:
        if parameter["name"] in example:
            parameter["example"] = example[parameter["name"]]
    parameters.sort(key=lambda parameter: (parameter["name"] == "model", "example" not in parameter))
