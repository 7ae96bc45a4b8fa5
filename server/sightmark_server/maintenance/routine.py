"""What follows an edit in its own time: codes, merging and linking."""

from sqlalchemy import select

from sightmark_server.learning.linking import link_photos
from sightmark_server.maintenance.coding import add_codes
from sightmark_server.maintenance.merging import merge
from sightmark_server.maintenance.repair import repairing
from sightmark_server.store.catalogue.tables import cities
from sightmark_server.store.files.files import discard, new_index_key
from sightmark_server.store.stores import Stores

# One round links a few thousand photos, and a server goes on with the rest. In a larger city than this it would never
# be done, and each round would make searches load the links again, so there a round follows only an edit or a boost.
FULLY_LINKED_PHOTOS = 100_000


class Upkeep:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def due(self) -> list[str]:
        """The cities that have been edited since they were last tended, or have photos left to link or a boost due."""
        with self._stores.catalogue.read() as sql:
            return list(
                sql.scalars(select(cities.c.id).where((cities.c.edited > cities.c.tended) | cities.c.boost_due))
            )

    def tend(self, city: str) -> None:
        with self._stores.tending(city):
            tend(self._stores, city)


def tend(stores: Stores, city: str, *, link: bool = True) -> None:
    """The caller holds the city's `tending` lock."""

    def work() -> None:
        add_codes(stores, city)
        found = stores.city(city)
        merge(stores, city)
        if link:
            _link(stores, city)
        with stores.catalogue.write() as sql:
            sql.execute(cities.update().where(cities.c.key == found.key).values(tended=found.edited))

    repairing(stores, city, work)


def _link(stores: Stores, city: str) -> None:
    with stores.drafting(city) as draft:
        snapshot = stores.snapshots.latest(city)
        links = link_photos(snapshot.index)
        data = links.to_bytes()
        if snapshot.links is not None and data == snapshot.links.to_bytes():
            return
        draft.written.append(file := new_index_key("links"))
        stores.storage.write(file, data)
        with stores.conclude(draft) as change:
            change.set_city(links_file=file)
            discard(change.sql, [change.city.links_file])
            if len(links.asked) < snapshot.index.photo_count <= FULLY_LINKED_PHOTOS:
                change.needs_upkeep()
