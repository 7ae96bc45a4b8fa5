"""Reference photos: listing, adding, moving and deleting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.photos import read_photo
from sightmark.search.index.entry import BACKGROUND
from sightmark_server.records import Outcome, Page, Standing, StoredPhoto
from sightmark_server.service.adding import (
    Offer,
    add_photos,
    clean_label,
    extract_for,
    landmark_keys,
    reuse,
    standing_of,
)
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.rows import (
    PHOTOS,
    find_city,
    find_landmark,
    find_photo,
    landmark_or_none,
    page_of,
    photo_number,
    photo_record,
)
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.change import Change
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.fingerprints import FingerprintIndex, fill_fingerprints, fingerprint_of
from sightmark_server.store.segments import current_rows
from sightmark_server.store.stores import Draft, Stores


class Photos:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def page(
        self,
        city: str,
        *,
        landmark: str | None = None,
        background: bool = False,
        limit: int = 100,
        after: str | None = None,
    ) -> Page[StoredPhoto]:
        """Oldest first: those of the city, of one landmark, or of the background."""
        query = PHOTOS.order_by(photos.c.id)
        if after is not None:
            if not photo_number(after):
                raise InputError(f"{after!r} is not the cursor of a page of photos")
            query = query.where(photos.c.id > photo_number(after))
        if background:
            query = query.where(photos.c.landmark.is_(None))
        with self._stores.catalogue.read() as sql:
            row = find_city(sql, city)
            if landmark is None:
                query = query.where(photos.c.city == row.key)
            else:
                query = query.where(photos.c.landmark == find_landmark(sql, row, landmark).key)
            return page_of(sql, query, limit, photo_record)

    def get(self, city: str, photo: str) -> StoredPhoto:
        with self._stores.catalogue.read() as sql:
            return photo_record(find_photo(sql, find_city(sql, city), photo))

    def add(
        self, city: str, landmark: str | None, data: bytes, *, name: str = "", position: Position | None = None
    ) -> Outcome:
        """Add a photo to a landmark, which is made if it is new, or with None to the background.

        `position` overrules the photo's own. A photo that the landmark has already only takes the new position.
        """
        stores = self._stores
        row, landmark = stores.city(city), clean_label(landmark)
        extracted = reuse(stores, row, digest_of(data)) or extract_for(stores, row, data)
        offer = Offer(landmark, name, data, replace(extracted, position=position or extracted.position))
        if earlier := self._earlier_version(city, offer):
            outcome, position = Outcome(Standing.PRESENT, earlier), offer.extracted.position
        else:
            [outcome] = add_photos(stores, city, [offer], importing=False)
            if outcome.standing is Standing.PRESENT:
                stores.files.mend_photo(data)
        if outcome.standing is Standing.PRESENT and outcome.photo and position:
            with stores.change(city) as change:
                change.place_photo(int(outcome.photo.id), position)
        return outcome

    def move(self, city: str, photo: str, landmark: str | None) -> StoredPhoto:
        """Put a photo under another of the city's landmarks, or with None in the background."""
        stores = self._stores
        with stores.editing(city) as draft:
            with stores.catalogue.read() as sql:
                old = find_photo(sql, draft.city, photo)
                label = None if landmark is None else find_landmark(sql, draft.city, landmark).id
                if label == old.landmark_id:
                    return photo_record(old)
                if standing_of(sql, draft.city, old.digest, label, importing=False).standing is Standing.PRESENT:
                    raise ConflictError(f"{label or 'the background'} has this photo already: delete this copy")
            with moving(stores, draft, [(old, label)]) as change:
                self._note_removal(change, old)
        return self.get(city, photo)

    def delete(self, city: str, photo: str) -> None:
        with self._stores.change(city) as change:
            row = find_photo(change.sql, change.city, photo)
            self._note_removal(change, row)
            change.delete_photos(photos.c.id == row.id)

    def _note_removal(self, change: Change, photo: Any) -> None:
        this = photos.c.id == photo.id
        fill_fingerprints(change.sql, self._stores.files, this)
        fingerprint = change.sql.scalar(select(photos.c.fingerprint).where(this))
        change.note_removal(photo.landmark_id, photo.digest, fingerprint=fingerprint)

    def _earlier_version(self, city: str, offer: Offer) -> StoredPhoto | None:
        """The landmark's photo that came from a file of this name, and shows the same picture in other bytes."""
        if not offer.name or offer.landmark is None:
            return None
        name = storable(offer.name)
        with self._stores.catalogue.write() as sql:
            if (landmark := landmark_or_none(sql, find_city(sql, city), offer.landmark)) is None:
                return None
            named = (photos.c.name == name) | photos.c.name.endswith(f"/{name}", autoescape=True)
            fill_fingerprints(sql, self._stores.files, which := (photos.c.landmark == landmark.key) & named)
            rows = sql.execute(PHOTOS.where(which, photos.c.fingerprint.is_not(None))).all()
        if any(row.digest == offer.extracted.digest for row in rows):
            return None
        index = FingerprintIndex([row.fingerprint for row in rows])
        copies = index.copies_of(fingerprint_of(read_photo(offer.extracted.thumbnail)))
        return next((photo_record(rows[number]) for number, turned in copies.items() if not turned), None)


@contextmanager
def moving(stores: Stores, draft: Draft, moves: Sequence[tuple[Any, str | None]]) -> Iterator[Change]:
    """The transaction that puts each photo under its label. Landmarks are made if they are new."""
    keys, new_landmarks = landmark_keys(stores, draft.city, (label for _, label in moves))
    targets = {photo.id: keys.get(label or "") for photo, label in moves}
    with stores.catalogue.read() as sql:
        rows = current_rows(sql, stores.storage, draft.city, targets.keys())
    moved = [row._replace(landmark_id=targets[row.photo_id] or BACKGROUND) for row in rows]
    segment = stores.write_segment(draft, moved) if moved else None
    with stores.commit(draft) as change:
        change.add_landmarks(new_landmarks)
        for photo, _ in moves:
            change.move_photo(photo, targets[photo.id])
        if segment:
            change.refile(segment)
        yield change
