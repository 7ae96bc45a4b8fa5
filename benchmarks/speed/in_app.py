"""What `app.py` times in a new process: the real app's start, and a walk through its screens.

It prints, for each, the milliseconds until it is drawn with all its pictures, and those of its longest frame.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.device import Source
from sightmark_client.app.devices.folders import shot_of
from sightmark_client.app.main import prepare_kivy, run
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.landmarks import Entry
from sightmark_client.app.state.navigation import Page
from sightmark_client.folders import app_folder

_START = "start, to the city's landmarks"
_STILL_FRAMES = 8  # a page asks for its pictures only once it is laid out
_PATIENCE_SECONDS = 60


def main() -> None:
    started, photo = float(sys.argv[1]), Path(sys.argv[2])
    prepare_kivy(app_folder())
    from kivy.app import App
    from kivy.clock import Clock
    from kivy.core.window import Window
    from kivy.graphics.opengl import glFinish

    from sightmark_client.app.ui.window import FRAME_SECONDS

    drawn: list[float] = []

    def flip(_window: object) -> None:
        glFinish()  # with no screen, the driver would save up dozens of frames
        drawn.append(time.monotonic())

    Window.bind(on_flip=flip)

    def frames() -> Iterator[bool]:
        app = App.get_running_app()
        yield from _walk(app.guide, photo, started, drawn)
        app.stop()

    walk = frames()
    Clock.schedule_interval(lambda _seconds: next(walk, False), FRAME_SECONDS)
    run()


def _walk(guide: Guide, photo: Path, started: float, drawn: list[float]) -> Iterator[bool]:
    """Yields once for each frame."""
    visit, navigation, device = guide.visit, guide.navigation, guide.device
    assert visit and isinstance(device, Desktop)

    def timed(screen: str, act: Callable[[], object], ready: Callable[[], object] = lambda: True) -> Iterator[bool]:
        frames, busy = [time.monotonic()], 0
        began = started if screen == _START else frames[0]
        act()
        while len(frames) < busy + _STILL_FRAMES:
            yield True
            frames.append(time.monotonic())
            busy = busy if ready() and not guide.pictures._loading else len(frames) - 1
            assert frames[-1] < began + _PATIENCE_SECONDS, f"{screen} never came"
        longest = max(later - earlier for earlier, later in pairwise(frames))
        print(json.dumps([screen, 1000 * (frames[busy + 1] - began), 1000 * longest]), flush=True)

    def opening(screen: str, page: Page, subject: object = None) -> Iterator[bool]:
        yield from timed(screen, partial(navigation.open, page, subject))

    yield from timed(_START, lambda: None, lambda: visit.directory and visit.directory.shown)
    print(json.dumps(["of that, to the first frame, which can take a photo", 1000 * (drawn[0] - started), 0]))
    directory = visit.directory
    assert directory
    yield from timed("finding a landmark", partial(directory.search, "r"))
    yield from opening("a landmark", Page.LANDMARK, Entry(directory.city, directory.shown[0]))
    viewer, shot = visit.viewer, shot_of(photo, Source.CAMERA)
    yield from timed(
        "a photo, to its answer from the pack",
        partial(guide.photo_chosen, shot),
        lambda: viewer.sighting and viewer.sighting.match,
    )
    yield from opening("the photo enlarged", Page.PICTURE, guide.journal.photo(viewer.id))
    yield from opening("cropping it", Page.CROP)
    yield from opening("offering it", Page.OFFER)
    yield from timed("picking from the list", visit.pick_from_list)
    yield from opening("the history", Page.HISTORY)
    yield from opening("the settings", Page.SETTINGS)
    yield from timed("the cities", partial(visit.cities.open, print), lambda: not visit.cities.loading)
    device.folder = photo.parent
    yield from opening("the desktop's file dialog", Page.FILES)
    yield from opening("connecting", Page.SETUP)
    yield from timed("back home", navigation.go_home)


if __name__ == "__main__":
    main()
