"""Everything that belongs to one server. Connecting to another starts a new visit."""

from pathlib import Path

from sightmark_client import Pairing
from sightmark_client.app.state import wording
from sightmark_client.app.state.asking import Asking
from sightmark_client.app.state.city_list import CityList
from sightmark_client.app.state.follow_up import FollowUp
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.model_download import ModelDownload
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.setup import open_client
from sightmark_client.app.state.viewer import Viewer
from sightmark_client.app.state.whereabouts import Readiness, Whereabouts
from sightmark_client.app.state.workers import Workers
from sightmark_client.app.words import say


class Visit:
    def __init__(
        self, pairing: Pairing, preferences: Preferences, journal: Journal, navigation: Navigation, cache: Path
    ) -> None:
        self._journal = journal
        self._navigation = navigation
        self._workers = workers = Workers()
        self._online = False
        self.server = pairing.server
        self.client = client = open_client(pairing, preferences, cache)
        self.whereabouts = Whereabouts(client, preferences, navigation, workers)
        self.cities = CityList(client, navigation, workers)
        self.asking = Asking(client, self.server, preferences, journal, workers, self._finished)
        self.follow_up = FollowUp(client, self.server, journal, workers)
        self.model = ModelDownload(client, preferences, workers, self._model_installed)
        self.viewer = Viewer(
            preferences, journal, navigation, workers, self.whereabouts, self.cities, self.asking, self.follow_up
        )

    def tick(self) -> None:
        self._workers.deliver()
        was_online, self._online = self._online, self.whereabouts.online
        if self._online and not was_online:
            self.asking.retry_now()
            self.follow_up.retry_now()
        self.whereabouts.tick()
        self.asking.tick()
        self.follow_up.tick()
        self.model.notice(self.whereabouts.arrival)

    def speak(self, languages: tuple[str, ...]) -> None:
        self.client.speak(",".join(languages))
        self.follow_up.languages = languages

    def retry_now(self) -> None:
        self.whereabouts.check()
        self.asking.retry_now()
        self.follow_up.retry_now()

    def close(self) -> None:
        self._workers.close()
        self.client.close()

    def _finished(self, sighting_id: str) -> None:
        if (sighting := self._journal.get(sighting_id)) is None:
            return
        if sighting.match:
            self.follow_up.describe(sighting, sighting.match)
        if self.whereabouts.readiness is Readiness.OFFLINE:
            self.whereabouts.check()
        if self._navigation.page is not Page.SIGHTING or self.viewer.sighting != sighting:
            self._navigation.tell(say("in_history", headline=wording.headline(sighting)))

    def _model_installed(self) -> None:
        self._navigation.tell(say("model_on"))
        self.whereabouts.check()
