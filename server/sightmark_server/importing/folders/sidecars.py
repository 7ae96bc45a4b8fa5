"""Positions that exports keep beside a photo: in XMP files, and in the JSON files of Google Takeout."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from sightmark.errors import InputError
from sightmark.geo import Position
from sightmark.photos import xmp

MAX_BYTES = 10_000_000  # XMP with a long history of edits takes a megabyte or two
_SUFFIXES = (".xmp", ".json", ".aae", ".pp3", ".dop", ".on1")
_TAKEOUT_CUT = 46  # Takeout cuts a sidecar's name to this length, before "(1)" and ".json"
# An edit has no sidecar but its original's. Its mark is in the account's language.
_EDITED = re.compile(
    r"-(edited|effects|bearbeitet|bewerkt|modifié|modificato|editado|ha editado|editat|edytowane|redigert|redigerad"
    r"|redigeret|muokattu|upraveno|szerkesztett|düzenlendi|измененный|編集済み|已修改|수정됨)$"
)


def is_metadata(path: Path) -> bool:
    """Whether a file tells of a photo or an album, and so is neither a photo nor worth a word."""
    return path.suffix.lower() in _SUFFIXES


class Sidecars:
    """Those among the files of one folder."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {_folded(path.name): path for path in paths if is_metadata(path)}
        self.unreadable: dict[Path, str] = {}

    def position_of(self, photo: Path) -> Position | None:
        for name in self._names_for(Path(_folded(photo.name))) if self._paths else ():
            if (path := self._paths.get(name)) is None:
                continue
            if name.endswith(".json"):
                return _takeout_position(self._json(path))
            if position := xmp.position_in(self._read(path)):
                return position
        return None

    def _names_for(self, photo: Path) -> Iterator[str]:
        """The most specific first."""
        yield from (f"{photo.name}.xmp", f"{photo.stem}.xmp")
        if len(photo.name.encode(errors="replace")) > _TAKEOUT_CUT and photo.name in self._by_title:
            yield self._by_title[photo.name]
        stem, number = re.split(r"(?=\(\d+\)$)|$", photo.stem)[:2]  # IMG(1).jpg has IMG.jpg(1).json
        for base, mark in dict.fromkeys([(photo.stem, ""), (stem, number), (_EDITED.sub("", stem), number)]):
            whole = f"{base}{photo.suffix}.supplemental-metadata"
            cut = whole.encode(errors="replace")[:_TAKEOUT_CUT].decode(errors="ignore")  # counted in bytes, at worst
            shortest = min(len(base), len(cut))
            yield from (f"{whole[:length]}{mark}.json" for length in range(len(whole), shortest - 1, -1))

    @cached_property
    def _by_title(self) -> dict[str, str]:
        """Long names that are cut alike get numbered sidecars, and only their titles tell them apart."""
        names = sorted((name for name in self._paths if name.endswith(".json")), key=len, reverse=True)
        return {_folded(str(self._json(self._paths[name]).get("title"))): name for name in names}

    def _json(self, path: Path) -> dict[str, Any]:
        try:
            content = json.loads(self._read(path))
        except (ValueError, RecursionError):
            self.unreadable.setdefault(path, "a sidecar that is not valid JSON")
            return {}
        return content if isinstance(content, dict) else {}

    def _read(self, path: Path) -> bytes:
        try:
            if path.is_file() and path.stat().st_size <= MAX_BYTES:
                return path.read_bytes()
            self.unreadable[path] = f"a sidecar that is not a file of at most {MAX_BYTES // 10**6} MB"
        except OSError as error:
            self.unreadable[path] = f"cannot be read: {error.strerror}"
        return b""


def position_beside(photo: Path) -> Position | None:
    with suppress(OSError):
        return _sidecars_in(photo.parent.absolute(), photo.parent.stat().st_mtime_ns).position_of(photo)
    return None


@lru_cache(maxsize=1)
def _sidecars_in(folder: Path, _changed: int) -> Sidecars:
    """Kept until the folder changes, or adding its photos one by one would list it for each."""
    return Sidecars(folder.iterdir())


def _takeout_position(content: dict[str, Any]) -> Position | None:
    """`geoData` follows the user's edits, and `geoDataExif` is the camera's. Zeros mean none."""
    for key in ("geoData", "geoDataExif"):
        with suppress(KeyError, TypeError, ValueError, OverflowError, InputError):
            position = Position(float(content[key]["latitude"]), float(content[key]["longitude"]))
            if position.lat or position.lon:
                return position
    return None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
