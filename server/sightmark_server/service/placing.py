"""Keeping the positions of landmarks, and the extents of cities, up to date in the catalogue."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from sightmark.geo import Position
from sightmark_server.catalogue.tables import cities, landmarks, photos
from sightmark_server.service.extent import SAMPLE, Site, extent_of, site_of
from sightmark_server.service.rows import CityRow, position_columns, position_of


def place_landmarks(sql: Connection, city: CityRow, keys: Collection[int], generation: int) -> bool:
    """Take positions from photos, where the operator gave none. Returns whether any has changed."""
    if not keys:
        return False
    near = position_of(sql.execute(select(*cities.c["lat", "lon"]).where(cities.c.key == city.key)).one())
    changed = False
    for key in keys:
        this = landmarks.c.key == key
        if (old := sql.execute(select(landmarks).where(this)).first()) is None or old.position_given:
            continue
        taken = select(*photos.c["lat", "lon"]).where(photos.c.landmark == key, photos.c.lat.is_not(None))
        positions = [Position(*row) for row in sql.execute(taken.order_by(photos.c.id).limit(SAMPLE))]
        site = site_of(positions, near=near) if positions else None
        position, witnesses = (site.position, site.witnesses) if site else (None, 0)
        if (position, witnesses) != (position_of(old), old.witnesses):
            columns = position_columns(position)
            sql.execute(landmarks.update().where(this).values(witnesses=witnesses, generation=generation, **columns))
            changed = True
    return changed


def place_city(sql: Connection, city: CityRow, generation: int) -> None:
    disputed = _set_extent(sql, city)
    if place_landmarks(sql, city, disputed, generation):  # the centre settles them
        _set_extent(sql, city)


def _set_extent(sql: Connection, city: CityRow) -> list[int]:
    """Returns the landmarks whose photos disagree on where they are."""
    this = cities.c.key == city.key
    row = sql.execute(select(*cities.c["lat", "lon", "centre_given"]).where(this)).one()
    placed = select(*landmarks.c["key", "lat", "lon", "witnesses", "position_given"]).where(
        landmarks.c.city == city.key, landmarks.c.lat.is_not(None)
    )
    sites = {
        key: Site(Position(lat, lon), witnesses, given)
        for key, lat, lon, witnesses, given in sql.execute(placed.order_by(landmarks.c.key))
    }
    centre, radius_km = extent_of(list(sites.values()), centre=position_of(row) if row.centre_given else None)
    sql.execute(cities.update().where(this).values(radius_km=radius_km, **position_columns(centre)))
    return [key for key, site in sites.items() if not site.given and not site.witnesses]
