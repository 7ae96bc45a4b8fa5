"""Where a city's photos were taken, as far as that is credible. It is read when a search first brings a position."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from sqlalchemy import select

from sightmark.arrays import Floats, Ints
from sightmark.geo import Position
from sightmark.positioning import PositioningOptions
from sightmark.search.index.positions import Positions
from sightmark_server.store.catalogue.database import Catalogue
from sightmark_server.store.catalogue.tables import CityRow, photos
from sightmark_server.store.extent import DECIMALS


class Viewpoints:
    """Those of one segment. A change to one of them gives the segment a new generation."""

    def __init__(self, catalogue: Catalogue, segment: int) -> None:
        self._catalogue = catalogue
        self._segment = segment

    @cached_property
    def rows(self) -> Floats:
        """(photos, 3): id, lat and lon.

        Confidences would betray what a search knows. So it knows them no finer than they are given out, and not
        at all for a hidden photo.
        """
        placed = select(*photos.c["id", "lat", "lon"]).filter_by(segment=self._segment)
        with self._catalogue.read() as sql:
            rows = list(map(tuple, sql.execute(placed.where(photos.c.lat.is_not(None), ~photos.c.hidden))))
        return np.array(rows, np.float64).reshape(-1, 3).round(DECIMALS)


def positions_in(city: CityRow, segments: Iterable[Viewpoints], sites: Mapping[int, Position | None]) -> Positions:
    """Without those far outside the city, such as that of a print which was photographed at home."""
    if (centre := city.position) is None:
        return Positions.empty()

    def credible(rows: Floats) -> tuple[Ints, Floats]:
        rows = rows[centre.metres_to(rows[:, 1:]) <= 1000 * (city.radius_km + PositioningOptions.outskirts_km)]
        return rows[:, 0].astype(np.int64), rows[:, 1:]

    viewpoints = np.concatenate([np.empty((0, 3)), *(segment.rows for segment in segments)])
    placed = np.array([(key, site.lat, site.lon) for key, site in sites.items() if site], np.float64).reshape(-1, 3)
    return Positions(*credible(viewpoints), *credible(placed))
