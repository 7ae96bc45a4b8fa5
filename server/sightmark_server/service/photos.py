"""Reference photos: listing, adding, moving and deleting."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from sqlalchemy import ColumnElement, Connection, func, literal, select

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.photos import read_photo
from sightmark_server.maintenance.linking import link_if_copy
from sightmark_server.records import Outcome, Page, Standing, StoredPhoto
from sightmark_server.service.adding import Offer, add_photos, clean_label, extract_for, move_photos, reuse, standing_of
from sightmark_server.store.catalogue import rows
from sightmark_server.store.catalogue.names import search_text, storable
from sightmark_server.store.catalogue.tables import CityRow, LandmarkRow, PhotoRow, photos
from sightmark_server.store.copies import Copies, fill_fingerprints
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.fingerprints import fingerprint_of
from sightmark_server.store.stores import Edit, Stores


class Photos:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def page(
        self,
        city: str,
        *,
        landmark: str | None = None,
        background: bool = False,
        q: str = "",
        limit: int = 100,
        after: str | None = None,
    ) -> Page[StoredPhoto]:
        """Oldest first: those of the city, of one landmark, or of the background.

        `q` keeps the one with that id, and those with it in their file's name or, in the whole city, their landmark's.
        """
        if after is not None and not rows.photo_number(after):
            raise InputError(f"{after!r} is not the cursor of a page of photos")
        which = photos.c.id > rows.photo_number(after or "")
        if background:
            which &= photos.c.landmark.is_(None)
        with self._stores.catalogue.read() as sql:
            row = rows.find_city(sql, city)
            if landmark is None:
                which &= photos.c.city == row.key
            else:
                which &= photos.c.landmark == rows.landmark_called(sql, row, landmark).key
            if q:
                which = photos.c.id.in_(_matching(sql, which, q, limit + 1, by_landmark=landmark is None))
            return rows.page_of(limit, lambda count: map(rows.photo_record, PhotoRow.where(sql, which, limit=count)))

    def get(self, city: str, photo: str) -> StoredPhoto:
        return self.get_all(city, [photo])[0]

    def get_all(self, city: str, ids: Sequence[str]) -> list[StoredPhoto]:
        """Each once."""
        return list(map(rows.photo_record, self._stores.catalogue.ask(rows.find_photos, self._stores.city(city), ids)))

    def add(
        self,
        city: str,
        landmark: str | None,
        data: bytes,
        *,
        name: str = "",
        position: Position | None = None,
        existing: bool = False,
    ) -> Outcome:
        """Add a photo to the landmark with this id or name, which is made if it is new, or with None to the background.

        With `existing`, only the id of a landmark that is there will do. One that is deleted meanwhile stays deleted.
        `position` overrules the photo's own. A photo that the landmark has already only takes the new position.
        The outcome's `also_under` holds names.
        """
        stores = self._stores
        row, landmark = stores.city(city), clean_label(landmark)
        if landmark and (known := stores.catalogue.ask(rows.find_landmark if existing else _meant, row, landmark)):
            landmark, existing = known.id, True
        extracted = reuse(stores, row, digest_of(data)) or extract_for(stores, row, data)
        extracted = replace(extracted, position=position or extracted.position)
        offer = Offer(landmark, name, data, extracted, existing=existing)
        if earlier := self._earlier_version(row, offer):
            outcome, position = Outcome(Standing.PRESENT, earlier), offer.extracted.position
        else:
            [outcome] = add_photos(stores, city, [offer], importing=False)
            if outcome.standing is Standing.PRESENT:
                stores.files.mend_photo(data)
            elif outcome.photo and landmark:
                link_if_copy(stores, city, int(outcome.photo.id))
        if outcome.standing is Standing.PRESENT and outcome.photo and position:
            with stores.edit(city) as edit, edit.commit() as change:
                change.place_photo(int(outcome.photo.id), position)
        return stores.catalogue.ask(_with_names, row, outcome)

    def move(self, city: str, photo: str, landmark: str | None) -> StoredPhoto:
        self.move_all(city, [photo], landmark)
        return self.get(city, photo)

    def move_all(self, city: str, ids: Sequence[str], landmark: str | None) -> None:
        """Put all or none of the photos under the landmark with this id or name, or with None in the background."""
        with self._stores.edit(city) as edit:
            leaving = _leaving(edit, ids)
            with self._stores.catalogue.read() as sql:
                target = None if landmark is None else rows.landmark_called(sql, edit.city, landmark)
                label = target.id if target else None
                moving = [old for old in leaving if old.landmark_id != label]
                _refuse_copies(sql, edit.city, moving, target)
            if moving:
                move_photos(edit, dict.fromkeys(moving, label), importing=False)
        if label and len(moving) == 1:  # it costs a search for each, so many are left to the next round of linking
            link_if_copy(self._stores, city, moving[0].id)

    def delete(self, city: str, *ids: str) -> None:
        """All or none."""
        with self._stores.edit(city) as edit:
            leaving = _leaving(edit, ids)
            with edit.commit() as change:
                for old in leaving:
                    change.note_removal(old.landmark_id, old.digest, fingerprint=old.fingerprint)
                change.delete_photos(photos.c.id.in_([old.id for old in leaving]), destroy=True)

    def _earlier_version(self, city: CityRow, offer: Offer) -> StoredPhoto | None:
        """The landmark's photo that came from a file of this name, and shows the same picture in other bytes."""
        catalogue, name = self._stores.catalogue, storable(offer.name)
        if not (name and offer.landmark and (landmark := catalogue.ask(rows.landmark_or_none, city, offer.landmark))):
            return None
        named = (photos.c.name == name) | photos.c.name.endswith(f"/{name}", autoescape=True)
        known = Copies(self._stores, (photos.c.landmark == landmark.key) & named)
        if known.of(offer.extracted.digest, None):
            return None
        copies = known.of(offer.extracted.digest, fingerprint_of(read_photo(offer.extracted.thumbnail)))
        return next((self.get(city.id, str(photo)) for photo, turned in copies.items() if not turned), None)


