"""Fields: an optional value for each row of a table, under each of some names."""

from firth.search.fields.fields import Columns, Fields, Value

__all__ = ["Columns", "Fields", "Value"]
