"""Giving a city another vocabulary, and with it another scheme. It answers with the old one until the new is whole."""

from collections.abc import Iterator
from contextlib import suppress
from typing import get_args

from sqlalchemy import select

from sightmark.errors import ConflictError, DamageError, InputError
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.photos import Photo, read_photo
from sightmark.scheme_names import Measure, SchemeName
from sightmark_server.learning.training import train_vocabulary
from sightmark_server.maintenance.boosting import Boosting
from sightmark_server.maintenance.rebuilding import rebuild_segment
from sightmark_server.progress import counter
from sightmark_server.records import City, Progress
from sightmark_server.service.cities import Cities
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.files.files import discard, vocabulary_key
from sightmark_server.store.segments import segments_of
from sightmark_server.store.stores import Stores
from sightmark_server.store.word_lists import replace_list

TRAINING_PHOTOS = 2000


class Schemes:
    def __init__(self, stores: Stores, boosting: Boosting) -> None:
        self._stores = stores
        self._boosting = boosting
        self._cities = Cities(stores)

    def choose(
        self,
        city: str,
        scheme: SchemeName,
        *,
        measure: Measure = "chi-square",
        words: int | None = None,
        progress: Progress | None = None,
    ) -> City:
        """`keypoints` means the default vocabulary, unless `words` is given. Any other is trained on the city."""
        _require(scheme, get_args(SchemeName), "scheme")
        _require(measure, get_args(Measure), "measure")
        if scheme == "keypoints" and words is None:
            vocabulary = default_vocabulary()
        else:
            vocabulary = train_vocabulary(self._sample(city), scheme=scheme, words=words)
        return self.use_vocabulary(city, vocabulary, measure=measure, progress=progress)

    def use_vocabulary(
        self, city: str, vocabulary: Vocabulary, *, measure: Measure = "chi-square", progress: Progress | None = None
    ) -> City:
        _require(measure, get_args(Measure), "measure")
        with self._stores.tending(city):
            self._switch(city, vocabulary, measure, progress)
            self._boosting.catch_up(city)
        return self._cities.get(city)

    def _switch(self, city: str, vocabulary: Vocabulary, measure: Measure, progress: Progress | None) -> None:
        stores = self._stores
        with stores.editing(city) as draft:
            draft.written.append(vocabulary_key(vocabulary.id))
            stores.vocabularies.store(vocabulary)
            if vocabulary.id == draft.city.vocabulary_id:
                with stores.commit(draft) as change:
                    change.set_city(measure=measure)
                return
            with stores.catalogue.read() as sql:
                old = segments_of(sql, draft.city)
            advance = counter(progress, total := sum(row.size - row.deleted for row in old))
            new = [
                rebuild_segment(stores, draft, photos.c.segment == row.key, vocabulary, advance=advance) for row in old
            ]
            if total and not any(segment.photo_ids for segment in new):
                raise ConflictError(f"no photo of {draft.city.id} can be indexed with that vocabulary")
            with stores.commit(draft) as change:
                for row, segment in zip(old, new, strict=True):
                    change.replace_segments([row.key], segment)
                replace_list(change.sql, draft.city, None)
                discard(change.sql, [draft.city.links_file, vocabulary_key(draft.city.vocabulary_id)])
                change.set_city(vocabulary_id=vocabulary.id, scheme=vocabulary.scheme, measure=measure)
                change.set_city(links_file=None, boost_due=total > 0)
                change.needs_upkeep()

    def _sample(self, city: str) -> Iterator[Photo]:
        row = self._stores.city(city)
        with self._stores.catalogue.read() as sql:
            digests = sorted(set(filter(None, sql.scalars(select(photos.c.digest).where(photos.c.city == row.key)))))
        if not digests:
            raise ConflictError(f"{row.id} has no photos to train a vocabulary on: import some first")
        for digest in digests[:TRAINING_PHOTOS]:  # hashes sort in no meaningful order, so this is a fair sample
            with suppress(DamageError, InputError):
                yield read_photo(self._stores.files.photo(digest))


def _require(value: str, choices: tuple[str, ...], what: str) -> None:
    if value not in choices:
        raise InputError(f"there is no {what} {value!r}: choose from {', '.join(choices)}")