def _matching(sql: Connection, which: ColumnElement[bool], q: str, count: int, *, by_landmark: bool) -> list[int]:
    """The first so many. SQL cannot compare them, as it ignores no accents, and case only in ASCII."""
    wanted = search_text(q)
    names = func.coalesce(PhotoRow.landmark_name, "") if by_landmark else literal("")
    with sql.execute(select(photos.c.id, photos.c.name, names).where(which).order_by(photos.c.id)) as listed:
        return list(islice((id for id, *texts in listed if wanted == str(id) or wanted in search_text(*texts)), count))


def _meant(sql: Connection, city: CityRow, text: str) -> LandmarkRow | None:
    """None if it is a new landmark. A name that several have is refused, or they would get one more."""
    known = rows.landmark_or_none(sql, city, text)
    return known or (rows.landmark_called(sql, city, text) if rows.landmarks_named(sql, city, text) else None)


def _with_names(sql: Connection, city: CityRow, outcome: Outcome) -> Outcome:
    def name_of(landmark: str | None) -> str | None:
        return row.name if landmark and (row := rows.landmark_or_none(sql, city, landmark)) else landmark

    photo = outcome.photo and replace(outcome.photo, landmark_name=name_of(outcome.photo.landmark))
    return Outcome(outcome.standing, photo, tuple(map(name_of, outcome.also_under)))


def _leaving(edit: Edit, ids: Sequence[str]) -> list[PhotoRow]:
    """With their fingerprints, by which an import will know not to bring them back."""
    fill_fingerprints(edit.stores, photos.c.id.in_(map(rows.photo_number, ids)))
    return edit.stores.catalogue.ask(rows.find_photos, edit.city, ids)


def _refuse_copies(sql: Connection, city: CityRow, moving: list[PhotoRow], target: LandmarkRow | None) -> None:
    label, name = (target.id, target.name) if target else (None, "the background")
    digests = set()
    for old in moving:
        copy = old.name or f"photo {old.id}"
        if standing_of(sql, city, old.digest, label, importing=False).standing is Standing.PRESENT:
            raise ConflictError(f"{name} has this photo already: delete the copy {copy}")
        if old.digest in digests:
            raise ConflictError(f"{name} would have this photo twice: delete the copy {copy}")
        digests.add(old.digest)
