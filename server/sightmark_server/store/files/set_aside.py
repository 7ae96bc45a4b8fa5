"""Where originals go that the catalogue does not list, though no operator deleted them."""

import re

from sightmark_server.store.extraction import digest_of
from sightmark_server.store.files.storage import Storage

SET_ASIDE = "set-aside"
EXTENSIONS = {  # by how the file starts
    rb"\xff\xd8": "jpg",
    rb"\x89PNG": "png",
    rb"RIFF": "webp",
    rb"II|MM": "tif",
    rb"....ftyp.{0,40}avi[fs]": "avif",
    rb"....ftyp": "heic",
}


def set_aside(storage: Storage, key: str) -> None:
    """Copy a stored original to a name that a viewer opens and an import takes."""
    data = storage.read(key)
    extension = next((name for start, name in EXTENSIONS.items() if re.match(start, data, re.DOTALL)), "bin")
    storage.write(f"{SET_ASIDE}/{digest_of(data)}.{extension}", data)
