"""Pictures of reference photos, and who may see them: a visitor, only small ones of labelled photos."""

from sightmark.errors import DamageError, NotFoundError
from sightmark.photos import read_photo
from sightmark_server.records import StoredPhoto
from sightmark_server.store.catalogue.rows import find_city, find_photo, photo_record
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.copies import Copies, fill_fingerprints
from sightmark_server.store.extraction import THUMBNAIL_SIDE, jpeg_of
from sightmark_server.store.stores import Stores

PREVIEW_SIDE = 640


class Pictures:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def thumbnail(self, city: str, photo: str, *, public: bool = True) -> bytes:
        """`public` is for a visitor, to whom a background or hidden photo does not exist."""
        digest = self._digest(city, photo, public=public)
        try:
            return self._stores.files.thumbnail(digest)
        except DamageError:
            return self._picture(digest, THUMBNAIL_SIDE)

    def preview(self, city: str, photo: str) -> bytes:
        """For the operator. Larger than the thumbnail, and costly: it is made from the original."""
        return self._picture(self._digest(city, photo, public=False), PREVIEW_SIDE)

    def hide(self, city: str, photo: str, *, hidden: bool = True) -> StoredPhoto:
        """A hidden photo, and any copy of it in the city, is still searched but never shown to a visitor."""
        fill_fingerprints(self._stores, ours := photos.c.city == self._stores.city(city).key)
        with self._stores.edit(city) as edit, edit.commit() as change:
            row = find_photo(change.sql, change.city, photo)
            copies = Copies(change.sql, ours).of(row.digest, row.fingerprint)
            change.sql.execute(photos.update().where(photos.c.id.in_(copies)).values(hidden=hidden))
            return photo_record(find_photo(change.sql, change.city, photo))

    def _picture(self, digest: str, side: int) -> bytes:
        return jpeg_of(read_photo(self._stores.files.photo(digest), side=side), side)

    def _digest(self, city: str, photo: str, *, public: bool) -> str:
        with self._stores.catalogue.read() as sql:
            row = find_photo(sql, find_city(sql, city), photo)
        if public and (row.landmark is None or row.hidden):
            raise NotFoundError(f"there is no picture of photo {photo} to show")
        return row.digest
