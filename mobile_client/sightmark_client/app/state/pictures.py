"""Pictures for the screen, loaded off the UI thread while something wants them."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sightmark.arrays import Pixels
from sightmark.photos import read_photo
from sightmark_client.app.devices.folders import read_file
from sightmark_client.app.state.workers import Job, Workers
from sightmark_client.files import write_atomically


class PictureOptions:
    small_side = 320  # pixels: enough for a tile, and all that a server's thumbnail has
    memory = 48 * 2**20  # bytes, which hold 200 covers; beyond it, those that were wanted longest ago go
    at_once = 2  # from the device, and as many from the network, so that a slow link holds up no local picture


@dataclass(frozen=True)
class Picture:
    """Where a picture comes from. Two with one `key` are the same."""

    key: Hashable
    read: Callable[[], bytes] = field(compare=False)
    remote: bool = field(default=False, compare=False)
    keep_at: Path | None = field(default=None, compare=False)


def on_disk(path: Path) -> Picture:
    return Picture(path, partial(read_file, path))


class Pictures:
    """There is no queue: widgets ask on every frame, so what has scrolled away is never loaded."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._loaded: OrderedDict[tuple[Picture, int], Pixels] = OrderedDict()
        self._loading: set[tuple[Picture, int]] = set()
        self._failed: set[tuple[Picture, int]] = set()

    def get(self, picture: Picture | None, side: int = PictureOptions.small_side) -> Pixels | None:
        """None until it is loaded, or if it cannot be."""
        if picture is None:
            return None
        if (key := (picture, side)) in self._loaded:
            self._loaded.move_to_end(key)
            return self._loaded[key]
        busy = Counter(each.remote for each, _ in self._loading)[picture.remote] >= PictureOptions.at_once
        if not (busy or key in self._loading or key in self._failed):
            self._loading.add(key)
            self._workers.start(
                partial(_load, picture, side), partial(self._settle, key), lambda _error: self._settle(key, None)
            )
        return None

    def retry(self) -> None:
        self._failed.clear()

    def _settle(self, key: tuple[Picture, int], pixels: Pixels | None) -> None:
        self._loading.remove(key)
        if pixels is None:
            self._failed.add(key)
            return
        self._loaded[key] = pixels
        while sum(each.nbytes for each in self._loaded.values()) > PictureOptions.memory:
            self._loaded.popitem(last=False)


def _load(picture: Picture, side: int, _job: Job) -> Pixels:
    data = picture.read()
    photo = read_photo(data, side=side)
    if picture.keep_at and picture.keep_at.parent.exists():  # Its sighting may have been deleted meanwhile.
        write_atomically(picture.keep_at, data)
    return photo.rgb
