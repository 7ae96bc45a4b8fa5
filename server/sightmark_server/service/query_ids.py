"""Query ids that cannot be guessed, and that any server can check before the query has reached the log."""

import base64
import hmac
import math
import re
import secrets

_FORM = re.compile(r"[A-Za-z0-9_-]{24}")


class QueryIds:
    """An id is 4 bytes of time and 6 that tell queries apart, signed with 8 more, in URL-safe base 64."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def make(self, city: int, time: float) -> str:
        return self._signed(city, math.ceil(time).to_bytes(4) + secrets.token_bytes(6))

    def time_of(self, city: int, query: str) -> int | None:
        """When the query was asked; None unless a server with this secret gave out the id, for this city."""
        if not _FORM.fullmatch(query):
            return None
        body = base64.urlsafe_b64decode(query)[:10]
        return int.from_bytes(body[:4]) if hmac.compare_digest(query, self._signed(city, body)) else None

    def _signed(self, city: int, body: bytes) -> str:
        signature = hmac.digest(self._secret, city.to_bytes(8) + body, "sha256")[:8]
        return base64.urlsafe_b64encode(body + signature).decode()
