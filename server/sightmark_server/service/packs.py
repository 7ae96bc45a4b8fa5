"""Making a city's pack. It is derived, and every process makes the same bytes, so it is kept in memory alone."""

import io
import threading
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from functools import cache, partial

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image
from sqlalchemy import select

from sightmark.answering import public_viewpoint
from sightmark.arrays import Ints, earlier_alike
from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.packs.container import MAX_BYTES
from sightmark.packs.pack import PackedCity, PackedLandmark, write_pack
from sightmark.packs.references import Memo, pack_references
from sightmark.positioning import is_in_reach
from sightmark_server.service.pictures import Pictures
from sightmark_server.store.batches import in_threads
from sightmark_server.store.catalogue.rows import squared_degrees_from
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, landmarks, photos
from sightmark_server.store.files.storage import MissingFileError
from sightmark_server.store.snapshots import Snapshot
from sightmark_server.store.stores import Stores


class PackOptions:
    photos = 5000  # in a pack: 10 MB, and a phone searches them in about the time that it takes to describe one
    landmarks = 2000  # likewise, for their covers and texts
    photos_each = 100  # of a landmark, the oldest, so that one with thousands leaves room for the others
    cover_bytes = 8000  # under a kilobyte for each of a landmark's usual nine photos
    cover_qualities = (70, 55, 42, 32, 24, 16)  # of JPEG; the first that fits is taken
    kept_bytes = MAX_BYTES  # of packs, and as many of their costly parts


class Packs:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores
        self._pictures = Pictures(stores)
        self._packs, self._parts = _remembering(), _remembering()

    def get(self, city: str, near: Position | None = None) -> bytes:
        """All of the city or, if that is too large, the landmarks nearest to the rounded position."""
        snapshot = self._stores.snapshots.get(city)
        row = snapshot.city
        if row.scheme != "keypoints":
            raise ConflictError(f"{row.id} has no pack, as the {row.scheme} scheme cannot be searched offline")
        district = _district(row, near) if self._is_too_large(row) else None
        version = row.key, row.generation, row.served_model_id, district
        return self._packs(version, partial(self._make, snapshot, district))

    def _is_too_large(self, city: CityRow) -> bool:
        if city.landmarks > PackOptions.landmarks:
            return True
        with self._stores.catalogue.read() as sql:
            counts = sql.scalars(select(landmarks.c.photos).filter_by(city=city.key))
            return sum(min(count, PackOptions.photos_each) for count in counts) > PackOptions.photos

    def _make(self, snapshot: Snapshot, district: Position | None) -> bytes:
        city, rows = snapshot.city, self._landmarks(snapshot.city, district)
        covers = self._covers([row.cover for row in rows if row.cover])
        details = city.id, city.name, city.position, city.radius_km, city.language
        packed = PackedCity(*details, city.vocabulary_id, city.served_model_id, district)
        texts = [_packed(row, row.cover if row.cover in covers else None) for row in rows]
        if len(pack := write_pack(packed, texts, covers, self._references(snapshot, rows))) > MAX_BYTES:
            raise ConflictError(f"{city.id} has no pack, as its texts would take it past {MAX_BYTES >> 20} MB")
        return pack

    def _landmarks(self, city: CityRow, district: Position | None) -> Sequence[LandmarkRow]:
        """Oldest first, so that what is new lies together."""
        ours, ask, options = landmarks.c.city == city.key, self._stores.catalogue.ask, PackOptions
        if district is None:
            return ask(LandmarkRow.where, ours)
        distance = squared_degrees_from(district)
        order = [distance.nulls_last(), landmarks.c.key]
        rows = ask(LandmarkRow.where, ours, by=order, limit=options.landmarks)
        fitting = np.cumsum([min(row.photos, options.photos_each) for row in rows]) <= options.photos
        return sorted(rows[: fitting.sum()], key=lambda row: row.key)

    def _references(self, snapshot: Snapshot, rows: Sequence[LandmarkRow]) -> list[bytes]:
        index, sites = snapshot.index, {row.key: row.position for row in rows}
        numbers = self._shown(snapshot, list(sites))
        viewpoints = index.viewpoints[numbers]
        for at in np.flatnonzero(~np.isnan(viewpoints[:, 0])):
            if not public_viewpoint(Position(*viewpoints[at]), sites[index.labels[numbers[at]]]):
                viewpoints[at] = np.nan
        return pack_references(index, numbers, viewpoints, self._parts)

    def _shown(self, snapshot: Snapshot, keys: list[int]) -> Ints:
        """The numbers of these landmarks' photos, oldest first. Keypoints tell too much of a hidden one."""
        with self._stores.catalogue.read() as sql:
            hidden = sql.scalars(select(photos.c.id).where(photos.c.city == snapshot.city.key, photos.c.hidden)).all()
        index = snapshot.index
        numbers = index.labelled[np.isin(index.labels[index.labelled], keys)]
        numbers = numbers[~np.isin(index.photo_ids[numbers], hidden)]
        numbers = numbers[np.argsort(index.photo_ids[numbers])]
        return numbers[earlier_alike(index.labels[numbers]) < PackOptions.photos_each]

    def _covers(self, ids: list[int]) -> dict[int, bytes]:
        """In threads, since each may be a request to an object store."""
        digests = self._pictures.public_digests(ids)  # a cover may just have been hidden or moved

        def cover(photo: int) -> bytes | None:
            try:
                return self._parts(photo, lambda: _fitted(self._pictures.thumbnail_of(digests[photo])))
            except MissingFileError:  # it has just been deleted, or a check will report it
                return None

        ids = [photo for photo in ids if photo in digests]
        return {photo: jpeg for photo, jpeg in zip(ids, in_threads(cover, ids), strict=True) if jpeg}


def _remembering() -> Memo:
    """Makes a thing, unless it was made lately under the same key. Threads that want it at once make it once."""
    recent = LRUCache[Hashable, bytes](PackOptions.kept_bytes, getsizeof=len)
    return cached(recent, key=lambda key, _: key, condition=threading.Condition())(lambda _, make: make())


def _district(city: CityRow, near: Position | None) -> Position:
    if city.position is None:
        raise ConflictError(f"{city.id} is too large for one pack, and has no positions by which to cut out a district")
    if near is None or not is_in_reach(near, city.position, city.radius_km):
        raise InputError(f"{city.id} is too large for one pack, and comes by district: give a position in the city")
    return near.rounded()


def _packed(row: LandmarkRow, cover: int | None) -> PackedLandmark:
    texts = row.id, row.name, row.description, row.link or ""
    return PackedLandmark(row.key, *texts, row.position, cover, row.names, row.descriptions)


def _fitted(thumbnail: bytes) -> bytes:
    with Image.open(io.BytesIO(thumbnail)) as picture:

        @cache
        def saved(quality: int) -> bytes:
            picture.save(jpeg := io.BytesIO(), "JPEG", quality=quality, optimize=True)
            return jpeg.getvalue()

        qualities, most = PackOptions.cover_qualities, PackOptions.cover_bytes
        return saved(qualities[bisect_left(qualities[:-1], True, key=lambda quality: len(saved(quality)) <= most)])
