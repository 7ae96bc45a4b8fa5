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
from sightmark_server.maintenance.repair import rebuild_segment
from sightmark_server.maintenance.routine import catch_up
from sightmark_server.progress import counter
from sightmark_server.records import City, Progress
from sightmark_server.service.cities import city_record
from sightmark_server.store.catalogue.tables import photos
from sightmark_server.store.files.keys import vocabulary_key
from sightmark_server.store.files.unused import discard
from sightmark_server.store.segments import segments_of
from sightmark_server.store.stores import Edit, Stores
from sightmark_server.store.vocabularies import store_vocabulary

TRAINING_PHOTOS = 2000


class Schemes:
    def __init__(self, stores: Stores) -> None:
        self._stores = stores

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
        with self._stores.maintenance(city) as maintenance:
            with self._stores.edit(city) as edit:
                _switch(edit, vocabulary, measure, progress)
            catch_up(maintenance)
        return city_record(self._stores.city(city))

    def _sample(self, city: str) -> Iterator[Photo]:
        row = self._stores.city(city)
        digests = sorted(self._stores.catalogue.values(select(photos.c.digest).filter_by(city=row.key).distinct()))
        if not digests:
            raise ConflictError(f"{row.name} has no photos to train a vocabulary on: import some first")
        for digest in digests[:TRAINING_PHOTOS]:  # hashes sort in no meaningful order, so this is a fair sample
            with suppress(DamageError, InputError):
                yield read_photo(self._stores.files.photo(digest))


def _switch(edit: Edit, vocabulary: Vocabulary, measure: Measure, progress: Progress | None) -> None:
    store_vocabulary(edit.files, vocabulary)
    if vocabulary.id == edit.city.vocabulary_id:
        with edit.commit() as change:
            change.set_city(measure=measure)
        return
    old = edit.stores.catalogue.ask(segments_of, edit.city)
    advance = counter(progress, total := sum(row.size - row.deleted for row in old))
    new = {row.key: rebuild_segment(edit, photos.c.segment == row.key, vocabulary, advance) for row in old}
    if total and not any(segment.photo_ids for segment in new.values()):
        raise ConflictError(f"no photo of {edit.city.id} can be indexed with that vocabulary")
    with edit.commit() as change:
        for key, segment in new.items():
            change.replace_segments([key], segment)
        change.set_word_list(None)
        change.set_links(None)
        discard(change.sql, [vocabulary_key(edit.city.vocabulary_id)])
        change.set_city(vocabulary_id=vocabulary.id, scheme=vocabulary.scheme, measure=measure, boost_due=total > 0)
        change.needs_maintenance()


def _require(value: str, choices: tuple[str, ...], what: str) -> None:
    if value not in choices:
        raise InputError(f"there is no {what} {value!r}: choose from {', '.join(choices)}")
