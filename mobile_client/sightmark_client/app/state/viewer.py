"""The sighting on screen: taking a photo in, deciding where to search, and what the user does with the answer."""

import time
import uuid
from dataclasses import dataclass, field

from sightmark.geo import Fix
from sightmark.photos import refuse_panorama
from sightmark_client import City, Match
from sightmark_client.app.devices.device import Shot, Source
from sightmark_client.app.state import wording
from sightmark_client.app.state.asking import Asking, Stage
from sightmark_client.app.state.city_list import CityList
from sightmark_client.app.state.follow_up import FollowUp
from sightmark_client.app.state.journal import PHOTO_SIDE, Journal
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.whereabouts import Whereabouts
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say


@dataclass(eq=False)
class Viewer:
    _preferences: Preferences
    _journal: Journal
    _navigation: Navigation
    _workers: Workers
    _whereabouts: Whereabouts
    _cities: CityList
    _asking: Asking
    _follow_up: FollowUp
    _id: str = ""
    _landmark: str | None = None
    _opening: set[str] = field(default_factory=set)

    @property
    def sighting(self) -> Sighting | None:
        return self._journal.get(self._id)

    @property
    def stage(self) -> Stage | None:
        """None when no work is being done on it."""
        return Stage.OPENING if self._id in self._opening else self._asking.stages.get(self._id)

    @property
    def shown(self) -> Match | None:
        """The answer, or the other candidate that the user is looking at."""
        sighting = self.sighting
        return (sighting.option(self._landmark) or sighting.match) if sighting else None

    @property
    def way(self) -> str:
        """Distance and direction to the landmark that is shown, where they are known."""
        sighting, shown = self.sighting, self.shown
        if not (sighting and shown and shown.position):
            return ""
        if here := self._whereabouts.position:
            return say("way_from_you", way=wording.way(here, shown.position))
        return say("way_from_photo", way=wording.way(sighting.position, shown.position)) if sighting.position else ""

    def take_in(self, shot: Shot) -> None:
        sighting_id = uuid.uuid4().hex
        here, city_here = self._whereabouts.fix, self._whereabouts.city_here
        by_position = here is not None and not self._whereabouts.by_hand

        def store(_job: Job) -> tuple[int, Fix | None]:
            data = shot.read()
            photo = refuse_panorama(shot.decode(data, side=PHOTO_SIDE))
            self._journal.store_photo(sighting_id, photo)
            return len(data), photo.fix if self._preferences.use_position else None

        def stored(found: tuple[int, Fix | None]) -> None:
            if sighting_id not in self._opening:  # Cancelled meanwhile.
                self._journal.remove(sighting_id)
                return
            self._opening.remove(sighting_id)
            size, fix = found
            if shot.source is Source.CAMERA:
                fix, city = here or fix, city_here
            else:
                city = None if fix and shot.source is Source.GALLERY else self._whereabouts.city
            # A city that the phone's position found is shown, but those that overlap it are searched too.
            alone = None if city is None or (by_position and shot.source is Source.CAMERA) else city.id
            self._add(sighting_id, shot.source, size, fix, alone, city.name if city else "")

        def failed(error: Exception) -> None:
            if sighting_id in self._opening:
                self._discard(sighting_id)
                self._navigation.tell(say("photo_unusable", problem=wording.problem(error)))

        self._opening.add(sighting_id)
        self._id, self._landmark = sighting_id, None
        self._navigation.start_from(Page.HOME, Page.SIGHTING)
        self._workers.start(store, stored, failed)

    def open(self, sighting: Sighting) -> None:
        self._id = sighting.id
        self.look_at(sighting.match)
        self._navigation.open(Page.SIGHTING)

    def look_at(self, match: Match | None) -> None:
        self._landmark = match.landmark if match else None
        if match and (sighting := self.sighting):
            self._follow_up.describe(sighting, match)

    def judge(self, *, right: bool) -> None:
        if (sighting := self.sighting) and (shown := self.shown):
            self._follow_up.judge(sighting, shown, right=right)

    def search(self) -> None:
        """Ask now, in the city that the sighting has."""
        self._landmark = None
        self._journal.update(self._id, status=Status.WAITING, answer=None, landmarks=(), verdict=None)
        self._asking.ask(self._id, self._whereabouts.arrival)

    def change_city(self) -> None:
        self._cities.open(self._search_in, for_photo=True)

    def discard(self) -> None:
        self._discard(self._id)

    def _add(
        self, sighting_id: str, source: Source, size: int, fix: Fix | None, city: str | None, city_name: str
    ) -> None:
        # A gallery photo that does not say where it was taken may be from anywhere, so the user confirms the city.
        located = fix is not None or (city is not None and source is not Source.GALLERY)
        status = Status.WAITING if located else Status.NEEDS_CITY
        position, accuracy = (fix.position, fix.accuracy) if fix else (None, None)
        self._journal.add(
            Sighting(sighting_id, time.time(), source, size, position, city, city_name, status, accuracy=accuracy)
        )
        self._asking.ask(sighting_id, self._whereabouts.arrival)

    def _search_in(self, city: City) -> None:
        self._asking.cancel(self._id)
        self._journal.update(self._id, city=city.id, city_name=city.name, problem="")
        self.search()
        if self._whereabouts.city is None:
            self._whereabouts.choose(city)

    def _discard(self, sighting_id: str) -> None:
        self._opening.discard(sighting_id)
        self._asking.cancel(sighting_id)
        self._journal.remove(sighting_id)
        if sighting_id == self._id:
            self._navigation.close(Page.SIGHTING)
