"""The platform's usual folders. The phone cannot import platformdirs."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """For what can be fetched again."""
    return _folder("SIGHTMARK_CACHE", "sightmark", mac="~/Library/Caches", xdg="XDG_CACHE_HOME", unix="~/.cache")


def app_folder() -> Path:
    """For the app's settings, queue and history."""
    mac = "~/Library/Application Support"
    return _folder("SIGHTMARK_APP_HOME", "sightmark-app", mac=mac, xdg="XDG_DATA_HOME", unix="~/.local/share")


def _folder(variable: str, name: str, *, mac: str, xdg: str, unix: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser()
    usual = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": mac}
    return Path(usual.get(sys.platform) or os.environ.get(xdg) or unix).expanduser() / name
