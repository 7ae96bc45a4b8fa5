"""Finding the stored photos that are copies of one another: by their bytes, or by their fingerprints."""

from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import ColumnElement, select

from sightmark.errors import DamageError
from sightmark.photos import read_photo
from sightmark.search.index.entry import Entry
from sightmark_server.store.batches import batched
from sightmark_server.store.catalogue.tables import PhotoRow, photos
from sightmark_server.store.fingerprints import FingerprintIndex, fingerprint_of
from sightmark_server.store.segments import indexed_photos
from sightmark_server.store.stores import Stores


def twins_of(
    stores: Stores, digest: str, model_id: str | None, *which: ColumnElement[bool]
) -> Iterator[tuple[PhotoRow, Entry]]:
    """Where these bytes are indexed, in any city."""
    twins = stores.catalogue.ask(PhotoRow.where, photos.c.digest == digest, *which)
    for twin in twins:
        with suppress(DamageError):  # or merged away just now; either way the photo can be read again
            yield from ((twin, photo.entry) for photo in indexed_photos(stores.storage, [twin], model_id))


def fill_fingerprints(stores: Stores, which: ColumnElement[bool]) -> None:
    """Give fingerprints to those of the photos that an earlier version stored."""
    for batch in batched(stores.catalogue.values(select(photos.c.id).where(which, photos.c.fingerprint.is_(None)))):
        with stores.catalogue.write() as sql:
            for photo in PhotoRow.where(sql, photos.c.id.in_(batch)):
                with suppress(DamageError):  # until a check has made the thumbnail again, it is known by its bytes
                    fingerprint = fingerprint_of(read_photo(stores.files.thumbnail(photo.digest)))
                    sql.execute(photos.update().filter_by(id=photo.id).values(fingerprint=fingerprint))


class Copies:
    """Among the chosen photos."""

    def __init__(self, stores: Stores, which: ColumnElement[bool]) -> None:
        fill_fingerprints(stores, which)
        with stores.catalogue.read() as sql:
            self._rows = sql.execute(select(*photos.c["id", "digest", "fingerprint"]).where(which).order_by("id")).all()
        self._indexed = [photo for photo, _, fingerprint in self._rows if fingerprint]
        self._index = FingerprintIndex([fingerprint for _, _, fingerprint in self._rows if fingerprint])

    def of(self, digest: str, fingerprint: bytes | None) -> dict[int, bool]:
        """The ids of those that show the same picture, each with whether it shows it turned."""
        alike = self._index.copies_of(fingerprint) if fingerprint else {}
        same = {photo: False for photo, other, _ in self._rows if other == digest}
        return {self._indexed[number]: turned for number, turned in alike.items()} | same
