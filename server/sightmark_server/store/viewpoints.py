"""Where a city's photos were taken, as far as that is credible. It is read when a search first brings a position."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from sqlalchemy import select

from sightmark.arrays import Floats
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
        self._within: dict[tuple[Position, float], Floats] = {}

    def within(self, centre: Position, radius_km: float) -> Floats:
        """The rows that count in a city of this extent."""
        if (rows := self._within.get((centre, radius_km))) is None:
            self._within = {(centre, radius_km): (rows := _in_reach(self._rows, centre, radius_km))}
        return rows

    @cached_property
    def _rows(self) -> Floats:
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
    viewpoints = np.concatenate([np.empty((0, 3)), *(segment.within(centre, city.radius_km) for segment in segments)])
    placed = np.array([(key, site.lat, site.lon) for key, site in sites.items() if site], np.float64).reshape(-1, 3)
    near = _in_reach(placed, centre, city.radius_km)
    return Positions(viewpoints[:, 0].astype(np.int64), viewpoints[:, 1:], near[:, 0].astype(np.int64), near[:, 1:])


def _in_reach(rows: Floats, centre: Position, radius_km: float) -> Floats:
    return rows[centre.metres_to(rows[:, 1:]) <= 1000 * (radius_km + PositioningOptions.outskirts_km)]
