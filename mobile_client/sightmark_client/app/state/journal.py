"""Sightings on disk, a folder each. The queue is those that are waiting, and the history is all of them."""

import io
import json
import shutil
import threading
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from PIL import Image

from sightmark.json_records import MALFORMED, from_json
from sightmark.photos import Photo
from sightmark_client.app.devices.device import Source
from sightmark_client.app.state.pictures import Picture, on_disk
from sightmark_client.app.state.sighting import Sighting, Status
from sightmark_client.files import file_name, read_checked, write_atomically, write_checked

PHOTO_SIDE = 1000  # Sharp on a phone's screen, and a 12-megapixel JPEG decodes to it at a quarter of its size.
SHARP_SIDE = 2000  # For crops: a third of it is still as large as a search needs.
SHARP_LIMIT = 20  # The newest photos are kept that sharp too, in about 20 MB.
HISTORY_LIMIT = 500  # About 100 MB. Waiting photos are never dropped.

_RECORD, _SHARP, _BIN = "sighting", "sharp.jpg", "bin"


class Journal:
    """`sightings` is newest first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_id: dict[str, Sighting] = {}
        for path in folder.glob("*/"):
            if sighting := _read(path) or _salvage(self.photo_path(path.name)):
                self._by_id[sighting.id] = sighting
            else:
                shutil.rmtree(path, ignore_errors=True)
        self._arrange()

    def get(self, sighting_id: str | None) -> Sighting | None:
        return self._by_id.get(sighting_id or "")

    def photo_path(self, sighting_id: str) -> Path:
        return self._folder / sighting_id / "photo.jpg"

    def photo(self, sighting_id: str) -> Picture:
        return on_disk(self.photo_path(sighting_id))

    def sharpest_path(self, sighting_id: str) -> Path:
        sharp = self._folder / sighting_id / _SHARP
        return sharp if sharp.exists() else self.photo_path(sighting_id)

    def seen(self, server: str, city: str) -> frozenset[str]:
        """The landmarks that a photo in the history shows."""
        if (server, city) not in self._seen:
            there = (each.landmark for each in self.sightings if (each.server, each.answered_in) == (server, city))
            self._seen[server, city] = frozenset(landmark.id for landmark in there if landmark)
        return self._seen[server, city]

    def showing(self, server: str, city: str, landmark: str) -> tuple[Sighting, ...]:
        there = (each for each in self.sightings if (each.server, each.answered_in) == (server, city))
        return tuple(each for each in there if each.landmark and each.landmark.id == landmark)

    def thumbnail_path(self, sighting_id: str, reference_photo: str) -> Path:
        return self._folder / sighting_id / f"{file_name(reference_photo)}.jpg"

    def store_photo(self, sighting_id: str, photo: Photo) -> None:
        """Safe on any thread. The sighting exists once it is added."""
        _write_jpeg(self.photo_path(sighting_id), photo)

    def store_sharp(self, sighting_id: str, photo: Photo) -> None:
        """Safe on any thread."""
        _write_jpeg(self._folder / sighting_id / _SHARP, photo)

    def add(self, sighting: Sighting) -> None:
        self.put(sighting)
        for older in self.sightings[SHARP_LIMIT : 2 * SHARP_LIMIT]:
            (self._folder / older.id / _SHARP).unlink(missing_ok=True)
        finished = [each for each in self.sightings if each.status is not Status.WAITING]
        for oldest in finished[HISTORY_LIMIT:]:
            self.remove(oldest.id)

    def update(self, sighting_id: str, **changes: Any) -> None:
        """Does nothing if the sighting has been deleted meanwhile."""
        if (sighting := self.get(sighting_id)) and (changed := replace(sighting, **changes)) != sighting:
            self.put(changed)

    def remove(self, sighting_id: str) -> None:
        self._by_id.pop(sighting_id, None)
        self._arrange()
        shutil.rmtree(self._folder / sighting_id, ignore_errors=True)

    def clear_history(self) -> None:
        """Deleting takes seconds, so the folders are moved into a bin. The next start deletes what is left of it."""
        (bin_ := self._folder / _BIN).mkdir(parents=True, exist_ok=True)
        for sighting in self.sightings:
            if sighting.status is not Status.WAITING:
                with suppress(FileNotFoundError):
                    (self._folder / sighting.id).rename(bin_ / sighting.id)
                del self._by_id[sighting.id]
        self._arrange()
        threading.Thread(target=shutil.rmtree, args=[bin_], kwargs={"ignore_errors": True}, daemon=True).start()

    def put(self, sighting: Sighting) -> None:
        self._by_id[sighting.id] = sighting  # First, so that a full disk does not also cost the answer on screen.
        self._arrange()
        write_checked(self._folder / sighting.id / _RECORD, json.dumps(asdict(sighting)).encode())

    def _arrange(self) -> None:
        self.sightings = tuple(sorted(self._by_id.values(), key=lambda sighting: -sighting.taken_at))
        self.waiting = tuple(sighting for sighting in reversed(self.sightings) if sighting.status is Status.WAITING)
        self.new = tuple(sighting for sighting in self.sightings if sighting.is_new)
        self._seen: dict[tuple[str, str], frozenset[str]] = {}


def _write_jpeg(path: Path, photo: Photo) -> None:
    jpeg = io.BytesIO()
    Image.fromarray(photo.rgb).save(jpeg, "JPEG", quality=93)
    write_atomically(path, jpeg.getvalue())


def _read(folder: Path) -> Sighting | None:
    try:
        return from_json(Sighting, json.loads(read_checked(folder / _RECORD) or b""))
    except MALFORMED:
        return None


def _salvage(photo: Path) -> Sighting | None:
    """A photo whose record was damaged, or never written, can still be asked about."""
    if not photo.is_file():
        return None
    found = photo.stat()
    return Sighting(photo.parent.name, found.st_mtime, Source.GALLERY, found.st_size, None, None, "", Status.NEEDS_CITY)
