"""Reading photos: from a file of any usual format, or from pixels in memory, to an upright `Photo`."""

from sightmark.photos.panoramas import refuse_panorama
from sightmark.photos.reading import SIDE, Photo, open_photo, read_file, read_photo
from sightmark.photos.sources import PhotoSource, as_photo

__all__ = ["SIDE", "Photo", "PhotoSource", "as_photo", "open_photo", "read_file", "read_photo", "refuse_panorama"]
