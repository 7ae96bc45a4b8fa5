"""A desktop: no position, and the app's own pages for the webcam and for choosing a file."""

import threading
import webbrowser
from pathlib import Path

from sightmark_client.app.devices.device import DeviceEvents
from sightmark_client.app.state.navigation import Navigation, Page
from sightmark_client.app.words import say
from sightmark_client.locales import system_languages


class Desktop:
    """`webcam` is what OpenCV opens: a camera's number, or a video. `folder` is where the file dialog starts."""

    is_phone = False

    def __init__(self, navigation: Navigation, *, webcam: int | str = 0) -> None:
        self._navigation = navigation
        self.webcam = webcam
        pictures = Path.home() / "Pictures"
        self.folder = pictures if pictures.is_dir() else Path.home()

    def start(self, events: DeviceEvents) -> None:
        self._events = events

    def languages(self) -> tuple[str, ...]:
        return system_languages()

    def take_photo(self) -> None:
        self._navigation.open(Page.WEBCAM)

    def pick_photo(self) -> None:
        self._navigation.open(Page.FILES)

    def open_link(self, link: str) -> None:
        def browse() -> None:  # It may block until the browser closes.
            if not webbrowser.open(link):
                self._events.device_failed(say("no_browser"))

        threading.Thread(target=browse, daemon=True).start()

    def ask_for_position(self) -> None:
        """A desktop does not know where it is."""

    def pause(self) -> None:
        """Nothing runs that would need stopping."""

    def resume(self) -> None:
        """Nothing was stopped."""

    def leave(self) -> None:
        """The window stays until it is closed."""
