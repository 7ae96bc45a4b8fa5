"""Reference photos: listing, adding, moving and deleting."""

from sightmark.errors import ConflictError, InputError
from sightmark_server.catalogue.tables import photos
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.service.adding import Offer, add_photos, clean_label, extract_for, reuse, standing_of
from sightmark_server.service.extraction import digest_of
from sightmark_server.service.records import Outcome, Page, Standing, StoredPhoto
from sightmark_server.service.rows import (
    PHOTOS,
    find_city,
    find_landmark,
    find_photo,
    page_of,
    photo_number,
    photo_record,
)
from sightmark_server.service.segments import current_rows
from sightmark_server.service.stores import Stores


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

    def add(self, city: str, landmark: str | None, data: bytes, *, name: str = "") -> Outcome:
        """Add a photo to a landmark, which is made if it is new, or with None to the background."""
        row, landmark = self._stores.city(city), clean_label(landmark)
        extracted = reuse(self._stores, row, digest_of(data)) or extract_for(self._stores, row, data)
        [outcome] = add_photos(self._stores, city, [Offer(landmark, name, data, extracted)], importing=False)
        if outcome.standing is Standing.PRESENT:
            self._stores.files.mend_photo(data)
        return outcome

    def move(self, city: str, photo: str, landmark: str | None) -> StoredPhoto:
        """Put a photo under another of the city's landmarks, or with None in the background."""
        stores = self._stores
        with stores.editing(city) as draft:
            with stores.catalogue.read() as sql:
                old = find_photo(sql, draft.city, photo)
                target = None if landmark is None else find_landmark(sql, draft.city, landmark)
                key, label = (target.key, target.id) if target else (None, None)
                if key == old.landmark:
                    return photo_record(old)
                if standing_of(sql, draft.city, old.digest, label, importing=False).standing is Standing.PRESENT:
                    raise ConflictError(f"{label or 'the background'} has this photo already: delete this copy")
                rows = current_rows(sql, stores.storage, draft.city, [old.id])
            moved = [row._replace(landmark_id=key or BACKGROUND) for row in rows]
            segment = stores.write_segment(draft, moved) if moved else None
            with stores.commit(draft) as change:
                change.move_photo(old, key)
                change.note_removal(old.landmark_id, old.digest)
                if segment:
                    change.refile(segment)
        return self.get(city, photo)

    def delete(self, city: str, photo: str) -> None:
        with self._stores.change(city) as change:
            row = find_photo(change.sql, change.city, photo)
            change.delete_photos(photos.c.id == row.id)
            change.note_removal(row.landmark_id, row.digest)
