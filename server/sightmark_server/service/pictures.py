"""Pictures of reference photos, and who may see them: a visitor, only small ones of labelled photos."""

from sightmark.errors import DamageError, NotFoundError
from sightmark.photos import read_photo
from sightmark.photos.writing import jpeg_of
from sightmark_server.store.catalogue.rows import find_photo, find_photos
from sightmark_server.store.catalogue.tables import PhotoRow, photos
from sightmark_server.store.copies import Copies, fill_fingerprints
from sightmark_server.store.extraction import THUMBNAIL_SIDE
from sightmark_server.store.stores import Stores

PREVIEW_SIDE = 640


class Pictures:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

    def thumbnail(self, city: str, photo: str, *, public: bool = True) -> bytes:
        """`public` is for a visitor, to whom a background or hidden photo does not exist."""
        return self.thumbnail_of(self._digest(city, photo, public=public))

    def public_digests(self, ids: list[int]) -> dict[int, str]:
        """Of those of these photos that a visitor may see."""
        with self._stores.catalogue.read() as sql:
            return {row.id: row.digest for row in PhotoRow.where(sql, photos.c.id.in_(ids)) if _is_public(row)}

    def thumbnail_of(self, digest: str) -> bytes:
        try:
            return self._stores.files.thumbnail(digest)
        except DamageError:
            return self._picture(digest, THUMBNAIL_SIDE)

    def preview(self, city: str, photo: str) -> bytes:
        """For the operator. Larger than the thumbnail, and costly: it is made from the original."""
        return self._picture(self._digest(city, photo, public=False), PREVIEW_SIDE)

    def hide(self, city: str, *ids: str, hidden: bool = True) -> None:
        """A hidden photo, and any copy of it in the city, is still searched but never shown to a visitor."""
        ours = photos.c.city == self._stores.city(city).key
        fill_fingerprints(self._stores, ours)  # slow the first time, so before the lock
        with self._stores.edit(city) as edit:
            rows, copies = self._stores.catalogue.ask(find_photos, edit.city, ids), Copies(self._stores, ours)
            alike = {photo for row in rows for photo in copies.of(row.digest, row.fingerprint)}
            with edit.commit() as change:
                change.hide_photos(photos.c.id.in_(alike), hidden=hidden)

    def _picture(self, digest: str, side: int) -> bytes:
        return jpeg_of(read_photo(self._stores.files.photo(digest), side=side), side)

    def _digest(self, city: str, photo: str, *, public: bool) -> str:
        row = self._stores.catalogue.ask(find_photo, self._stores.city(city), photo)
        if public and not _is_public(row):
            raise NotFoundError(f"there is no picture of photo {photo} to show")
        return row.digest


def _is_public(row: PhotoRow) -> bool:
    return row.landmark is not None and not row.hidden
