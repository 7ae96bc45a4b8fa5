"""Reference photos: listing, adding, moving and deleting."""

from dataclasses import replace

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.photos import read_photo
from sightmark_server.maintenance.linking import link_if_copy
from sightmark_server.records import Outcome, Page, Standing, StoredPhoto
from sightmark_server.service.adding import Offer, add_photos, clean_label, extract_for, move_photos, reuse, standing_of
from sightmark_server.store.catalogue import rows
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.tables import CityRow, PhotoRow, photos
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
        limit: int = 100,
        after: str | None = None,
    ) -> Page[StoredPhoto]:
        """Oldest first: those of the city, of one landmark, or of the background."""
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
                which &= photos.c.landmark == rows.find_landmark(sql, row, landmark).key
            return rows.page_of(limit, lambda count: map(rows.photo_record, PhotoRow.where(sql, which, limit=count)))

    def get(self, city: str, photo: str) -> StoredPhoto:
        return rows.photo_record(self._stores.catalogue.ask(rows.find_photo, self._stores.city(city), photo))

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
        return outcome

    def move(self, city: str, photo: str, landmark: str | None) -> StoredPhoto:
        """Put a photo under another of the city's landmarks, or with None in the background."""
        with self._stores.edit(city) as edit:
            old = _leaving(edit, photo)
            with self._stores.catalogue.read() as sql:
                label = None if landmark is None else rows.find_landmark(sql, edit.city, landmark).id
                if label == old.landmark_id:
                    return rows.photo_record(old)
                if standing_of(sql, edit.city, old.digest, label, importing=False).standing is Standing.PRESENT:
                    raise ConflictError(f"{label or 'the background'} has this photo already: delete this copy")
            move_photos(edit, {old: label}, importing=False)
        if label:
            link_if_copy(self._stores, city, old.id)
        return self.get(city, photo)

    def delete(self, city: str, photo: str) -> None:
        with self._stores.edit(city) as edit:
            old = _leaving(edit, photo)
            with edit.commit() as change:
                change.note_removal(old.landmark_id, old.digest, fingerprint=old.fingerprint)
                change.delete_photos(photos.c.id == old.id, destroy=True)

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


def _leaving(edit: Edit, photo: str) -> PhotoRow:
    """With its fingerprint, by which an import will know not to bring it back."""
    fill_fingerprints(edit.stores, photos.c.id == rows.photo_number(photo))
    return edit.stores.catalogue.ask(rows.find_photo, edit.city, photo)
