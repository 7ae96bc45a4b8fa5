"""The demo town as an operator would hand it over: a folder per landmark, and `landmarks.csv`."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD

from sightmark.geo import Position
from sightmark_server.demo.buildings import CENTRE, LANDMARKS, UNKNOWN_POSITION, Building
from sightmark_server.demo.facade import draw_facade
from sightmark_server.demo.greenhouse import draw_greenhouse
from sightmark_server.demo.views import NEW_VIEW, REFERENCE_VIEWS, UNKNOWN_VIEW, Viewpoint, photograph

CITY = "Demoville"


@dataclass(frozen=True)
class Town:
    """Where the drawn files lie under `folder`."""

    folder: Path
    city: str = CITY
    centre: Position = CENTRE
    landmarks: tuple[Building, ...] = LANDMARKS

    @property
    def references(self) -> Path:
        """The folder to import."""
        return self.folder / "references"

    @property
    def samples(self) -> Path:
        """A flat folder with a new view of each landmark, and the unknown building."""
        return self.folder / "samples"

    @property
    def views(self) -> dict[str, Path]:
        """For each landmark's id, a view that is not among the references."""
        return {building.id: self.samples / f"{building.id}.jpg" for building in self.landmarks}

    @property
    def unknown(self) -> Path:
        """A building of the town that is not one of its landmarks."""
        return self.samples / "unlisted_house.jpg"


def draw_town(folder: Path) -> Town:
    """Draw the town into `folder`. It comes out the same every time."""
    town = Town(folder)
    for seed, building in enumerate(LANDMARKS):
        rng, views = np.random.default_rng(seed), {town.views[building.id]: NEW_VIEW}
        views |= {town.references / building.id / f"{name}.jpg": view for name, view in REFERENCE_VIEWS.items()}
        _save_views(draw_facade(building, rng), building.position, views, rng)
    rng = np.random.default_rng(len(LANDMARKS))
    _save_views(draw_greenhouse(rng), UNKNOWN_POSITION, {town.unknown: UNKNOWN_VIEW}, rng)
    with (town.references / "landmarks.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [(b.id, b.name, b.description, b.link, b.position.lat, b.position.lon) for b in LANDMARKS]
        csv.writer(file).writerows([("folder", "name", "description", "link", "latitude", "longitude"), *rows])
    return town


def _save_views(facade: Image.Image, at: Position, views: dict[Path, Viewpoint], rng: np.random.Generator) -> None:
    street = Position(at.lat - 0.0004, at.lon)  # 45 m south, facing the front
    for path, viewpoint in views.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        photograph(facade, viewpoint, rng).save(path, quality=90, exif=_exif_at(street))


def _exif_at(position: Position) -> Image.Exif:
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {
        GPS.GPSLatitudeRef: "N" if position.lat >= 0 else "S",
        GPS.GPSLatitude: (abs(position.lat), 0, 0),
        GPS.GPSLongitudeRef: "E" if position.lon >= 0 else "W",
        GPS.GPSLongitude: (abs(position.lon), 0, 0),
    }
    return exif
