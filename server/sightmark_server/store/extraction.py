"""From a photo's bytes to what the server keeps of it. Uploads and import workers both come through here."""

import hashlib
from dataclasses import dataclass

from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.photos import read_photo, refuse_panorama
from sightmark.photos.writing import jpeg_of
from sightmark.search.index.entry import Entry, describe_reference

THUMBNAIL_SIDE = 320


@dataclass(frozen=True)
class Extracted:
    digest: str
    position: Position | None
    entry: Entry
    thumbnail: bytes
    vocabulary_id: str
    model_id: str | None  # of the entry's code


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def extract_reference(data: bytes, vocabulary: Vocabulary, model: Model | None) -> Extracted:
    photo = refuse_panorama(read_photo(data))
    entry, model_id = describe_reference(photo, vocabulary, model), model.id if model else None
    return Extracted(digest_of(data), photo.position, entry, jpeg_of(photo, THUMBNAIL_SIDE), vocabulary.id, model_id)
