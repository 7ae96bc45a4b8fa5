"""The root of the app's state: what outlives a server, and where the device's events come in."""

from contextlib import suppress
from pathlib import Path

from sightmark.errors import InputError
from sightmark.geo import Fix, Position
from sightmark_client import Landmark, Pairing
from sightmark_client.app.devices.device import Device, Shot
from sightmark_client.app.state.journal import Journal
from sightmark_client.app.state.links import map_link, web_link
from sightmark_client.app.state.navigation import Navigation, Page, Question
from sightmark_client.app.state.pictures import Pictures
from sightmark_client.app.state.preferences import Preferences
from sightmark_client.app.state.setup import Setup
from sightmark_client.app.state.visit import Visit
from sightmark_client.app.state.workers import Workers
from sightmark_client.app.words import say, speak


class Guide:
    """`visit` is None until there is a server."""

    def __init__(
        self, device: Device, navigation: Navigation, *, home: Path, cache: Path, samples: tuple[Path, ...] = ()
    ) -> None:
        self._cache = cache
        self._workers = Workers()
        self.device = device
        self.languages = device.languages()
        speak(self.languages)
        self.navigation = navigation
        self.samples = samples
        self.preferences = preferences = Preferences.load(home / "preferences")
        self.journal = Journal(home / "sightings")
        self.pictures = Pictures(self._workers)
        self.setup = Setup(preferences, navigation, self._workers, cache, self._connected, preferences.pairing)
        self.visit: Visit | None = None

    def start(self, server: str | None = None, key: str | None = None) -> None:
        """With `server`, an address or a pairing link, connect to it as if it had been typed."""
        self.device.start(self)
        known = self.preferences.pairing
        given = self.setup.pairing_for(server, key or "") if server else known
        if given and given == known:
            with suppress(InputError):  # Such as an unusable proxy, which the setup page then explains.
                self._begin_visit(given)
        if given and self.visit is None:
            self.setup.open(given)
            self.setup.connect(given.server)

    def tick(self) -> None:
        """Called on every frame."""
        self._workers.deliver()
        if self.visit:
            self.visit.tick()

    def pause(self) -> None:
        self.device.pause()

    def resume(self) -> None:
        self.device.resume()
        self.languages = self.device.languages()  # The user may have been to the phone's settings.
        speak(self.languages)
        if self.visit:
            self.visit.speak(self.languages)
            self.visit.resume()

    def close(self) -> None:
        self.device.pause()
        self._workers.close()
        if self.visit:
            self.visit.close()

    def back(self) -> None:
        if self.navigation.page is Page.SETUP:
            self.setup.cancel()
        if not self.navigation.back():
            self.device.leave()

    def take_photo(self) -> None:
        self._warm_up()
        self.device.take_photo()

    def pick_photo(self) -> None:
        self._warm_up()
        self.device.pick_photo()

    def use_position(self) -> None:
        self.navigation.close(Page.CITIES)
        self._set_use_position(on=True)

    def toggle_position(self) -> None:
        self._set_use_position(on=not self.preferences.use_position)

    def toggle_data_saver(self) -> None:
        self.preferences.data_saver = not self.preferences.data_saver
        self.preferences.save()

    def clear_history(self) -> None:
        text = say("clear_text")
        self.navigation.question = Question(say("clear_title"), text, say("clear"), self.journal.clear_history)

    def open_map(self, landmark: Landmark) -> None:
        if landmark.position:
            self.device.open_link(map_link(landmark.position, landmark.name, for_map_app=self.device.is_phone))

    def read_more(self, landmark: Landmark) -> None:
        if link := web_link(landmark.link):
            self.device.open_link(link)

    # DeviceEvents: these may come from any thread.

    def photo_chosen(self, shot: Shot) -> None:
        self._workers.post(
            lambda: self.visit.intake.take(shot) if self.visit else self.navigation.tell(say("connect_first"))
        )

    def moved(self, position: Position, accuracy: float | None = None, age: float = 0) -> None:
        self._workers.post(lambda: self.visit.whereabouts.moved(Fix(position, accuracy), age) if self.visit else None)

    def link_opened(self, link: str) -> None:
        self._workers.post(lambda: self.setup.offer(link))

    def back_pressed(self) -> None:
        self._workers.post(self.back)

    def device_failed(self, message: str) -> None:
        self._workers.post(lambda: self.navigation.tell(message))

    def _set_use_position(self, *, on: bool) -> None:
        if self.preferences.use_position != on:
            self.preferences.use_position = on
            self.preferences.save()
        if on:
            self.device.ask_for_position()
        if self.visit:
            self.visit.whereabouts.follow_position()

    def _warm_up(self) -> None:
        """While the user aims, open the connection and confirm the list, so that the photo takes one round trip."""
        if self.visit:
            self.visit.whereabouts.check()

    def _connected(self, pairing: Pairing) -> None:
        preferences = self.preferences
        if preferences.pairing and preferences.pairing.server != pairing.server:
            preferences.city, preferences.declined_packs = None, []
        preferences.pairing = pairing
        self._begin_visit(pairing)
        preferences.save()

    def _begin_visit(self, pairing: Pairing) -> None:
        if self.visit:
            self.visit.close()
        self.visit = Visit(pairing, self.preferences, self.journal, self.navigation, self.pictures, self._cache)
        self.visit.speak(self.languages)
        self.navigation.go_home()
        if self.preferences.use_position:
            self.device.ask_for_position()
