"""Annotations that shape the OpenAPI document. pydantic finds their methods by name."""

from typing import Any


class Documented:
    """Adds keywords, such as `description`, to a field's schema."""

    def __init__(self, **keywords: Any) -> None:
        self._keywords = keywords

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | self._keywords


class WrittenAs:
    """Names the type that a value has in JSON, where it has another in Python."""

    def __init__(self, json_type: Any) -> None:
        self._json_type = json_type

    def __get_pydantic_core_schema__(self, _: Any, handler: Any) -> Any:
        return handler.generate_schema(self._json_type)
