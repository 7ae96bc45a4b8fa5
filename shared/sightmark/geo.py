"""Positions on the Earth."""

import math
import re
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

from sightmark.errors import InputError

if TYPE_CHECKING:
    from sightmark.arrays import Floats

EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True)
class Position:
    """Latitude and longitude in degrees."""

    lat: float
    lon: float

    def __post_init__(self) -> None:
        if not -90 <= self.lat <= 90:
            raise InputError(f"a latitude lies between -90 and 90, not at {self.lat}")
        if not -180 <= self.lon <= 180:
            raise InputError(f"a longitude lies between -180 and 180, not at {self.lon}")

    @classmethod
    def parse(cls, text: str) -> "Position":
        """Read `LAT,LON` as it is typed or pasted from a map."""
        plain = text.replace("\N{MINUS SIGN}", "-").strip().strip("()")
        try:
            lat, lon = map(float, re.split(r"\s*[,;]\s*|\s+", plain))
        except ValueError:
            raise InputError(f"{text!r} is not a position: write LAT,LON in degrees, such as 51.752,-1.258") from None
        return cls(lat, lon)

    @classmethod
    def of(cls, position: "PositionLike") -> "Position":
        """From a (lat, lon) pair or the text `LAT,LON`, if it is no Position yet."""
        if isinstance(position, Position | str):
            return position if isinstance(position, Position) else cls.parse(position)
        try:
            lat, lon = map(float, position)
        except (TypeError, ValueError):
            raise InputError(f"{position!r} is not a position: give (lat, lon) in degrees") from None
        return cls(lat, lon)

    def rounded(self) -> "Position":
        """The position to about a kilometre, which is all that may leave a device."""
        lat = round(self.lat, 2)
        # Meridians close in towards the poles, so the step in longitude widens to stay a kilometre.
        step = 0.01 * max(1, round(1 / max(math.cos(math.radians(lat)), 1e-3)))
        return Position(lat, min(180.0, max(-180.0, round(round(self.lon / step) * step, 2))))

    def km_to(self, other: "Position") -> float:
        """The great-circle distance."""
        return 2 * EARTH_RADIUS_KM * math.asin(min(1.0, self._half_chord(other.lat, other.lon, math)))

    def metres_to(self, points: "Floats") -> "Floats":
        """The great-circle distances to (..., 2) latitudes and longitudes; NaN where those are."""
        import numpy as np  # commands start faster without it

        half_chords = np.minimum(self._half_chord(points[..., 0], points[..., 1], np), 1)
        metres: Floats = 2000 * EARTH_RADIUS_KM * np.arcsin(half_chords)
        return metres

    def bearing_to(self, other: "Position") -> float:
        """The direction in which to set out, in degrees clockwise from north."""
        lat1, lat2, east = math.radians(self.lat), math.radians(other.lat), math.radians(other.lon - self.lon)
        north = math.cos(lat1) * math.sin(lat2) - math.sin(lat1) * math.cos(lat2) * math.cos(east)
        return math.degrees(math.atan2(math.sin(east) * math.cos(lat2), north)) % 360

    def _half_chord(self, lat: Any, lon: Any, maths: ModuleType) -> Any:
        """On the unit sphere, by the haversine formula, with `math` for numbers or numpy for arrays."""
        lat1, lat2, east = math.radians(self.lat), maths.radians(lat), maths.radians(lon - self.lon)
        across = math.cos(lat1) * maths.cos(lat2) * maths.sin(east / 2) ** 2
        return maths.sqrt(maths.sin((lat2 - lat1) / 2) ** 2 + across)


@dataclass(frozen=True)
class Fix:
    """Where a device was, as exactly as it knew."""

    position: Position
    accuracy: float | None = None  # in metres, if it is known

    def __post_init__(self) -> None:
        if self.accuracy is not None and not (isinstance(self.accuracy, int | float) and 0 <= self.accuracy < math.inf):
            raise InputError(f"an accuracy is a number of metres, 0 or more, not {self.accuracy!r}")


PositionLike: TypeAlias = Position | tuple[float, float] | str
