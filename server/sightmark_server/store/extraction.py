"""From a photo's bytes to what the server keeps of it. Uploads and import workers both come through here."""

import hashlib
import io
from dataclasses import dataclass

import cv2
from PIL import Image

from sightmark.features.model import Model
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.photos import Photo, read_photo, refuse_panorama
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


def jpeg_of(photo: Photo, side: int) -> bytes:
    """Made from the pixels alone, so that no metadata can come along."""
    height, width = photo.rgb.shape[:2]
    scale = min(1.0, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    jpeg = io.BytesIO()
    Image.fromarray(cv2.resize(photo.rgb, size, interpolation=cv2.INTER_AREA)).save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()
