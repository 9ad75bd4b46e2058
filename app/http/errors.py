"""Give every failure its status, and the one shape that errors have."""

from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from app import payloads as answers
from app.http.dispatch import Dispatcher
from app.http.replies import error_reply, own_path, refusal
from firth.errors import DamagedArtifact, FirthError, InvalidInput, Unavailable, UnknownModel, UnknownWord

STATUS = {InvalidInput: 422, UnknownWord: 404, UnknownModel: 404, Unavailable: 503, DamagedArtifact: 503}


async def handle(request: Request, error: Exception) -> Response:
    path = own_path(request.scope)
    if isinstance(error, UnknownWord):
        error = await Dispatcher.of(request).suggest(error)
    if isinstance(error, RequestValidationError):  # it must not echo the input, which may not be valid JSON
        faults = (f"{'.'.join(map(str, fault['loc']))[:100]}: {fault['msg']}" for fault in error.errors()[:5])
        error = InvalidInput("; ".join(faults).replace("Value error, ", "") + ".")
    if isinstance(error, FirthError):
        status = next((status for kind, status in STATUS.items() if isinstance(error, kind)), 500)
        return error_reply(answers.error(error), status, path)
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).name.lower()
        return refusal(error.status_code, code, f"{error.detail.rstrip('.')}.", path, error.headers)
    return refusal(500, "internal_error", "The server failed. Its log has the cause.", path)


HANDLERS: dict[Any, Any] = dict.fromkeys((FirthError, RequestValidationError, HTTPException, Exception), handle)
