"""HTTP to one server: a kept-alive connection, the fewest headers, timeouts, retries and Retry-After."""

import contextlib
import math
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from time import monotonic, sleep, time
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from sightmark.errors import InputError
from sightmark.proxies import through_proxy, with_proxies
from sightmark_client.address import is_loopback, server_url
from sightmark_client.budget import Budget
from sightmark_client.errors import (
    BusyError,
    CertificateError,
    PlainHttpError,
    UnavailableError,
    UnexpectedReplyError,
    UnreachableError,
)
from sightmark_client.replies import Reply
from sightmark_client.trust import certificate_fault, tls_contexts

T = TypeVar("T")

MAX_REPLY_BYTES = 64 * 2**20  # Far above the largest vocabulary. The model is streamed to disk instead.
PAGE_SIZE = 100
KEEP_ALIVE_SECONDS = 25 * 60  # Under the server's half hour, so that it never hangs up on a request.
FIRST_PAUSE_SECONDS = 0.2  # Between attempts; it doubles.
LONGEST_WAIT_SECONDS = 60  # A longer Retry-After is raised as BusyError rather than slept through.

_COMPRESSED = {"Accept-Encoding": "gzip"}


def api_path(*segments: str) -> str:
    """A path under /v1 in which each id stays one segment, whatever it holds."""
    if not all(segments):
        raise InputError("an id cannot be empty")
    encoded = (quote(segment, safe="", errors="replace") for segment in segments)
    return "/v1/" + "/".join(part if part.strip(".") else part.replace(".", "%2E") for part in encoded)


