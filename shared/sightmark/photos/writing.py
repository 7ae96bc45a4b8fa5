"""From a `Photo` to a file that may be shown or sent."""

import io

import cv2
from PIL import Image

from sightmark.photos.reading import SIDE, Photo


def jpeg_of(photo: Photo, side: int = SIDE) -> bytes:
    """Made from the pixels alone, so that no metadata can come along."""
    height, width = photo.rgb.shape[:2]
    scale = min(1.0, side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    jpeg = io.BytesIO()
    Image.fromarray(cv2.resize(photo.rgb, size, interpolation=cv2.INTER_AREA)).save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()
