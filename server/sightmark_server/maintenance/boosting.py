"""Remaking a city's word list from its references, the operator's past queries and the server's own log."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

from sqlalchemy import Connection, func, select

from sightmark.errors import FormatError, NotFoundError, TooLittleDetailError
from sightmark.photos import Photo
from sightmark.signature.coding import decode
from sightmark.signing import describe_query
from sightmark_server.learning.boosting import boost
from sightmark_server.learning.word_gains import Example
from sightmark_server.maintenance.repair import repairing
from sightmark_server.maintenance.routine import tend
from sightmark_server.records import BoostReport
from sightmark_server.store.catalogue.database import WAIT_SECONDS
from sightmark_server.store.catalogue.rows import CityRow, find_landmark
from sightmark_server.store.catalogue.tables import landmarks
from sightmark_server.store.query_log import QueryLog
from sightmark_server.store.snapshots import Snapshot
from sightmark_server.store.stores import Stores
from sightmark_server.store.word_lists import replace_list, stored_list

SURE = 0.9  # an answer without feedback is taken as true from this confidence up
# Uploads call for a new word list each time they have grown a city by this factor. All those boosts together then cost
# a few times the last one.
BOOST_GROWTH = 1.4
MAX_LOGGED = 2000


class Boosting:
    def __init__(self, stores: Stores, log: QueryLog) -> None:
        self._stores = stores
        self._log = log

    def run(self, city: str, examples: Iterable[tuple[str, Photo]] = ()) -> BoostReport:
        """`examples` are past queries, each with its landmark. The old list stays if the new one does worse."""
        with self._stores.tending(city, wait=WAIT_SECONDS):
            tend(self._stores, city)
            return self._boost(city, examples)

    def catch_up(self, city: str) -> BoostReport | None:
        """Tend the city, and boost it if that has become due. The caller holds its `tending` lock."""
        tend(self._stores, city)
        return self._boost(city) if self._stores.city(city).boost_due else None

    def _boost(self, city: str, examples: Iterable[tuple[str, Photo]] = ()) -> BoostReport:
        stores = self._stores
        snapshot = repairing(stores, city, lambda: stores.snapshots.latest(city))
        labelled, logged = list(self._labelled(snapshot, examples)), list(self._logged(snapshot))

        def work() -> BoostReport:
            with stores.drafting(city) as draft:
                with stores.catalogue.read() as sql:
                    current, size = stored_list(sql, draft.city), _size_class(sql, draft.city)
                boosted = boost(stores.snapshots.latest(city).index, current, labelled + logged)
                with stores.conclude(draft) as change:
                    if boosted.published:
                        replace_list(change.sql, draft.city, boosted.word_list)
                    change.set_city(boost_due=_size_class(change.sql, draft.city) > size)  # by uploads meanwhile
            return BoostReport(
                published=boosted.published,
                list_id=boosted.word_list.id,
                words=boosted.word_list.listed,
                score_before=boosted.score_before,
                score_after=boosted.score_after,
                held_back=boosted.held_back,
                examples=len(labelled),
                logged=len(logged),
            )

        return repairing(stores, city, work)

    def _labelled(self, snapshot: Snapshot, examples: Iterable[tuple[str, Photo]]) -> Iterator[Example]:
        for landmark, photo in examples:
            key = self._key(snapshot, landmark)
            with suppress(TooLittleDetailError):
                yield Example(key, describe_query(photo, snapshot.vocabulary))

    def _logged(self, snapshot: Snapshot) -> Iterator[Example]:
        for data, landmark in self._log.lessons(snapshot.city, sure=SURE, limit=MAX_LOGGED):
            with suppress(FormatError, NotFoundError):  # of an older release, or of a landmark that is gone
                signature = decode(data)
                if signature.vocabulary_tag == snapshot.vocabulary.tag and len(signature.words):
                    yield Example(self._key(snapshot, landmark), signature)

    def _key(self, snapshot: Snapshot, landmark: str) -> int:
        with self._stores.catalogue.read() as sql:
            return int(find_landmark(sql, snapshot.city, landmark).key)


def _size_class(sql: Connection, city: CityRow) -> int:
    """How many times the city's labelled photos have grown by BOOST_GROWTH."""
    labelled = sql.scalar(select(func.sum(landmarks.c.photos)).where(landmarks.c.city == city.key))
    return int(math.log(1 + int(labelled or 0), BOOST_GROWTH))