class Connection:
    """Safe to share between threads. `round_trip` is the quickest reply so far, in seconds."""

    def __init__(
        self,
        address: str,
        *,
        key: str | None,
        allow_http: bool,
        authority: Path | None,
        fingerprint: str | None,
        timeout: float,
        retries: int,
    ) -> None:
        self.url = server_url(address)
        local = is_loopback(self.url.host)
        if self.url.scheme == "http" and not (local or allow_http):
            raise PlainHttpError(f"{self.url} is not encrypted: use https://, or allow plain HTTP for this server")
        key = (key or "").strip()
        if not re.fullmatch(r"[ -~]*", key):
            raise InputError("a key holds only plain letters, digits and punctuation: copy it again")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._trust_env = not local  # Through a proxy, plain HTTP meant for this machine would leave it.
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_SECONDS)
        self._pools = [
            with_proxies(partial(httpx.Client, verify=context, limits=limits, trust_env=self._trust_env))
            for context in tls_contexts(self.url, authority=authority, fingerprint=fingerprint)
        ]
        self._timeout = httpx.Timeout(timeout)
        self._retries = retries
        self._quiet_until = 0.0
        self._in_flight, self._closed, self._counting = 0, False, threading.RLock()
        self.round_trip = math.inf
        self.languages: tuple[str, ...] = ()

    @property
    def reading(self) -> dict[str, str]:
        """The headers of a request whose reply names landmarks."""
        return {"Accept-Language": ",".join(self.languages)} if self.languages else {}

    def close(self) -> None:
        """Requests in flight end first: a socket closed under a thread leaves it reading the next file opened."""
        with self._counting:
            self._closed = True
            if not self._in_flight:
                for pool in self._pools:
                    pool.close()

    def get(
        self,
        path: str,
        *,
        params: Mapping[str, str | float] | None = None,
        headers: Mapping[str, str] | None = None,
        patience: float = 1,
    ) -> Reply:
        """Once connected, it waits `patience` times as long as usual."""
        request = self._request("GET", path, {**_COMPRESSED, **(headers or {})}, params=params)
        request.extensions["timeout"]["read"] = self._timeout.read and self._timeout.read * patience
        return self.retrying(lambda: self._fetch(request))

    def listing(
        self, *path: str, kind: type[T], limit: int, headers: Mapping[str, str] | None = None, **params: str | float
    ) -> list[T]:
        """The first `limit` records, page by page. Empty `params` are not sent."""
        found: list[T] = []
        params = {name: value for name, value in params.items() if value != ""}
        while len(found) < limit:
            params["limit"] = min(limit - len(found), PAGE_SIZE)
            page, after = self.get(api_path(*path), params=params, headers=headers).page(path[-1], kind)
            found += page
            if not page or after is None:
                break
            params["after"] = after
        return found[:limit]

    def post_json(self, path: str, data: object) -> Reply:
        """Only for a request that the server applies at most once, since it may be sent again."""
        request = self._request("POST", path, {}, json=data)
        return self.retrying(lambda: self._fetch(request))

    def post_file(self, path: str, body: bytes, *, params: Mapping[str, str]) -> Reply:
        """As `post_json`."""
        request = self._request("POST", path, {}, content=body, params=params)
        return self.retrying(lambda: self._fetch(request))

    def post_within(self, budget: Budget, path: str, body: bytes, *, params: Mapping[str, Any]) -> Reply:
        """Charge `budget` for every attempt that got a connection, and try again only while the body still fits."""
        request = self._request("POST", path, _COMPRESSED | self.reading, content=body, params=params)

        def charge(event: str, details: Mapping[str, Any]) -> None:
            if event == "http11.send_request_body.started" and details["request"].method == b"POST":
                budget.spend(len(body))

        request.extensions["trace"] = charge
        return self.retrying(lambda: self._fetch(request), allowed=lambda: len(body) <= budget.left)

    def stream(
        self, path: str, *, params: Mapping[str, float], headers: Mapping[str, str]
    ) -> contextlib.AbstractContextManager[httpx.Response]:
        """One attempt at a GET whose body is too large to hold."""
        return self._open(self._request("GET", path, headers, params=params))

    def retrying(self, attempt: Callable[[], T], *, allowed: Callable[[], bool] = lambda: True) -> T:
        """Repeat an attempt that failed for a passing reason."""
        for failures in range(self._retries):
            try:
                return attempt()
            except UnavailableError as error:
                if isinstance(error, UnexpectedReplyError) or not allowed():
                    raise
            sleep(FIRST_PAUSE_SECONDS * 2**failures)
        return attempt()

    def _request(self, method: str, path: str, headers: Mapping[str, str], **parts: Any) -> httpx.Request:
        """Built apart from the pool, which would add cookies and a hundred bytes of headers that nobody reads."""
        extensions = {"timeout": self._timeout.as_dict()}
        headers = {**self._headers, **headers}
        return httpx.Request(method, f"{self.url}{path}", headers=headers, extensions=extensions, **parts)

    def _fetch(self, request: httpx.Request) -> Reply:
        with self._open(request) as response:
            return _read(response)

    @contextlib.contextmanager
    def _open(self, request: httpx.Request) -> Iterator[httpx.Response]:
        self._wait_for_turn()
        started = monotonic()
        try:
            with self._kept_open(), contextlib.closing(self._send(request)) as response:
                now = monotonic()
                self.round_trip = min(self.round_trip, now - started)
                self._quiet_until = max(self._quiet_until, now + _retry_after(response.headers))
                if not response.is_success and response.status_code != httpx.codes.NOT_MODIFIED:
                    raise _read(response).error()
                yield response
        except (httpx.RequestError, UnicodeError) as error:  # The second: a proxy's name that cannot be looked up.
            route = f"{self.url}{through_proxy(str(self.url)) if self._trust_env else ''}"
            if isinstance(error, httpx.TimeoutException):
                raise UnreachableError(f"{route} did not answer in time") from error
            raise UnreachableError(f"cannot reach {route}: {error}") from error

    @contextlib.contextmanager
    def _kept_open(self) -> Iterator[None]:
        with self._counting:
            self._in_flight += 1
        try:
            yield
        finally:
            with self._counting:
                self._in_flight -= 1
                if self._closed:
                    self.close()

    def _wait_for_turn(self) -> None:
        wait = self._quiet_until - monotonic()
        if wait > LONGEST_WAIT_SECONDS:
            raise BusyError(f"the server is busy: try again in {wait:.0f} seconds")
        if wait > 0:
            sleep(wait)

    def _send(self, request: httpx.Request) -> httpx.Response:
        """Send through the first pool that trusts the server's certificate."""
        for pool in self._pools:
            try:
                response = pool.send(request, stream=True)
            except httpx.ConnectError as error:
                if (fault := certificate_fault(error)) is None:
                    raise
            else:
                self._pools = sorted(self._pools, key=lambda other: other is not pool)
                return response
        raise CertificateError(f"the certificate of {self.url} cannot be trusted: {fault}")


def _read(response: httpx.Response) -> Reply:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise UnexpectedReplyError(f"the server's reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
    return Reply(response.status_code, response.headers, bytes(body))


def _retry_after(headers: httpx.Headers) -> float:
    """The seconds that the server wants to be left alone. The header holds a number or a date."""
    value = headers.get("Retry-After", "0")
    try:
        return float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time()
    except (ValueError, OverflowError):
        return 0.0
