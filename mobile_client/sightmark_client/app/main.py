"""Starts the app."""

import logging
import os
import sys
from pathlib import Path

from sightmark.errors import SightmarkError
from sightmark_client.app.devices.desktop import Desktop
from sightmark_client.app.devices.device import Device
from sightmark_client.app.devices.folders import list_folder
from sightmark_client.app.state.guide import Guide
from sightmark_client.app.state.navigation import Navigation
from sightmark_client.folders import app_folder, cache_folder

_KIVY_NOISE = ("Cutbuffer", "Input: MTDev", "Deprecated: Deprecated in 2.1.0")


def run(
    *, server: str | None = None, key: str | None = None, samples: Path | None = None, home: Path | None = None
) -> None:
    """Open the window, and return when it is closed.

    `server` is an address or a pairing link. `samples` is a folder of photos to offer. `home` holds all that the app
    keeps; by default it uses the platform's usual folders.
    """
    on_android = "ANDROID_PRIVATE" in os.environ
    if on_android:
        from sightmark_client.app.devices.android_phone import AndroidPhone, no_backup_folder

        home = move_home(Path(os.environ["ANDROID_PRIVATE"]) / "sightmark", no_backup_folder() / "sightmark")
    elif sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        raise SightmarkError("the app needs a screen, and there is none here: DISPLAY is not set")
    cache = home / "cache" if home else cache_folder()
    home = home or app_folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)

    prepare_kivy(home)
    from sightmark_client.app.ui.theme import BACKGROUND_HEX
    from sightmark_client.app.ui.window import SightmarkApp

    navigation = Navigation()
    device: Device = AndroidPhone(home, background=BACKGROUND_HEX) if on_android else Desktop(navigation)
    guide = Guide(device, navigation, home=home, cache=cache, samples=list_folder(samples).photos if samples else ())
    guide.start(server, key)
    SightmarkApp(guide).run()


def move_home(earlier: Path, home: Path) -> Path:
    """Take over what version 0.2.0 kept in another folder."""
    if earlier.is_dir() and not home.exists():
        earlier.rename(home)
    return home


def prepare_kivy(home: Path) -> None:
    """Kivy reads the command line, takes over logging and opens its window on import, so this comes first."""
    os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONFIG="1", KIVY_NO_FILELOG="1", KIVY_HOME=str(home / "kivy"))
    os.environ.setdefault("KIVY_LOG_MODE", "PYTHON")  # Else every request, with its position, would be logged.
    # Kivy complains of missing helpers that the app has no use for, and of its own deprecated events.
    logging.getLogger("kivy").addFilter(lambda record: not str(record.msg).startswith(_KIVY_NOISE))
    from kivy.config import Config

    Config.set("kivy", "exit_on_escape", "0")
    if "ANDROID_PRIVATE" not in os.environ:
        Config.setall("graphics", {"width": "420", "height": "780", "minimum_width": "320", "minimum_height": "640"})
        Config.set("input", "mouse", "mouse,disable_multitouch")
        Config.remove_option("input", "%(name)s")  # On Linux, this reads a touchpad as a second touch screen.
