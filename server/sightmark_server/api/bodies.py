"""Request bodies, read within limits of size and time."""

import asyncio
import io
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import Headers, MutableHeaders, UploadFile
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightmark.errors import InputError

Options = TypeVar("Options", bound=BaseModel)

MAX_JSON_BYTES = 64 * 1024
DECODING_BYTES = 650_000_000  # for a visitor's photo: a 50-megapixel HEIC fits, and any JPEG that decodes at an eighth
PATIENCE_S = 30  # a body has this long, and more as it arrives:
SLOWEST_BYTES_PER_S = 2000  # 16 kbit/s
_LIMIT = "sightmark.body_limit"

_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"photo": _BINARY}, "required": ["photo"]}

# FastAPI cannot infer a raw body from a route's parameters, so these go in its `openapi_extra`.
SIGNATURE_BODY: dict[str, Any] = {
    "requestBody": {
        "description": "A signature, as `sightmark sign` writes it.",
        "required": True,
        "content": {"application/octet-stream": {"schema": _BINARY}},
    }
}
PHOTO_BODY: dict[str, Any] = {
    "requestBody": {
        "description": "One photo file, raw or as the only file of a form, which may hold the parameters too.",
        "required": True,
        "content": {"application/octet-stream": {"schema": _BINARY}, "multipart/form-data": {"schema": _FORM}},
    }
}


class File(NamedTuple):
    data: bytes
    name: str  # empty unless a form gives it
    fields: Mapping[str, str] = {}  # the rest of that form

    def options(self, given: Options, request: Request) -> Options:
        """Those `given` in the address, with what the form adds to them."""
        if not self.fields:
            return given
        for name, value in self.fields.items():
            if request.query_params.get(name, value) != value:
                raise InputError(f"{name} has one value in the address and another in the form")
        try:
            return given.model_validate({**request.query_params, **self.fields})
        except ValidationError as error:
            raise RequestValidationError([each | {"loc": ("form", *each["loc"])} for each in error.errors()]) from None


class BodyLimit:
    """Stops reading a body that is too long or too slow. A route may change the length by reading through this module.

    Starlette's own limit answers in plain text, and this API has one error shape.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0
        complete = False
        now = asyncio.get_running_loop().time
        started = now()

        async def receive_within_limits() -> Message:
            nonlocal received, complete
            if complete:  # all that can follow is the disconnection
                return await receive()
            limit = scope.get(_LIMIT, MAX_JSON_BYTES)
            _check_length(declared, limit)
            try:
                async with asyncio.timeout_at(started + PATIENCE_S + received / SLOWEST_BYTES_PER_S):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the body arrived too slowly", {"Connection": "close"}) from None
            received += len(message.get("body", b""))
            complete = not message.get("more_body")
            _check_length(received, limit)
            return message

        return await self._app(scope, receive_within_limits, send)


class AssumeJson:
    """Lets JSON come under any type but a form's, as `curl -d` and a bare `fetch` send it. Raw bodies ignore the type.

    FastAPI insists on the type to keep out other sites' forms. Here `OwnPagesOnly` does that.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not _is_form(headers := MutableHeaders(scope=scope)):
            headers["content-type"] = "application/json"
        await self._app(scope, receive, send)


def _is_form(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise HTTPException(413, f"the body is longer than this route's limit of {limit:,} bytes")


async def read_body(request: Request, limit: int) -> bytes:
    """The raw body, of at most `limit` bytes."""
    request.scope[_LIMIT] = limit
    with io.BytesIO() as body:  # a list of chunks would take forty times the size of a body that comes byte by byte
        async for chunk in request.stream():
            body.write(chunk)
        return body.getvalue()


async def read_photo_file(request: Request, limit: int) -> File:
    """The file in a raw or multipart body, whatever its field is called."""
    if not _is_form(request.headers):
        return File(await read_body(request, limit), "")
    request.scope[_LIMIT] = limit
    async with request.form(max_files=1, max_fields=16) as form:
        fields = {name: part for name, part in form.multi_items() if isinstance(part, str) and part}
        for _, part in form.multi_items():
            if isinstance(part, UploadFile):
                return File(await part.read(), part.filename or "", fields)
    raise InputError("the form holds no file; with curl, write -F photo=@FILE")
