"""The window: shows the page that is in front, and passes on keys, dropped files, pause and resume."""

import os
from pathlib import Path

from kivy.app import App
from kivy.base import ExceptionHandler, ExceptionManager
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.uix.behaviors import FocusBehavior
from kivy.uix.floatlayout import FloatLayout
from kivy.uix.widget import Widget

from sightmark.errors import SightmarkError
from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.folders import shot_of
from sightmark_client.app.devices.webcam import Webcam
from sightmark_client.app.state import wording
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Page
from sightmark_client.app.ui import theme
from sightmark_client.app.ui.layout import Live, refresh_all
from sightmark_client.app.ui.pages import Dialog, toast
from sightmark_client.app.ui.screens.choice import choice_screen
from sightmark_client.app.ui.screens.cities import cities_screen
from sightmark_client.app.ui.screens.crop import crop_screen
from sightmark_client.app.ui.screens.files import files_screen
from sightmark_client.app.ui.screens.hero import picture_screen
from sightmark_client.app.ui.screens.history import history_screen
from sightmark_client.app.ui.screens.home import home_screen
from sightmark_client.app.ui.screens.landmark import landmark_screen
from sightmark_client.app.ui.screens.offer import offer_screen
from sightmark_client.app.ui.screens.settings import settings_screen
from sightmark_client.app.ui.screens.setup import setup_screen
from sightmark_client.app.ui.screens.sighting import sighting_screen
from sightmark_client.app.ui.screens.webcam import webcam_screen

BACK_KEY = 27  # Escape, and Android's back button.
FRAME_SECONDS = 1 / 30


class SightmarkApp(App):
    title = "Sightmark"
    icon = str(Path(__file__).with_name("icon.png"))
    use_kivy_settings = False

    def __init__(self, guide: Guide) -> None:
        super().__init__()
        self.guide = guide
        self._webcam: Webcam | None = None
        self._failures = _Failures(guide)

    def build(self) -> Widget:
        guide, navigation = self.guide, self.guide.navigation
        Window.clearcolor, Window.softinput_mode = theme.BACKGROUND, "below_target"
        Window.bind(on_keyboard=self._key_pressed, on_drop_file=self._file_dropped)
        ExceptionManager.add_handler(self._failures)
        self._frames = Clock.schedule_interval(self._next_frame, FRAME_SECONDS)
        root = FloatLayout()
        root.add_widget(
            Live(
                lambda: (navigation.stop, guide.visit, guide.languages),
                lambda now: [self._screen(now[0].page)],
                fill=True,
            )
        )
        root.add_widget(Live(lambda: navigation.notice, lambda text: [toast(text)] if text else [], fill=True))
        root.add_widget(
            Live(lambda: navigation.question, lambda asked: [Dialog(asked, navigation)] if asked else [], fill=True)
        )
        return root

    def on_pause(self) -> bool:
        self.guide.pause()
        return True

    def on_resume(self) -> None:
        self.guide.resume()

    def on_stop(self) -> None:
        self._frames.cancel()
        Window.unbind(on_keyboard=self._key_pressed, on_drop_file=self._file_dropped)
        ExceptionManager.remove_handler(self._failures)
        self._leave_page()
        self.guide.close()

    def open_settings(self, *_: object) -> None:
        """Kivy's own panel, on F1 or the menu key, is not for travellers."""

    def _next_frame(self, _seconds: float) -> None:
        self.guide.tick()
        refresh_all(self.root)

    def _screen(self, page: Page) -> Widget:
        self._leave_page()
        guide, visit, device = self.guide, self.guide.visit, self.guide.device
        if page is Page.SETUP or visit is None:
            return setup_screen(guide)
        if isinstance(device, Desktop) and page is Page.FILES:
            return files_screen(guide, device)
        if isinstance(device, Desktop) and page is Page.WEBCAM:
            self._webcam = Webcam(device.webcam)
            return webcam_screen(guide, self._webcam)
        screens = {
            Page.HOME: home_screen,
            Page.SIGHTING: sighting_screen,
            Page.CITIES: cities_screen,
            Page.LANDMARK: landmark_screen,
            Page.CHOICE: choice_screen,
            Page.CROP: crop_screen,
            Page.OFFER: offer_screen,
            Page.PICTURE: picture_screen,
            Page.HISTORY: history_screen,
            Page.SETTINGS: settings_screen,
        }
        return screens[page](guide, visit)

    def _leave_page(self) -> None:
        self.guide.pictures.retry()
        if self._webcam:
            self._webcam.close()
        for widget in self.root.walk() if self.root else ():
            if isinstance(widget, FocusBehavior):
                widget.focus = False  # Puts the keyboard away.

    def _key_pressed(self, _window: object, key: int, *_: object) -> bool:
        if key == BACK_KEY:
            self.guide.back()
        return key == BACK_KEY

    def _file_dropped(self, _window: object, name: bytes, *_: object) -> None:
        self.guide.photo_chosen(shot_of(Path(os.fsdecode(name))))


class _Failures(ExceptionHandler):
    """A full disk is worth a message, not a crash."""

    def __init__(self, guide: Guide) -> None:
        self._guide = guide

    def handle_exception(self, exception: BaseException) -> int:
        if not isinstance(exception, OSError | SightmarkError):
            return int(ExceptionManager.RAISE)
        self._guide.navigation.tell(wording.problem(exception))
        return int(ExceptionManager.PASS)
