"""The fields that requests share. Each route's own request class stands beside it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import Field as Option
from dataclasses import fields
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    WithJsonSchema,
    create_model,
    model_validator,
)

from app.settings import LIST_OPTIONS, MAX_FILTER, MAX_INPUTS, MAX_K, MAX_WHERE
from firth.search.options import DocumentOptions, RankingOptions, SearchOptions
from firth.search.where import Scalar
from firth.text.tokenizer import MAX_WORD


def _integer_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _or_integer(text: Any) -> BeforeValidator:
    """Lets JSON give an id as 7 for "7"."""
    return BeforeValidator(_integer_as_text, json_schema_input_type=text | int)


def _few_values(where: dict[str, Any]) -> dict[str, Any]:
    if sum(max(len(wanted), 1) if isinstance(wanted, list) else 1 for wanted in where.values()) > MAX_WHERE:
        raise ValueError(f"it may hold at most {MAX_WHERE:,} values")
    return where


_Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD)]
_Entry = Annotated[str, Field(max_length=MAX_WORD)]
Word = Annotated[_Word, _or_integer(_Word)]
Entry = Annotated[_Entry, _or_integer(_Entry)]
"""A word in a batch or filter, where an empty one is just unknown."""
Filter = Annotated[list[Entry], Field(max_length=MAX_FILTER, fail_fast=True)]
BATCH = Field(max_length=MAX_INPUTS, fail_fast=True)
"""The limit on a list of inputs."""
Clauses = Annotated[
    list[str],
    Field(max_length=MAX_WHERE, description="`FIELD=VALUE`, or the same with `>=`, `<=`, `>` or `<`. Repeatable."),
]
"""`where` in a query string."""
_Wanted = Scalar | list[Scalar] | dict[Literal["gte", "gt", "lte", "lt"], Scalar]
Conditions = Annotated[
    dict[str, Any] | None,
    WithJsonSchema(TypeAdapter(dict[str, _Wanted] | None).json_schema()),  # `Where` checks it, with clearer messages
    AfterValidator(lambda where: where and _few_values(where)),
    Field(description="For each field: a value, a list of values, or a range."),
]
"""`where` in a body."""

Schema = TypeVar("Schema", bound=type[BaseModel])
Chosen = TypeVar("Chosen", bound=RankingOptions)

_OPTIONS = {option.name: option for option in (*fields(SearchOptions), *fields(DocumentOptions))}
_BESIDES_K = _OPTIONS.keys() - {"k"}
_MOST = {"k": MAX_K}
"""Where a request may ask for less than a Python caller."""


class Query(BaseModel):
    """Any request that a model answers."""

    model_config = ConfigDict(allow_inf_nan=False)
    model: str | None = Field(None, max_length=120, description="`NAME` or `NAME@3`. Default: the store's default.")


class WordQuery(Query):
    """A request that names words."""

    guess: bool = Field(False, description="Give an unknown word a vector from its nearest spellings.")


class Body(WordQuery):
    """A JSON body. Unlike a query string, it may hold no unknown field."""

    model_config = ConfigDict(extra="forbid")


def _with_options(names: Iterable[str], *, in_body: bool) -> Callable[[Schema], Schema]:
    """Give a request class a field for each of these search options."""
    added: dict[str, Any] = {name: _field(_OPTIONS[name]) for name in names}
    if "where" in added:
        added["where"] = (Conditions, None) if in_body else (Clauses, [])
    return lambda base: create_model(base.__name__, __base__=base, __doc__=base.__doc__, **added)  # type: ignore[return-value]


def _field(option: Option[Any]) -> tuple[Any, Any]:
    """An option's type and its description, within the limits of HTTP."""
    kind = Filter | None if option.name in LIST_OPTIONS else option.type
    least = option.metadata["least"]
    most = _MOST.get(option.name, option.metadata["most"])
    return kind, Field(
        option.default,
        description=option.metadata["help"],
        ge=None if least == -math.inf else least,
        le=None if most == math.inf else most,
    )


def with_document_options(*, in_body: bool) -> Callable[[Schema], Schema]:
    """Give a request class the options of a search among documents."""
    return _with_options((option.name for option in fields(DocumentOptions)), in_body=in_body)


def given_options(request: BaseModel, kind: type[Chosen]) -> Chosen:
    """The search options that a request gave."""
    values = vars(request)
    return kind.of(values["k"], {name: values[name] for name in request.model_fields_set & _BESIDES_K})


@_with_options((option.name for option in fields(SearchOptions) if option.name not in LIST_OPTIONS), in_body=False)
class Search(WordQuery):
    """A request with the search options that fit in a query string."""

    def options(self) -> SearchOptions:
        """The search options that the request gave."""
        return given_options(self, SearchOptions)


class SearchQuery(Search):
    """A query string, which has no room for the lists of words that a body may have."""

    @model_validator(mode="before")
    @classmethod
    def _no_lists(cls, given: dict[str, Any]) -> dict[str, Any]:
        if not given.keys().isdisjoint(LIST_OPTIONS):
            raise ValueError(f"{' and '.join(LIST_OPTIONS)} need POST")
        return given


@_with_options([*LIST_OPTIONS, "where"], in_body=True)
class SearchBody(Search, Body):
    """A body with every search option."""
