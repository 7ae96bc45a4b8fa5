"""Connecting to a server: what was typed or came in a pairing link is tested before it is kept."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sightmark.errors import InputError, NotFoundError
from sightmark_client import Client, Pairing, PlainHttpError, UnauthorizedError, UnexpectedReplyError, UnreachableError
from sightmark_client.app.state import wording
from sightmark_client.app.state.navigation import Navigation, Page, Question
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say


def open_client(pairing: Pairing, preferences: Preferences, cache: Path) -> Client:
    """The app asks before it downloads the model. It gives up sooner than a script would, since it has a queue."""
    return Client(
        pairing.server,
        key=pairing.key,
        fingerprint=pairing.fingerprint,
        cache=cache,
        allow_http=pairing.server in preferences.plain_http_allowed,
        download_model=False,
        timeout=12,
        retries=1,
    )


@dataclass(eq=False)
class Setup:
    _preferences: Preferences
    _navigation: Navigation
    _workers: Workers
    _cache: Path
    _connected: Callable[[Pairing], None]
    offered: Pairing | None  # Its key and certificate apply for as long as its address is kept.
    _job: Job | None = None
    wants_key: bool = False
    problem: str = ""

    @property
    def testing(self) -> bool:
        return self._job is not None

    def open(self, offered: Pairing | None) -> None:
        self.cancel()
        self.offered, self.wants_key, self.problem = offered, False, ""
        self._navigation.open(Page.SETUP)

    def offer(self, link: str) -> None:
        """Any web page can open a pairing link, so it only fills in the form."""
        try:
            self.open(Pairing.parse(link))
        except InputError as error:
            self._navigation.tell(wording.problem(error))

    def connect(self, address: str, key: str = "") -> None:
        self.cancel()
        self.problem = ""
        try:
            pairing = self.pairing_for(address, key)
            client = open_client(pairing, self._preferences, self._cache)
        except PlainHttpError:
            self._ask_about_plain_http(pairing.server, lambda: self.connect(address, key))
        except InputError as error:
            self.problem = wording.problem(error)
        else:

            def test(_job: Job) -> Pairing:
                with client:
                    client.cities(limit=1)
                return pairing

            self._job = self._workers.start(test, self._passed, lambda error: self._failed(pairing, error))

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
        self._job = None

    def pairing_for(self, address: str, key: str) -> Pairing:
        typed = Pairing.parse(address)
        known = self.offered if self.offered and self.offered.server == typed.server else typed
        return Pairing(typed.server, key.strip() or typed.key or known.key, typed.fingerprint or known.fingerprint)

    def _ask_about_plain_http(self, server: str, then: Callable[[], None]) -> None:
        def allow() -> None:
            self._preferences.plain_http_allowed.append(server)
            then()

        text = say("plain_http_text", server=server)
        self._navigation.question = Question(say("plain_http_title"), text, say("plain_http_allow"), allow)

    def _passed(self, pairing: Pairing) -> None:
        self._job = None
        self._connected(pairing)

    def _failed(self, pairing: Pairing, error: Exception) -> None:
        self._job = None
        if isinstance(error, UnauthorizedError):
            self.wants_key = True
            self.problem = say("key_refused" if pairing.key else "key_needed")
        elif isinstance(error, UnreachableError):
            self.problem = say("nothing_answered", server=pairing.server)
        elif isinstance(error, UnexpectedReplyError | NotFoundError):
            self.problem = say("not_a_server")
        else:
            self.problem = wording.problem(error)
