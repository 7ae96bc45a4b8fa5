"""Where a landmark's texts and picture come from: the city's pack if there is one, and else the server."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from sightmark.errors import NotFoundError
from sightmark.geo import Position
from sightmark_client import Client, Landmark
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.packs import Packs
from sightmark_client.app.state.pictures import Picture, on_disk
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.sighting import Sighting


@dataclass(frozen=True)
class Entry:
    """A landmark in the guide, and perhaps the sighting from which the user came to it."""

    city: str
    landmark: Landmark
    sighting: str | None = None


class Listing(NamedTuple):
    landmarks: list[Landmark]
    complete: bool


@dataclass(eq=False)
class Landmarks:
    """Listings and `details` may take long, so they are for workers."""

    _client: Client
    _server: str
    _preferences: Preferences
    _journal: Journal
    _packs: Packs
    _unpacked: tuple[object, dict[str, Landmark]] = (None, {})  # Of the last pack and languages.
    languages: tuple[str, ...] = ()

    def listing(self, city: str, near: Position | None, limit: int) -> Listing:
        """All that the pack has, or else the server's nearest."""
        if (packed := self._packed(city)) is None:
            return self.from_server(city, near, limit)
        pack = self._packs.of(city)
        return Listing(list(packed.values()), complete=pack is not None and pack.district is None)

    def from_server(self, city: str, near: Position | None, limit: int, matching: str = "") -> Listing:
        found = self._client.landmarks(city, matching, near=near, limit=limit)
        return Listing(found, complete=len(found) < limit)

    def details(self, city: str, landmark: str) -> Landmark:
        return (self._packed(city) or {}).get(landmark) or self._client.landmark(city, landmark)

    def has_pictures(self, city: str) -> bool:
        return self._packs.of(city) is not None or not self._preferences.data_saver

    def cover(self, city: str, landmark: Landmark) -> Picture | None:
        if (pack := self._packs.of(city)) and (jpeg := pack.cover(landmark.id)):
            return Picture(jpeg, lambda: jpeg)
        if self._preferences.data_saver:
            return None
        key = (self._server, city, landmark.id, landmark.cover)
        return Picture(key, partial(self._fetch_cover, city, landmark), remote=True)

    def kept_cover(self, sighting: Sighting, landmark: Landmark) -> Picture | None:
        """It is stored with the sighting, so that the history needs no connection."""
        match = sighting.candidate(landmark.id)
        path = self._journal.thumbnail_path(sighting.id, match.photo if match else f"cover of {landmark.id}")
        if path.exists():
            return on_disk(path)
        cover = self.cover(sighting.answered_in, landmark) if sighting.server == self._server else None
        return cover and replace(cover, key=path, keep_at=path)

    def _fetch_cover(self, city: str, landmark: Landmark) -> bytes:
        if not (cover := landmark.cover or self._client.landmark(city, landmark.id).cover):
            raise NotFoundError("the landmark has no picture to show")
        return self._client.thumbnail(city, cover)

    def _packed(self, city: str) -> dict[str, Landmark] | None:
        if (pack := self._packs.of(city)) is None:
            return None
        wanted, (unpacked_for, landmarks) = (pack, self.languages), self._unpacked
        if wanted != unpacked_for:
            landmarks = {landmark.id: landmark for landmark in pack.landmarks(",".join(wanted[1]))}
            self._unpacked = wanted, landmarks
        return landmarks
