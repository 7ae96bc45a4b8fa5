"""The one error shape, and the status that each error travels under."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from sightmark.errors import (
    ConflictError,
    InputError,
    MismatchError,
    NotFoundError,
    SightmarkError,
    TooLargeError,
)
from sightmark_server.api.monitoring import BY_OPERATOR
from sightmark_server.store.files.storage import StorageError

log = logging.getLogger(__name__)

# The first class that fits decides. Any other error is the server's own trouble, such as a full disk.
_STATUS_OF_ERROR = {TooLargeError: 413, InputError: 422, NotFoundError: 404, MismatchError: 409, ConflictError: 409}

# status: (the code where no error class gives one, what it means)
_STATUSES = {
    400: ("bad_input", "The request cannot be parsed."),
    401: ("unauthorized", "The token or search key is missing or wrong."),
    403: ("forbidden", "The request comes from another site's page, or names a host that is not this server."),
    404: ("not_found", "There is no such thing."),
    405: ("method_not_allowed", "The path does not take this method."),
    408: ("timeout", "The body stopped arriving."),
    409: ("conflict", "The request clashes with what is stored."),
    413: ("too_large", "The body or the photo is past a limit of size."),
    416: ("bad_range", "The range lies outside the file."),
    422: ("bad_input", "A value cannot be used; the message names it."),
    429: ("rate_limited", "Too many requests. `Retry-After` gives the seconds to wait."),
    500: ("error", "The server failed."),
    503: ("unavailable", "The server cannot do this now."),
}


class Cause(BaseModel):
    code: str = Field(description="For programs.", examples=["not_found"])
    message: str = Field(description="For people.", examples=["there is no city 'atlantis'"])


class Failure(BaseModel):
    """The body of every response with a status of 400 or more."""

    error: Cause


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses` entries for these failures."""
    return {status: {"model": Failure, "description": _STATUSES[status][1]} for status in statuses}


JSON_BODY_FAILURES = documented(400, 408, 409, 413)


def failure(
    status: int, message: str, *, code: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    """A response in the error shape."""
    cause = Cause(code=code or _STATUSES[status][0], message=message)
    return JSONResponse(Failure(error=cause).model_dump(), status, headers)


def answer_failures(app: FastAPI) -> None:
    """Make the app answer every exception in the error shape."""

    @app.exception_handler(SightmarkError)
    async def raised_on_purpose(request: Request, error: SightmarkError) -> JSONResponse:
        status = next((status for kind, status in _STATUS_OF_ERROR.items() if isinstance(error, kind)), 503)
        if status == 503:
            log.error("%s", error)
        if isinstance(error, StorageError) and not request.scope.get(BY_OPERATOR):  # it may name paths, hosts and users
            return failure(status, "the catalogue or the storage cannot be used just now; the log has the cause")
        return failure(status, str(error), code=error.code)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> JSONResponse:
        return failure(error.status_code, error.detail, headers=error.headers)

    @app.exception_handler(405)
    async def wrong_method(request: Request, _: HTTPException) -> JSONResponse:
        """The router would name the methods of the path's first route only."""
        routes = (route for route in iter_route_contexts(app.routes) if route.path_regex.match(request.scope["path"]))
        allowed = ", ".join(sorted({method for route in routes for method in route.methods or ()}))
        return failure(405, f"this path takes {allowed}, not {request.method}", headers={"Allow": allowed})

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return failure(422, "; ".join(map(_complaint, error.errors()[:5])))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, __: ClientDisconnect) -> JSONResponse:
        return failure(400, "the connection closed before the body was complete")

    app.add_exception_handler(Exception, unexpected)


async def unexpected(_: Request, __: Exception) -> JSONResponse:
    return failure(500, "the server failed; its log has the cause", headers={"Connection": "close"})


def _complaint(problem: Mapping[str, Any]) -> str:
    """One of pydantic's findings, as `field: what is wrong`."""
    part, *fields = problem["loc"]
    if problem["type"] == "json_invalid":
        return f"the body is not JSON: {problem['ctx']['error']}, at character {fields[0] + 1}"
    if part == "body" and not fields:
        return 'the body must be a JSON object; with curl, write --json \'{"FIELD": "VALUE"}\''
    name = ".".join(field for field in fields if isinstance(field, str)) or part
    return f"{name}: {problem['msg']}"
