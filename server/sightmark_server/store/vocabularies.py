"""Vocabularies by id. Each city's is stored with its index, so a release with a new default strands no city."""

from functools import lru_cache

from sqlalchemy import select

from sightmark.errors import DamageError, FormatError, NotFoundError
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark_server.store.catalogue.database import Catalogue
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.tables import cities
from sightmark_server.store.files.files import KeptFiles
from sightmark_server.store.files.keys import vocabulary_key
from sightmark_server.store.files.storage import Storage

HELD = 16  # a few megabytes each; most servers have one


class Vocabularies:
    def __init__(self, catalogue: Catalogue, storage: Storage) -> None:
        self._catalogue = catalogue
        self._storage = storage
        self.get = lru_cache(HELD)(self._load)

    def read(self, vocabulary_id: str) -> bytes:
        """The bytes for a client."""
        users = select(cities.c.key).where(cities.c.vocabulary_id == storable(vocabulary_id)).limit(1)
        if vocabulary_id != default_vocabulary().id and not self._catalogue.values(users):
            raise NotFoundError(f"there is no vocabulary {vocabulary_id!r}")
        return self.get(vocabulary_id).to_bytes()

    def _load(self, vocabulary_id: str) -> Vocabulary:
        if vocabulary_id == default_vocabulary().id:
            return default_vocabulary()
        key = vocabulary_key(vocabulary_id)
        try:
            vocabulary = Vocabulary.from_bytes(self._storage.read(key))
        except FormatError as error:
            raise DamageError(f"the stored file {key} cannot be read: {error}") from error
        if vocabulary.id != vocabulary_id:
            raise DamageError(f"the stored file {key} is damaged")
        return vocabulary


def store_vocabulary(files: KeptFiles, vocabulary: Vocabulary) -> bool:
    """Whether it had to be written."""
    data, key = vocabulary.to_bytes(), vocabulary_key(vocabulary.id)
    if lacking := files.storage.read_if_any(key) != data:
        files.write(key, data)
    return lacking
