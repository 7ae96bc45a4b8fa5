"""A city's word list is a row in the catalogue, so a new one is published by the transaction that stores it."""

from functools import lru_cache

from sqlalchemy import Connection, select

from sightmark.errors import DamageError, FormatError
from sightmark.features.vocabulary import Vocabulary
from sightmark.signature.word_list import WordList
from sightmark_server.store.catalogue.tables import CityRow, word_lists

neutral_list = lru_cache(4)(WordList.neutral)


def stored_list(sql: Connection, city: CityRow) -> WordList | None:
    if (row := sql.execute(select(word_lists).where(word_lists.c.city == city.key)).first()) is None:
        return None
    try:
        word_list = WordList.from_bytes(row.data)
    except FormatError as error:
        raise DamageError(f"the word list of {city.id} cannot be read: {error}") from error
    if word_list.id != row.id:
        raise DamageError(f"the word list of {city.id} is damaged")
    return word_list


def current_list(sql: Connection, city: CityRow, vocabulary: Vocabulary) -> WordList:
    return stored_list(sql, city) or neutral_list(vocabulary)
