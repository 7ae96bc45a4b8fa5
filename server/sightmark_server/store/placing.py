"""Keeping the positions of landmarks, and the extents of cities, up to date in the catalogue."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from sightmark.geo import Position
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.rows import find_city
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, cities, landmarks, photos, position_columns
from sightmark_server.store.extent import FAR_KM, SAMPLE, Site, correction_of, extent_of, site_of


def place_landmarks(sql: Connection, city: CityRow, keys: Collection[int], generation: int) -> bool:
    """Take positions from photos, where the operator gave none. Returns whether any has changed."""
    if not keys:
        return False
    near, changed = find_city(sql, city.id).position, False
    for batch in batched(keys):
        for old in LandmarkRow.where(sql, landmarks.c.key.in_(batch), ~landmarks.c.position_given):
            site = _site_by_photos(sql, old.key, near)
            position, witnesses = (site.position, site.witnesses) if site else (None, 0)
            if (position, witnesses) != (old.position, old.witnesses):
                columns = {"witnesses": witnesses, "generation": generation, **position_columns(position)}
                sql.execute(landmarks.update().filter_by(key=old.key).values(columns))
                changed = True
    return changed


def place_city(sql: Connection, city: CityRow, generation: int) -> None:
    disputed = _set_extent(sql, city)
    if place_landmarks(sql, city, disputed, generation):  # the centre settles them
        _set_extent(sql, city)


def slips_among(sql: Connection, city: CityRow, typed: Mapping[int, Position]) -> dict[int, str]:
    """Why some of these new positions of landmarks are refused: they fit the city only if swapped, or signed anew."""
    row, sites = find_city(sql, city.id), _sites(sql, city)
    by_photos = {key: site for key in typed if (site := _site_by_photos(sql, key, row.position))}
    sites |= {key: Site(position) for key, position in typed.items()} | by_photos
    given = row.position if row.centre_given else None
    centre, radius_km = extent_of(list(sites.values()), centre=given, before=row.position)
    slips = {}
    for key, position in typed.items():
        attested = key in by_photos and position.km_to(by_photos[key].position) <= FAR_KM
        if centre and not attested and (correction := correction_of(position, centre, radius_km)):
            slip, meant = correction
            slips[key] = (
                f"{position.lat}, {position.lon} lies {position.km_to(centre):,.0f} km from the centre of {city.id}: "
                f"{slip}. Is it {meant.lat}, {meant.lon}? If the centre is what is wrong, set that first"
            )
    return slips


def doubts_on_centre(sql: Connection, city: CityRow) -> list[str]:
    """On a given centre that fits the landmarks only if swapped, or signed anew. It may be they that are wrong."""
    if not (city.centre_given and (typed := city.position)):
        return []
    centre, radius_km = extent_of(list(_sites(sql, city).values()), centre=None)
    if not (centre and (correction := correction_of(typed, centre, radius_km))):
        return []
    slip, meant = correction
    distance = f"the centre {typed.lat}, {typed.lon} lies {typed.km_to(centre):,.0f} km from the landmarks of {city.id}"
    return [f"{distance}: {slip}. Is it {meant.lat}, {meant.lon}?"]


def _set_extent(sql: Connection, city: CityRow) -> list[int]:
    """Returns the landmarks whose photos disagree on where they are."""
    row, sites = find_city(sql, city.id), _sites(sql, city)
    before = row.position
    centre, radius_km = extent_of(list(sites.values()), centre=before if row.centre_given else None, before=before)
    sql.execute(cities.update().where(cities.c.key == city.key).values(radius_km=radius_km, **position_columns(centre)))
    return [key for key, site in sites.items() if not site.given and not site.witnesses]


def _sites(sql: Connection, city: CityRow) -> dict[int, Site]:
    placed = select(*landmarks.c["key", "lat", "lon", "witnesses", "position_given"]).where(
        landmarks.c.city == city.key, landmarks.c.lat.is_not(None)
    )
    return {
        key: Site(Position(lat, lon), witnesses, given)
        for key, lat, lon, witnesses, given in sql.execute(placed.order_by(landmarks.c.key))
    }


def _site_by_photos(sql: Connection, landmark: int, near: Position | None) -> Site | None:
    taken = select(*photos.c["lat", "lon"]).where(photos.c.landmark == landmark, photos.c.lat.is_not(None))
    taken = taken.where(~photos.c.hidden)  # a landmark's position is public
    positions = [Position(*row) for row in sql.execute(taken.order_by(photos.c.id).limit(SAMPLE))]
    return site_of(positions, near=near) if positions else None
