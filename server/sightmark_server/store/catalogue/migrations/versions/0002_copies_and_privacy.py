"""Hidden photos, fingerprints and renamed folders. Derived positions are rounded, and extents worked out again.

Extents come from the program's current rule, on purpose: the next edit of a city would apply that rule anyway. It is
arithmetic on positions and knows no table, so later schemas cannot break it.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from sightmark.geo import Position
from sightmark_server.store.extent import RADIUS_KM, Site, coarse, correction_of, extent_of

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("photos", sa.Column("hidden", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("photos", sa.Column("fingerprint", sa.LargeBinary()))
    op.create_index("ix_photos_city_hidden", "photos", ["city", "hidden"])
    op.add_column("landmarks", sa.Column("folder", sa.Text()))
    op.add_column("removals", sa.Column("fingerprint", sa.LargeBinary()))
    op.add_column("removals", sa.Column("with_landmark", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("removals", sa.Column("folder", sa.Text()))
    op.create_index("ix_removals_digest", "removals", ["digest"])
    _run("UPDATE cities SET tended = -1")  # due for maintenance, as the old links do not tell copies apart
    for city in _run("SELECT key, lat, lon, centre_given FROM cities WHERE lat IS NOT NULL").all():
        _place(city.key, Position(city.lat, city.lon), given=city.centre_given)


def _place(city: int, old_centre: Position, *, given: bool) -> None:
    sites = []
    placed = "SELECT * FROM landmarks WHERE city = :city AND lat IS NOT NULL ORDER BY key"
    for row in _run(placed, city=city).all():
        position = Position(row.lat, row.lon)
        if not row.position_given:
            position = coarse(position)
            _run("UPDATE landmarks SET lat = :lat, lon = :lon WHERE key = :key", key=row.key, **vars(position))
        sites.append(Site(position, row.witnesses, row.position_given))
    # A mistyped position may have taken the centre with it. The landmarks that photos have placed then tell.
    by_photos, _ = extent_of([site for site in sites if not site.given], centre=None)
    before = by_photos if by_photos and correction_of(old_centre, by_photos, RADIUS_KM) else old_centre
    centre, radius = extent_of(sites, centre=old_centre if given else None, before=before)
    extent = "UPDATE cities SET lat = :lat, lon = :lon, radius_km = :radius WHERE key = :city"
    _run(extent, city=city, radius=radius, **vars(centre or old_centre))


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)
