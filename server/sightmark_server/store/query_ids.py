"""Query ids that cannot be guessed, and that any server can check before the query has reached the log."""

import base64
import hmac
import math
import re
import secrets

FORM = "[A-Za-z0-9_-]{24}([A-Za-z0-9_-]{12})?"
ROW_ID = slice(24)


class QueryIds:
    """An id is 4 bytes of time and 6 that tell queries apart, signed for a city with 8 more, in URL-safe base 64.

    That much names the row in the log. When a later try is answered by another city, 9 more bytes sign it for that one.
    """

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def make(self, city: int, time: float) -> str:
        body = math.ceil(time).to_bytes(4) + secrets.token_bytes(6)
        return base64.urlsafe_b64encode(body + self._signature(city, body)[:8]).decode()

    def signed_for(self, city: int, query: str) -> str:
        """The id that `city` gives out for the same row."""
        data = base64.urlsafe_b64decode(query[ROW_ID])
        if not hmac.compare_digest(data[10:], self._signature(city, data[:10])[:8]):
            data += self._signature(city, data)[:9]
        return base64.urlsafe_b64encode(data).decode()

    def gave_out(self, city: int, query: str) -> bool:
        """Whether a server with this secret gave out the id, for this city."""
        return re.fullmatch(FORM, query) is not None and hmac.compare_digest(query, self.signed_for(city, query))

    def _signature(self, city: int, data: bytes) -> bytes:
        return hmac.digest(self._secret, city.to_bytes(8) + data, "sha256")


def time_of(query: str) -> int:
    """When the query was asked."""
    return int.from_bytes(base64.urlsafe_b64decode(query)[:4])
