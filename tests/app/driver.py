"""The real app in a real window, driven by taps and read off the screen."""

# Kivy has to be configured between the imports.
# ruff: noqa: E402

import os
import tempfile
import time
from pathlib import Path

from sightmark_client.app.main import prepare_kivy

os.environ["SDL_VIDEODRIVER"] = "offscreen"
os.environ.setdefault("KIVY_METRICS_DENSITY", "1")
prepare_kivy(Path(tempfile.gettempdir()))

from kivy.config import Config

PHONE, DESKTOP = (360, 740), (1100, 740)
_DENSITY = int(os.environ["KIVY_METRICS_DENSITY"])
Config.setall("graphics", {"width": DESKTOP[0] * _DENSITY, "height": DESKTOP[1] * _DENSITY})  # It can only shrink.
# Nobody watches, so frames come fast, and a list need not wait long to tell a tap from a swipe.
Config.setall("graphics", {"maxfps": 250, "multisamples": 0})
Config.set("widgets", "scroll_timeout", 1)

from kivy.base import EventLoop
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.graphics.opengl import GL_RGBA, GL_UNSIGNED_BYTE, glReadPixels
from kivy.tests.common import UnitTestTouch
from kivy.uix.scrollview import ScrollView
from kivy.uix.textinput import TextInput
from PIL import Image

from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.device import Source
from sightmark_client.app.devices.folders import shot_of
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Navigation
from sightmark_client.app.ui import window
from sightmark_client.app.ui.controls import Tappable, Text
from sightmark_client.app.ui.images import Thumbnail
from sightmark_client.app.ui.scrolling import Grid

PATIENCE_SECONDS = 30

window.FRAME_SECONDS = 0
# OpenGL in software is most of a frame's cost. So what a test has seen is drawn, and the frames in between are not.
Window.bind(on_draw=lambda _window: True, on_flip=lambda _window: True)


class Handset(Desktop):
    """Stands in for the phone's hardware: its camera and gallery give `photo`, and it notes the links it opens."""

    is_phone = True

    def __init__(self, navigation):
        super().__init__(navigation)
        self.photo, self.links, self.left = None, [], False

    def take_photo(self):
        self._events.photo_chosen(shot_of(self.photo, Source.CAMERA))

    def pick_photo(self):
        self._events.photo_chosen(shot_of(self.photo, Source.GALLERY))

    def open_link(self, link):
        self.links.append(link)

    def leave(self):
        self.left = True


class Driver:
    def __init__(self, home, *, server=None, device=Handset, size=PHONE, samples=()):
        navigation = Navigation()
        self.device = device(navigation)
        self.guide = Guide(self.device, navigation, home=home, cache=home / "cache", samples=samples)
        self.guide.start(server)
        self.resize(size)
        self._app = window.SightmarkApp(self.guide)
        self._app._run_prepare()
        self.settle()

    def close(self):
        if self._app.root.parent:
            self._app.dispatch("on_stop")
            Window.remove_widget(self._app.root)

    def resize(self, size):
        if (pixels := tuple(side * _DENSITY for side in size)) != tuple(Window.size):
            Window.size = pixels
            EventLoop.idle()

    def settle(self):
        for _ in range(4):
            EventLoop.idle()

    def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert time.monotonic() < deadline, f"waited in vain for {what}; the screen says {self.texts}"
            EventLoop.idle()
        return found

    def widgets(self, kind):
        return [widget for widget in self._app.root.walk() if isinstance(widget, kind)]

    @property
    def texts(self):
        return [label.text for label in self.widgets(Text)]

    @property
    def latest(self):
        return self.guide.journal.sightings[0]

    @property
    def tiles(self):
        """The names of the landmarks that exist as widgets, in order."""
        return [tile.label for grid in self.widgets(Grid) for tile in reversed(grid.children)]

    def pictures(self):
        """Once all that are on the page have loaded."""
        self.until(
            lambda: self.widgets(Thumbnail) and all(each.texture for each in self.widgets(Thumbnail)), "pictures"
        )
        return self.widgets(Thumbnail)

    def shows(self, text):
        return any(text in shown for shown in self.texts)

    def see(self, text):
        self.until(lambda: self.shows(text), repr(text))
        self.settle()
        Window.on_draw()

    def tap(self, label, which=-1):
        def find():
            return [button for button in self.widgets(Tappable) if button.label == label]

        self.until(find, f"a button {label!r}")
        self.settle()
        target = find()[which]
        for view in self.widgets(ScrollView):
            if target in view.walk(restrict=True) and view.children[0].height > view.height and view.do_scroll_y:
                view.scroll_to(target, animate=False)
                self.settle()
        target = find()[which]
        x, y = target.to_window(*target.center)
        assert 0 < x < Window.width and 0 < y < Window.height, f"{label!r} is off the screen"
        released = []
        target.bind(on_release=released.append)
        touch = UnitTestTouch(x, y)
        touch.touch_down()
        self.until(lambda: target.state == "down", f"{label!r} to feel the finger")
        Clock.schedule_once(lambda _seconds: touch.touch_up())  # Within Kivy's handling of errors, as a real one is.
        self.until(lambda: released, f"{label!r} to take the tap")
        self.settle()

    def swipe(self, start, end):
        """In dp from the window's bottom left. The finger rests before it lifts, so nothing glides on."""
        touch = UnitTestTouch(*(at * _DENSITY for at in start))
        touch.touch_down()
        for _ in range(2):
            touch.touch_move(*(at * _DENSITY for at in end))
        touch.touch_up()
        for view in self.widgets(ScrollView):
            view.effect_y.velocity = 0
        self.settle()

    def type(self, hint, text):
        (field,) = self.until(lambda: [field for field in self.widgets(TextInput) if field.hint_text == hint], hint)
        field.text = ""
        field.insert_text(text)
        return field

    def press_back(self):
        Window.dispatch("on_keyboard", 27, 0, None, [])
        self.settle()

    def drop(self, path):
        Window.dispatch("on_drop_file", os.fsencode(path), 0, 0)

    def photograph(self, path, button="Take a photo"):
        self.device.photo = path
        self.tap(button)

    def pause_and_resume(self):
        assert self._app.dispatch("on_pause")
        self._app.dispatch("on_resume")

    def screenshot(self):
        self.settle()
        Window.on_draw()
        pixels = glReadPixels(0, 0, *Window.size, GL_RGBA, GL_UNSIGNED_BYTE)
        return Image.frombytes("RGBA", Window.size, pixels).convert("RGB").transpose(Image.Transpose.FLIP_TOP_BOTTOM)
