"""What the app needs of the device it runs on, and what the device may tell it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from sightmark.geo import Position
from sightmark.photos import Photo, read_photo


class Source(StrEnum):
    CAMERA = "camera"  # Taken here and now.
    GALLERY = "gallery"  # Taken anywhere, and perhaps sideways.
    SAMPLE = "sample"  # Of the city that is shown.


class Decoder(Protocol):
    def __call__(self, data: bytes, *, side: int) -> Photo: ...


@dataclass(frozen=True)
class Shot:
    """A photo that has yet to be read. Reading and decoding run off the UI thread."""

    source: Source
    read: Callable[[], bytes]
    decode: Decoder = read_photo


class DeviceEvents(Protocol):
    """Each may be called from any thread."""

    def photo_chosen(self, shot: Shot) -> None: ...

    def moved(self, position: Position, accuracy: float | None = None, age: float = 0) -> None:
        """The device was within `accuracy` metres of the position, `age` seconds ago."""

    def link_opened(self, link: str) -> None: ...

    def back_pressed(self) -> None: ...

    def device_failed(self, message: str) -> None: ...


class Device(Protocol):
    is_phone: bool

    def start(self, events: DeviceEvents) -> None: ...

    def languages(self) -> tuple[str, ...]:
        """Those that the user reads, best first."""

    def take_photo(self) -> None: ...

    def pick_photo(self) -> None: ...

    def ask_for_position(self) -> None:
        """Ask the user's permission if need be, and then report positions."""

    def open_link(self, link: str) -> None: ...

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def leave(self) -> None:
        """The user went back from the first page."""
