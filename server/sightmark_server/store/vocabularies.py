"""What clients sign with: vocabularies, and each city's word list.

A city's vocabulary is stored with its index, so a release with a new default strands no city. Its word list is a row in
the catalogue, so a new one is published by the transaction that stores it.
"""

from functools import lru_cache
from typing import TypeVar

from sqlalchemy import Connection, select

from sightmark.errors import DamageError, FormatError, NotFoundError
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.signature.word_list import WordList
from sightmark_server.store.catalogue.database import Catalogue
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.catalogue.tables import CityRow, cities, word_lists
from sightmark_server.store.files.files import KeptFiles
from sightmark_server.store.files.keys import vocabulary_key
from sightmark_server.store.files.storage import Storage

HELD = 16  # a few megabytes each; most servers have one
Stored = TypeVar("Stored", Vocabulary, WordList)
_neutral_list = lru_cache(4)(WordList.neutral)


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
        return _checked(Vocabulary, self._storage.read(key), vocabulary_id, f"the stored file {key}")


def store_vocabulary(files: KeptFiles, vocabulary: Vocabulary) -> bool:
    """Whether it had to be written."""
    data, key = vocabulary.to_bytes(), vocabulary_key(vocabulary.id)
    if lacking := files.storage.read_if_any(key) != data:
        files.write(key, data)
    return lacking


def stored_list(sql: Connection, city: CityRow) -> WordList | None:
    for list_id, data in sql.execute(select(*word_lists.c["id", "data"]).filter_by(city=city.key)).all():
        return _checked(WordList, data, list_id, f"the word list of {city.id}")
    return None


def current_list(sql: Connection, city: CityRow, vocabulary: Vocabulary) -> WordList:
    return stored_list(sql, city) or _neutral_list(vocabulary)


def _checked(kind: type[Stored], data: bytes, expected_id: str, what: str) -> Stored:
    try:
        found = kind.from_bytes(data)
    except FormatError as error:
        raise DamageError(f"{what} cannot be read: {error}") from error
    if found.id != expected_id:
        raise DamageError(f"{what} is damaged")
    return found
