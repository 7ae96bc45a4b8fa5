"""Keeping a city's links up with its photos."""

from contextlib import suppress

import numpy as np

from sightmark.arrays import Ints
from sightmark.errors import SightmarkError
from sightmark.search.index.city import ABSENT, CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.links import SURE_EVIDENCE
from sightmark.search.shortlist import shortlist
from sightmark.signing import draft
from sightmark_server.learning.linking import LinkingOptions, link_photos
from sightmark_server.maintenance.levelling import level_stored_photos
from sightmark_server.store.files.keys import new_index_key
from sightmark_server.store.stores import Maintenance, Stores

# One round links a few thousand photos, and a server goes on with the rest. In a larger city than this it would never
# be done, and each round would make searches load the links again, so there a round follows only an edit or a boost.
FULLY_LINKED_PHOTOS = 100_000
RIVALS = 3  # photos that an upload is compared with in both directions; its copy matches it better than any other
PATIENCE_SECONDS = 2  # outlasts the round that a server begins after each upload


def link(maintenance: Maintenance, only: Ints | None = None) -> None:
    """One round: of the photos that have no links yet, or `only` of these."""
    level_stored_photos(maintenance)
    with maintenance.edit() as edit:
        snapshot = edit.stores.snapshots.latest(maintenance.city)
        links = link_photos(snapshot.index, only)
        data = links.to_bytes()
        if snapshot.links is not None and data == snapshot.links.to_bytes():
            return
        edit.files.write(file := new_index_key("links"), data)
        with edit.commit() as change:
            change.set_links(file)
            if len(links.asked) < snapshot.index.photo_count <= FULLY_LINKED_PHOTOS:
                change.needs_maintenance()


def link_if_copy(stores: Stores, city: str, photo: int) -> None:
    """Until it is linked, a copy of another landmark's photo splits the confidence of both. So that cannot wait.

    A search tells, also of a cropped copy. Should long work hold the city, the next round links it.
    """
    with suppress(SightmarkError):  # the photo is stored, whatever happens here
        index = stores.snapshots.get(city).index
        if len(rivals := _rivals(index, photo)):
            links = link_photos(index, both := np.append(rivals, photo))
            ends = np.stack([links.sources, links.targets])[:, links.copies]
            if np.isin(ends[:, (ends == photo).any(axis=0)], rivals).any():
                with stores.maintenance(city, wait=PATIENCE_SECONDS) as maintenance:
                    link(maintenance, only=both)


def _rivals(index: CityIndex, photo: int) -> Ints:
    """The photos of other landmarks that this one matches best, and surely."""
    [number] = index.numbers_of(np.array([photo])).tolist()
    if number == ABSENT:
        return np.empty(0, np.int64)
    query = draft(index.photo_at(number).entry.as_query(index.vocabulary), LinkingOptions.plan)
    found = shortlist(index, query, index.live_without(number))
    foreign = ~np.isin(index.landmark_ids[found.numbers], [BACKGROUND, index.landmark_ids[number]])
    evidence = found.geometry * foreign
    best = np.argsort(-evidence)[:RIVALS]
    return index.photo_ids[found.numbers[best[evidence[best] >= SURE_EVIDENCE]]]
