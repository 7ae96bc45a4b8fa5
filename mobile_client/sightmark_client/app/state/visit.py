"""Everything that belongs to one server. Connecting to another starts a new visit."""

import time
from pathlib import Path

from sightmark_client import Pack, Pairing
from sightmark_client.app.state import wording
from sightmark_client.app.state.asking import Asking
from sightmark_client.app.state.city_list import CityList
from sightmark_client.app.state.directory import Directory
from sightmark_client.app.state.follow_up import FollowUp
from sightmark_client.app.state.intake import Intake
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.landmarks import Landmarks
from sightmark_client.app.state.model_download import ModelDownload
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.offering import Offering
from sightmark_client.app.state.packs import Packs
from sightmark_client.app.state.pictures import Pictures
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.setup import open_client
from sightmark_client.app.state.viewer import Viewer
from sightmark_client.app.state.whereabouts import Readiness, Whereabouts
from sightmark_client.app.state.workers import Workers
from sightmark_client.app.words import say

STALE_SECONDS = 3600  # A list of landmarks that is older is loaded again when the app comes back to the front.


class Visit:
    """`directory` lists the city that the traveller is in, if they are in one."""

    def __init__(
        self,
        pairing: Pairing,
        preferences: Preferences,
        journal: Journal,
        navigation: Navigation,
        pictures: Pictures,
        cache: Path,
    ) -> None:
        self._journal = journal
        self._navigation = navigation
        self._pictures = pictures
        self._workers = workers = Workers()
        self._online = False
        self._listed: object = None  # What the directory was loaded for,
        self._listed_at = 0.0  # and when.
        self.server = server = pairing.server
        self.client = client = open_client(pairing, preferences, cache)
        self.whereabouts = where = Whereabouts(client, preferences, navigation, workers)
        self.packs = Packs(client, preferences, navigation, workers, where)
        self.landmarks = Landmarks(client, server, preferences, journal, self.packs)
        self.directory: Directory | None = None
        self.cities = CityList(client, navigation, workers)
        self.asking = Asking(client, server, preferences, journal, workers, self._finished)
        self.follow_up = FollowUp(client, server, journal, self.landmarks, workers)
        self.model = ModelDownload(client, preferences, workers, self._model_installed)
        self.offering = Offering(client, server, journal, navigation, workers)
        self.intake = Intake(preferences, journal, navigation, workers, where, self.asking)
        self.viewer = Viewer(journal, navigation, where, self.cities, self.intake, self.asking, self.follow_up)

    @property
    def pack(self) -> Pack | None:
        """Of the city that the traveller is in."""
        return self.packs.of(self.directory.city) if self.directory else None

    def tick(self) -> None:
        self._workers.deliver()
        was_online, self._online = self._online, self.whereabouts.online
        if self._online and not was_online:
            self._reconnected()
        self.whereabouts.tick()
        self.viewer.tick()
        self.asking.tick()
        self.follow_up.tick(self.viewer.id)
        self.model.notice(self.whereabouts.arrival)
        self.packs.tick()
        self._follow_city()

    def speak(self, languages: tuple[str, ...]) -> None:
        self.client.speak(",".join(languages))
        self.landmarks.languages = languages

    def resume(self) -> None:
        self.whereabouts.check()
        self._reconnected()
        if time.time() - self._listed_at > STALE_SECONDS:
            self._listed = None

    def close(self) -> None:
        self._workers.close()
        self.client.close()

    def seen(self, city: str) -> frozenset[str]:
        return self._journal.seen(self.server, city)

    def pick_from_list(self) -> None:
        """For the sighting that is open. The landmark that the user has called wrong is left out."""
        if (sighting := self.viewer.sighting) is None or sighting.server != self.server:
            return
        directory = self.directory
        if directory is None or directory.city != sighting.answered_in:
            directory = Directory(self.landmarks, self._workers, sighting.answered_in, None)
        near = sighting.position if self.whereabouts.uses_position else None
        choice = directory.around(near, without=sighting.named.landmark if sighting.named else None)
        choice.retry()
        self._navigation.open(Page.CHOICE, choice)

    def correct(self) -> None:
        self.viewer.reject()
        self.pick_from_list()

    def _reconnected(self) -> None:
        self.asking.retry_now()
        self.follow_up.retry_now()
        self.offering.ask_again()
        self._pictures.retry()
        if self.directory and self.directory.problem:
            self.directory.retry()

    def _follow_city(self) -> None:
        where = self.whereabouts
        if (city := where.city) is None or where.readiness is Readiness.OUTSIDE or self.packs.stored is None:
            self.directory, self._listed = None, None
            return
        if self.directory is None or self.directory.city != city.id:
            self.directory = Directory(self.landmarks, self._workers, city.id, where.position)
            self._navigation.home.scrolled = 0
        if (wanted := (city.id, self.packs.of(city.id) or city.landmarks, self.landmarks.languages)) != self._listed:
            self._listed, self._listed_at = wanted, time.time()
            self.directory.load()

    def _finished(self, sighting_id: str) -> None:
        if (sighting := self._journal.get(sighting_id)) is None:
            return
        if sighting.landmark:
            self.follow_up.describe(sighting, sighting.landmark.id)
        if self.whereabouts.readiness is Readiness.OFFLINE and sighting.bytes_sent:
            self.whereabouts.check()
        if self.viewer.id != sighting_id or self._navigation.page is not Page.SIGHTING:
            self._navigation.tell(say("in_history", headline=wording.headline(sighting)))
        if self.viewer.id != sighting_id:
            self._journal.update(sighting_id, is_new=True)

    def _model_installed(self) -> None:
        self._navigation.tell(say("model_on"))
        self.whereabouts.check()
