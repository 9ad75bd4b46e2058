"""Give every failure its status, and the one shape that errors have."""

from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app.http.answering import dispatcher_of
from app.http.responses import error_response
from app.payloads.status import Problem, problem_of
from firth.errors import (
    DamagedArtifact,
    FirthError,
    InvalidInput,
    Unavailable,
    UnknownDocument,
    UnknownModel,
    UnknownWord,
)

STATUS = {
    InvalidInput: 422,
    UnknownWord: 404,
    UnknownDocument: 404,
    UnknownModel: 404,
    Unavailable: 503,
    DamagedArtifact: 503,
}


async def firth_error(request: Request, error: FirthError) -> Response:
    """The reply for one of our own errors."""
    if isinstance(error, UnknownWord):
        error = await dispatcher_of(request).suggest(error)
    status = next((status for kind, status in STATUS.items() if isinstance(error, kind)), 500)
    return error_response(request.scope, status, problem_of(error))


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    """Names the first few faults. It must not echo the input, which may not be valid JSON."""
    faults = []
    for fault in error.errors()[:5]:
        place = ".".join(map(str, fault["loc"]))
        faults.append(f"{place[:100]}: {fault['msg']}")
    message = "; ".join(faults).replace("Value error, ", "")
    return await firth_error(request, InvalidInput(f"{message}."))


async def _http_error(request: Request, error: HTTPException) -> Response:
    problem = Problem(code=HTTPStatus(error.status_code).name.lower(), message=f"{error.detail.rstrip('.')}.")
    return error_response(request.scope, error.status_code, problem, error.headers)


async def unexpected(request: Request, _: Exception) -> Response:
    """The reply for a fault of ours, which gives nothing away."""
    problem = Problem(code="internal_error", message="The server failed. Its log has the cause.")
    return error_response(request.scope, 500, problem)


HANDLERS: dict[Any, Any] = {
    FirthError: firth_error,
    RequestValidationError: _invalid_request,
    HTTPException: _http_error,
    Exception: unexpected,
}
