"""The languages that the user of this computer reads."""

import ctypes
import locale
import os
import plistlib
import sys
from contextlib import suppress
from pathlib import Path

from sightmark.languages import accepted, preferred

_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # In gettext's order. The first may hold a list.


def languages_for(choice: str | None) -> tuple[str, ...]:
    """From "nl" or "nl, de". None is the system's, and "" none at all."""
    return system_languages() if choice is None else preferred(choice)


def system_languages() -> tuple[str, ...]:
    """Best first; none under the locale "C"."""
    names = next(filter(None, map(os.environ.get, _VARIABLES)), "").split(":")
    if names == [""]:
        names = _from_settings()
    return accepted(",".join(name.partition(".")[0].partition("@")[0] for name in names))


def _from_settings() -> list[str]:
    """Windows and macOS set no variable for a program that is started with the mouse."""
    if sys.platform == "win32":
        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":
        with suppress(OSError, ValueError, KeyError):
            settings = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(settings.read_bytes())["AppleLanguages"])
    return []
