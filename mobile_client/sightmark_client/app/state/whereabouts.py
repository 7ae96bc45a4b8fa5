"""Which city the traveller is in, and whether the app is ready for it."""

import time
from dataclasses import replace
from enum import Enum, auto

from sightmark.errors import NotFoundError
from sightmark.geo import Fix, Position
from sightmark_client import Arrival, City, Client, UnavailableError
from sightmark_client.app.state import wording
from sightmark_client.app.state.navigation import Navigation
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.tracking import Tracker
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say

CHECK_SECONDS = 5 * 60  # How often to look for a newer list,
RETRY_SECONDS = 20  # and for a connection that has come back.


class Readiness(Enum):
    NO_CITY = auto()
    OUTSIDE = auto()  # The position is known, and no city covers it.
    PREPARING = auto()
    READY = auto()
    OFFLINE = auto()
    TROUBLE = auto()  # `problem` says what.


class Whereabouts:
    """A city that was chosen by hand stands until the traveller moves into another one."""

    def __init__(self, client: Client, preferences: Preferences, navigation: Navigation, workers: Workers) -> None:
        self._client = client
        self._preferences = preferences
        self._navigation = navigation
        self._workers = workers
        self._tracker = Tracker()
        self._located_at: Position | None = None  # The rounded position that the server last located,
        self._located_in: str | None = None  # and the city that it found there.
        self._located_before = False
        self._job: Job | None = None
        self._next_check = 0.0
        self.by_hand = False
        self.city: City | None = next((city for city in client.saved_cities() if city.id == preferences.city), None)
        self.arrival: Arrival | None = None
        self.readiness = Readiness.PREPARING
        self.problem = ""

    @property
    def uses_position(self) -> bool:
        return self._preferences.use_position

    @property
    def fix(self) -> Fix | None:
        """Where the device is, unless that was too long ago or the user would rather not tell."""
        return self._tracker.fix if self.uses_position else None

    @property
    def position(self) -> Position | None:
        return fix.position if (fix := self.fix) else None

    @property
    def online(self) -> bool:
        return self.readiness in (Readiness.READY, Readiness.OUTSIDE, Readiness.NO_CITY)

    @property
    def city_here(self) -> City | None:
        """The city to search for a photo that is taken now; None if its position has yet to decide."""
        position = self.position
        if self.by_hand or position is None:
            return self.city
        located = position.rounded() == self._located_at and self.city and self.city.id == self._located_in
        return self.city if located else None

    @property
    def summary(self) -> tuple[str, str]:
        """A title and a line of detail."""
        name = self.city.name if self.city else say("choose_city")
        return {
            Readiness.NO_CITY: (name, say("where_looking")),
            Readiness.OUTSIDE: (say("no_guide_here"), say("choose_or_prepare")),
            Readiness.PREPARING: (name if self.city else say("finding_your_city"), say("getting_ready")),
            Readiness.READY: (
                name,
                f"{say('ready')} · {say('landmarks', count=self.city.landmarks if self.city else 0)}",
            ),
            Readiness.OFFLINE: (name, say("offline")),
            Readiness.TROUBLE: (say("check_guide"), self.problem),
        }[self.readiness]

    def moved(self, fix: Fix, age: float) -> None:
        before = self.position
        self._tracker.note(fix, age)
        if (now := self.position) and (before is None or before.rounded() != now.rounded()):
            self.check()

    def choose(self, city: City) -> None:
        self.by_hand, self.readiness = True, Readiness.PREPARING
        self._enter(city)
        self.check()

    def follow_position(self) -> None:
        self.by_hand, self._located_at, self._located_in = False, None, None
        self.check()

    def tick(self) -> None:
        if self._job is None and time.monotonic() >= self._next_check:
            self.check()

    def check(self) -> None:
        """Arrive at the position, unless a city was chosen there by hand: then have the server confirm its list."""
        if self._job:
            self._job.cancel()
        position = self.position
        if position and (position.rounded() != self._located_at or not self.by_hand):
            self._job = self._workers.start(
                lambda _job: self._locate(position), lambda found: self._located(position, *found), self._failed
            )
        else:
            self._arrive()

    def _locate(self, position: Position) -> tuple[Arrival | None, bool]:
        """The arrival there, and whether that is the server's word rather than the cache's."""
        try:
            arrival = self._client.arrive(at=position)
        except (NotFoundError, UnavailableError) as error:
            return None, isinstance(error, NotFoundError)
        return arrival, arrival.online

    def _located(self, position: Position, arrival: Arrival | None, certain: bool) -> None:
        city = arrival.details if arrival else None
        # Where the first fix finds the traveller is no move, so it does not undo their choice.
        if city and city.id != self._located_in and (self._located_before or not self.by_hand):
            if self.city and self.city.id != city.id:
                self._navigation.tell(say("welcome_to_city", city=city.name))
                self.readiness = Readiness.PREPARING
            self.by_hand = False
            self._enter(city)
        if city or certain:
            self._located_in, self._located_before = city.id if city else None, True
        self._located_at = position.rounded() if certain else None
        if arrival and not self.by_hand:
            self._arrived(arrival)
        else:
            self._arrive()

    def _enter(self, city: City | None) -> None:
        self.city = city
        if self._preferences.city != (city_id := city.id if city else None):
            self._preferences.city = city_id
            self._preferences.save()

    def _arrive(self) -> None:
        city_id = self._preferences.city

        def arrive(_job: Job) -> Arrival | None:
            if city_id is not None:
                arrival = self._client.arrive(city_id)  # Its details are the cache's while the word list is the same.
                return replace(arrival, details=self._client.city(city_id)) if arrival.online else arrival
            cities = self._client.cities(limit=2)  # With only one, there is nothing to choose.
            return self._client.arrive(cities[0].id) if len(cities) == 1 else None

        self._job = self._workers.start(arrive, self._arrived, self._failed)

    def _arrived(self, arrival: Arrival | None) -> None:
        if arrival and not arrival.online:
            self._settle(Readiness.OFFLINE, RETRY_SECONDS)
        elif self._located_at and not self._located_in and not self.by_hand:
            self._settle(Readiness.OUTSIDE, CHECK_SECONDS)
        else:
            self._settle(Readiness.READY if arrival else Readiness.NO_CITY, CHECK_SECONDS)
        self.arrival = arrival
        self._enter(arrival.details if arrival else None)

    def _failed(self, error: Exception) -> None:
        self.arrival, self.problem = None, wording.problem(error)
        if isinstance(error, NotFoundError):  # The server has dropped the city.
            self._settle(Readiness.NO_CITY, RETRY_SECONDS)
            self.by_hand, self._located_in = False, None
            self._enter(None)
        else:
            self._settle(Readiness.OFFLINE if isinstance(error, UnavailableError) else Readiness.TROUBLE, RETRY_SECONDS)

    def _settle(self, readiness: Readiness, seconds: float) -> None:
        self._job, self.readiness, self._next_check = None, readiness, time.monotonic() + seconds
        if self._located_in is None:
            self._located_at = None  # The operator may add a city here, so ask again next time.
