"""The names of the stored files."""

import uuid

FOLDERS = ("photos", "thumbnails", "index", "vocabularies", "models", "deleted")  # of what the catalogue accounts for
FILES_FOLDER = "files"  # holds them all, in a data folder or a backup
SET_ASIDE = "set-aside"  # originals that the catalogue does not list, though no operator deleted them
OWNER_KEY = "catalogue-id"


def photo_key(digest: str) -> str:
    return f"photos/{digest[:2]}/{digest}"


def thumbnail_key(digest: str) -> str:
    return f"thumbnails/{digest[:2]}/{digest}"


def vocabulary_key(vocabulary_id: str) -> str:
    return f"vocabularies/{vocabulary_id}"


def model_key(model_id: str) -> str:
    return f"models/{model_id}"


def new_index_key(suffix: str) -> str:
    return f"index/{uuid.uuid4().hex}.{suffix}"


def tombstone_key(original: str) -> str:
    return f"deleted/{name_in(original)}"


def name_in(key: str) -> str:
    """It alone identifies a file: a hash of its content, or a random number."""
    return key.rpartition("/")[2]


def is_original(key: str) -> bool:
    return key.startswith("photos/") and not key.endswith(".part")
