"""Taking a photo in: storing it, and deciding where it is searched."""

import time
import uuid
from dataclasses import dataclass, field

from sightmark.geo import Fix
from sightmark.photos import Photo, refuse_panorama
from sightmark_client.app.devices.device import Shot, Source
from sightmark_client.app.state import wording
from sightmark_client.app.state.asking import Asking
from sightmark_client.app.state.journal import PHOTO_SIDE, SHARP_SIDE, Journal
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.app.state.whereabouts import Whereabouts
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.app.words import say


@dataclass(eq=False)
class Intake:
    """`opening` holds the sightings whose photos are being read. To take one out cancels it."""

    _preferences: Preferences
    _journal: Journal
    _navigation: Navigation
    _workers: Workers
    _whereabouts: Whereabouts
    _asking: Asking
    opening: set[str] = field(default_factory=set)

    def take(self, shot: Shot) -> None:
        sighting_id = uuid.uuid4().hex
        here, city_here = self._whereabouts.fix, self._whereabouts.city_here
        by_position = here is not None and not self._whereabouts.by_hand

        def store(_job: Job) -> tuple[bytes, Photo]:
            data = shot.read()
            photo = refuse_panorama(shot.decode(data, side=PHOTO_SIDE))
            self._journal.store_photo(sighting_id, photo)
            return data, photo

        def stored(found: tuple[bytes, Photo]) -> None:
            if sighting_id not in self.opening:
                self._journal.remove(sighting_id)
                return
            self.opening.remove(sighting_id)
            data, photo = found
            fix = photo.fix if self._preferences.use_position else None
            if shot.source is Source.CAMERA:
                fix, city = here or fix, city_here
            else:
                city = None if fix and shot.source is Source.GALLERY else self._whereabouts.city
            # A city that the phone's position found is shown, but those that overlap it are searched too.
            alone = None if city is None or (by_position and shot.source is Source.CAMERA) else city.id
            self._add(sighting_id, shot.source, len(data), fix, alone, city.name if city else "")
            if max(photo.rgb.shape) >= PHOTO_SIDE:
                self._keep_sharp(sighting_id, shot, data)

        def failed(error: Exception) -> None:
            if sighting_id in self.opening:
                self.opening.remove(sighting_id)
                self._navigation.forget(sighting_id)
                self._navigation.tell(say("photo_unusable", problem=wording.problem(error)))
                self._journal.remove(sighting_id)

        self.opening.add(sighting_id)
        self._navigation.go_home()
        self._navigation.open(Page.SIGHTING, sighting_id)
        self._workers.start(store, stored, failed)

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

    def _keep_sharp(self, sighting_id: str, shot: Shot, data: bytes) -> None:
        """Beside the search, which does not wait for it. Without it, a crop is cut from the smaller photo."""

        def settled(_outcome: object) -> None:
            if self._journal.get(sighting_id) is None:
                self._journal.remove(sighting_id)

        self._workers.start(
            lambda _job: self._journal.store_sharp(sighting_id, shot.decode(data, side=SHARP_SIDE)), settled, settled
        )
