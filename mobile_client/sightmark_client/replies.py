"""A server's reply, and the exception that an error reply stands for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import httpx

from sightmark import errors
from sightmark.json_records import MALFORMED, from_json
from sightmark_client.errors import BusyError, ServerError, UnauthorizedError, UnavailableError, UnexpectedReplyError

T = TypeVar("T")

_ERRORS_BY_CODE: dict[str, type[errors.SightmarkError]] = {
    kind.code: kind
    for kind in (
        errors.InputError,
        errors.PhotoError,
        errors.TooLittleDetailError,
        errors.TooLargeError,
        errors.FormatError,
        errors.MismatchError,
        errors.NotFoundError,
        errors.ConflictError,
        errors.QuotaError,
        UnauthorizedError,
        BusyError,
        UnavailableError,
    )
} | {errors.OutOfMemoryError.code: UnavailableError}  # The server's memory, not this machine's.


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes

    def parse(self, kind: type[T]) -> T:
        """The JSON body as a record."""
        return self._read(lambda data: from_json(kind, data))

    def page(self, name: str, kind: type[T]) -> tuple[list[T], str | None]:
        """The records that a listing holds under `name`, and the `after` of its next page."""
        return self._read(lambda data: ([from_json(kind, x) for x in data[name]], data["next"] and str(data["next"])))

    def _read(self, pick: Callable[[Any], T]) -> T:
        try:
            return pick(json.loads(self.body))
        except MALFORMED:
            raise self.unexpected() from None

    def error(self) -> errors.SightmarkError:
        """The exception that the server raised, or the nearest to what a proxy before it said."""
        try:
            code, message = self._read(lambda data: (str(data["error"]["code"]), str(data["error"]["message"])))
        except UnexpectedReplyError as error:
            if self.status == httpx.codes.TOO_MANY_REQUESTS:
                return BusyError("the server is getting too many requests: try again later")
            if self.status >= httpx.codes.INTERNAL_SERVER_ERROR:
                return UnavailableError(f"the server is not available (HTTP {self.status}): try again later")
            return error
        return _ERRORS_BY_CODE.get(code, ServerError)(message)

    def unexpected(self) -> UnexpectedReplyError:
        return UnexpectedReplyError(
            f"the reply (HTTP {self.status}) is not a Sightmark server's: "
            "check the address, and whether this network wants you to sign in"
        )
