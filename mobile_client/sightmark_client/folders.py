"""The platform's usual folders. The phone cannot import platformdirs."""

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """For what can be fetched again."""
    usual = {
        "win32": _folder("LOCALAPPDATA", "~/AppData/Local") / "sightmark" / "Cache",
        "darwin": Path("~/Library/Caches/sightmark"),
    }
    return _folder("SIGHTMARK_CACHE", usual.get(sys.platform) or _folder("XDG_CACHE_HOME", "~/.cache") / "sightmark")


def app_folder() -> Path:
    """For the app's settings, queue and history."""
    usual = {"win32": _folder("LOCALAPPDATA", "~/AppData/Local"), "darwin": Path("~/Library/Application Support")}
    parent = usual.get(sys.platform) or _folder("XDG_DATA_HOME", "~/.local/share")
    return _folder("SIGHTMARK_APP_HOME", parent / "sightmark-app")


def _folder(variable: str, otherwise: str | Path) -> Path:
    return Path(os.environ.get(variable) or otherwise).expanduser()
