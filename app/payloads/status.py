"""The replies that say only that all is well, or what went wrong."""

from typing import Annotated, Literal, NotRequired

from typing_extensions import TypedDict

from app.payloads.openapi import Documented
from firth.errors import FirthError, UnknownWord


class Status(TypedDict):
    """All is well."""

    status: Literal["ok"]


class Problem(TypedDict):
    """What went wrong: a code for programs, and a message for people."""

    code: Annotated[str, Documented(examples=["unknown_word"])]
    message: str
    words: NotRequired[list[str]]
    suggestions: NotRequired[dict[str, list[str]]]
    type: NotRequired[Annotated[str, Documented(description="Only under `/v1`, for OpenAI's clients.")]]
    param: NotRequired[Annotated[None, Documented(description="Only under `/v1`, for OpenAI's clients.")]]


class Error(TypedDict):
    """Every error has this shape."""

    error: Problem


def problem_of(error: FirthError) -> Problem:
    """Describe an error. For an unknown word, this looks for its suggestions."""
    problem = Problem(code=error.code, message=str(error))
    if isinstance(error, UnknownWord):
        problem["words"] = error.words
        problem["suggestions"] = error.suggestions
    return problem
