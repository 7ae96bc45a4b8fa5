"""Remaking a city's word list from its references, the operator's past queries and the server's own log."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict

from sqlalchemy import Connection, func, select

from sightmark.errors import FormatError, NotFoundError, TooLittleDetailError
from sightmark.photos import Photo
from sightmark.signature.coding import decode
from sightmark.signing import describe_query
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.word_gains import Example
from sightmark_server.maintenance.repair import repairing
from sightmark_server.records import BoostReport
from sightmark_server.store.catalogue.rows import find_landmark
from sightmark_server.store.catalogue.tables import CityRow, landmarks
from sightmark_server.store.stores import Maintenance, Stores
from sightmark_server.store.vocabularies import stored_list


class BoostOptions:
    # Uploads call for a new word list each time they have grown a city by this factor. All those boosts together then
    # cost a few times the last one.
    growth = 1.4


def boost_city(maintenance: Maintenance, examples: Iterable[tuple[str, Photo]] = ()) -> BoostReport:
    """`examples` are past queries, each with its landmark. The old list stays if the new one does worse."""
    stores, city = maintenance.stores, maintenance.stores.city(maintenance.city)
    labelled, logged = list(_labelled(stores, city, examples)), list(_logged(stores, city))
    return repairing(maintenance, lambda _: _boost(maintenance, labelled, logged))


def size_class(sql: Connection, city: CityRow, added: int = 0) -> int:
    """How many times the city's labelled photos have grown by the factor that calls for a boost."""
    labelled = sql.scalar(select(func.sum(landmarks.c.photos)).where(landmarks.c.city == city.key))
    return int(math.log(1 + int(labelled or 0) + added, BoostOptions.growth))


def _boost(maintenance: Maintenance, labelled: list[Example], logged: list[Example]) -> BoostReport:
    with maintenance.edit() as edit:
        with edit.stores.catalogue.read() as sql:
            current, size = stored_list(sql, edit.city), size_class(sql, edit.city)
        boosted = boost(edit.stores.snapshots.latest(maintenance.city).index, current, labelled + logged)
        report = BoostReport(
            published=boosted.published,
            list_id=boosted.word_list.id,
            words=boosted.word_list.listed,
            score_before=boosted.score_before,
            score_after=boosted.score_after,
            held_back=boosted.held_back,
            examples=len(labelled),
            logged=len(logged),
        )
        with edit.commit() as change:
            if boosted.published:
                change.set_word_list(boosted.word_list)
            change.set_city(
                boost_due=size_class(change.sql, edit.city) > size,  # by uploads meanwhile
                last_boost={"report": asdict(report), "time": int(time.time())},
            )
    return report


def _labelled(stores: Stores, city: CityRow, examples: Iterable[tuple[str, Photo]]) -> Iterator[Example]:
    for landmark, photo in examples:
        with suppress(TooLittleDetailError):
            key = stores.catalogue.ask(find_landmark, city, landmark).key
            yield Example(key, describe_query(photo, stores.vocabularies.get(city.vocabulary_id)))


def _logged(stores: Stores, city: CityRow) -> Iterator[Example]:
    for data, landmark in stores.log.lessons(city.id):
        with suppress(FormatError, NotFoundError):  # of an older release, or of a landmark that is gone
            signature = decode(data)
            if signature.vocabulary_tag == stores.vocabularies.get(city.vocabulary_id).tag and len(signature.words):
                yield Example(stores.catalogue.ask(find_landmark, city, landmark).key, signature)
