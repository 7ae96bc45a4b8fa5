"""What follows an edit in its own time: codes, merging, linking and boosting."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from sqlalchemy import select

from sightmark.errors import NotFoundError
from sightmark_server.maintenance.boosting import boost_city
from sightmark_server.maintenance.coding import add_codes
from sightmark_server.maintenance.linking import link
from sightmark_server.maintenance.merging import merge
from sightmark_server.maintenance.repair import repairing
from sightmark_server.records import BoostReport, T
from sightmark_server.store.catalogue.tables import cities
from sightmark_server.store.stores import Maintenance, Stores


def cities_due(stores: Stores) -> Sequence[str]:
    """Those that have been edited since their last maintenance, or have photos left to link or a boost due."""
    return stores.catalogue.values(select(cities.c.id).where((cities.c.edited > cities.c.tended) | cities.c.boost_due))


def in_every_city(stores: Stores, work: Callable[[Maintenance], T]) -> list[T]:
    results = []
    for city in stores.catalogue.values(select(cities.c.id).order_by(cities.c.key)):
        with stores.maintenance(city) as maintenance, suppress(NotFoundError):  # deleted meanwhile
            results.append(work(maintenance))
    return results


def update_index(maintenance: Maintenance) -> None:
    repairing(maintenance, _update_index)


def catch_up(maintenance: Maintenance) -> BoostReport | None:
    """Update the index, and boost the city if that has become due."""
    update_index(maintenance)
    return boost_city(maintenance) if maintenance.stores.city(maintenance.city).boost_due else None


def _update_index(maintenance: Maintenance) -> None:
    add_codes(maintenance)
    found = maintenance.stores.city(maintenance.city)
    merge(maintenance)
    link(maintenance)
    with maintenance.stores.catalogue.write() as sql:  # no edit, as no search sees it
        sql.execute(cities.update().where(cities.c.key == found.key).values(tended=found.edited))
