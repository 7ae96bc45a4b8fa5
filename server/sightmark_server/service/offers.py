"""Photos that visitors offer after a miss. Only the operator sees one, and no search knows it, until it is accepted."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row, func, select

from sightmark.errors import ConflictError, DamageError, InputError, NotFoundError, QuotaError
from sightmark.features.sift import extract, require_detail
from sightmark.photos import read_photo, refuse_panorama
from sightmark.photos.writing import jpeg_of
from sightmark_server.records import OfferedPhoto, Page, StoredPhoto
from sightmark_server.service.adding import was_deleted
from sightmark_server.service.landmarks import Landmarks
from sightmark_server.service.photos import Photos
from sightmark_server.store.catalogue.database import WAIT_SECONDS, take_numbers
from sightmark_server.store.catalogue.names import clean_name, free_id, search_text
from sightmark_server.store.catalogue.rows import find_city, landmark_or_none, page_of, photo_number
from sightmark_server.store.catalogue.tables import (
    CityRow,
    LandmarkRow,
    feedback,
    landmarks,
    offers,
    position_of,
    queries,
    state,
)
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.log_reading import FAIR_GUESS, moment, names_of
from sightmark_server.store.query_ids import ROW_ID
from sightmark_server.store.stores import Stores

_WITH_LOG = offers.outerjoin(queries, (queries.c.id == offers.c.query) & (queries.c.city == offers.c.city)).outerjoin(
    feedback, (feedback.c.query == offers.c.query) & (feedback.c.city == offers.c.city)
)
_LISTED = select(
    *offers.c["id", "time", "name"],
    feedback.c.landmark_id.label("told"),
    func.coalesce(queries.c.landmark_id, FAIR_GUESS).label("guess"),
    *queries.c["lat", "lon"],
).select_from(_WITH_LOG)


class Offers:
    def __init__(self, stores: Stores, quota: int) -> None:
        """`quota` is how many may wait in one city."""
        self._stores = stores
        self._quota = quota

    def add(self, city: str, query: str, data: bytes, name: str = "", *, memory: int | None = None) -> None:
        """Keep a small copy of the pixels. A query takes one photo, and the same one again changes nothing."""
        catalogue, row = self._stores.catalogue, self._open(self._stores.city(city))
        if not self._stores.log.ids.gave_out(row.key, query):
            raise NotFoundError(f"{row.name} has answered no query {query!r}")
        name = clean_name(name, "landmark") if name.strip() else ""
        jpeg = jpeg_of(refuse_panorama(read_photo(data, memory=memory)))
        require_detail(extract(read_photo(jpeg).levelled))  # so that accepting it cannot fail
        offer = {"city": row.key, "query": query[ROW_ID]}
        with catalogue.write() as sql:
            [number] = take_numbers(sql, state.c.last_serial)  # first, so that servers count the waiting in turn
            if self._open(find_city(sql, city)).key != row.key:
                raise NotFoundError(f"the city {row.id!r} was deleted meanwhile")
            # Never replaced, or the operator could accept another photo than the one on the screen.
            if earlier := sql.scalar(select(offers.c.digest).filter_by(**offer)):
                if earlier != digest_of(jpeg):
                    raise ConflictError("another photo has been offered for this query already")
            elif sql.execute(select(func.count()).where(offers.c.city == row.key)).scalar_one() >= self._quota:
                raise QuotaError(f"{row.name} has all the offered photos that it can hold for now")
            else:
                photo = {"name": name, "digest": digest_of(jpeg), "jpeg": jpeg}
                sql.execute(offers.insert().values(id=number, time=time.time(), **offer, **photo))

    def page(self, city: str, *, limit: int = 100, after: str | None = None) -> Page[OfferedPhoto]:
        """Oldest first."""
        self._stores.log.flush()
        with self._stores.catalogue.read() as sql:
            row = find_city(sql, city)
            later = _LISTED.where(offers.c.city == row.key, offers.c.id > photo_number(after or "")).order_by(
                offers.c.id
            )
            return page_of(
                limit, lambda most: [_record(sql, row, each) for each in sql.execute(later.limit(most)).all()]
            )

    def picture(self, city: str, offer: str) -> bytes:
        with self._stores.catalogue.read() as sql:
            number = _find(sql, find_city(sql, city), offer).id
            digest, jpeg = sql.execute(select(*offers.c["digest", "jpeg"]).where(offers.c.id == number)).one()
        if digest_of(jpeg) != digest:
            raise DamageError(f"the offered photo {offer} is damaged: decline it")
        return bytes(jpeg)

    def accept(self, city: str, offer: str, *, landmark: str | None = None, name: str | None = None) -> StoredPhoto:
        """Into an existing `landmark`, or the one called `name`, which is made if it is new.

        With neither, the visitor's word counts. After an interruption the offer is still there to accept again.
        """
        if landmark is not None and name is not None:
            raise InputError("give a landmark or a name, not both")
        with self._deciding(city, offer) as (row, offered):
            jpeg = self.picture(city, offer)
            if landmark is None and name is None:
                landmark, name = offered.landmark, offered.name
            if landmark is not None:
                landmark = Landmarks(self._stores).called(city, landmark).id
            elif name and name.strip():
                landmark = self._called(row, clean_name(name, "landmark"))
            else:
                raise InputError("the visitor gave no name, so say which landmark the photo shows")
            outcome = Photos(self._stores).add(city, landmark, jpeg, name=f"offered-{offered.id}.jpg", existing=True)
        assert outcome.photo  # only an import leaves out a photo that was removed
        return outcome.photo

    def decline(self, city: str, offer: str) -> None:
        with self._stores.catalogue.spare_room(), self._deciding(city, offer):
            pass

    @contextmanager
    def _deciding(self, city: str, offer: str) -> Iterator[tuple[CityRow, OfferedPhoto]]:
        """One decision at a time. The offer goes when the block has succeeded."""
        catalogue, row = self._stores.catalogue, self._stores.city(city)
        with catalogue.locks.exclusive(f"the offers of {row.folded_id!r}", wait=WAIT_SECONDS):
            with catalogue.read() as sql:
                offered = _record(sql, row, _find(sql, row, offer))
            yield row, offered
            with catalogue.write() as sql:
                sql.execute(offers.delete().where(offers.c.id == int(offered.id)))

    def _called(self, city: CityRow, name: str) -> str:
        with self._stores.catalogue.read() as sql:
            if known := _named(sql, city, name):
                return known
            # Not a deleted landmark's id either, whose photos the next import would then bring back.
            landmark = free_id(
                name, "landmark", lambda it: landmark_or_none(sql, city, it) or was_deleted(sql, city, it)
            )
        return Landmarks(self._stores).add(city.id, landmark, name=name).id

    @staticmethod
    def _open(city: CityRow) -> CityRow:
        if not city.takes_offers:
            raise ConflictError(f"{city.name} takes no photos from visitors")
        return city


def _find(sql: Connection, city: CityRow, offer: str) -> Row[*tuple[Any, ...]]:
    if row := sql.execute(_LISTED.where(offers.c.city == city.key, offers.c.id == photo_number(offer))).first():
        return row
    raise NotFoundError(f"{city.name} has no offered photo {offer!r}: it may have been accepted or declined already")


def _record(sql: Connection, city: CityRow, row: Row[*tuple[Any, ...]]) -> OfferedPhoto:
    landmark = _named(sql, city, row.name) if row.name else row.told
    names = names_of(sql, city.key, (landmark, row.guess))
    landmark, guess = (each if each in names else None for each in (landmark, row.guess))
    position = position_of(row.lat, row.lon)
    return OfferedPhoto(
        str(row.id), moment(row.time), row.name, landmark, guess, position, names.get(landmark), names.get(guess)
    )


def _named(sql: Connection, city: CityRow, name: str) -> str | None:
    """The oldest landmark with this name in any language, whatever the case and accents."""
    wanted = search_text(name)
    rows = LandmarkRow.where(
        sql, landmarks.c.city == city.key, landmarks.c.search_text.contains(wanted, autoescape=True)
    )
    return next((row.id for row in rows if wanted in map(search_text, (row.name, *row.names.values()))), None)
