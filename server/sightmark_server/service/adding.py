"""Adding photos to a city: the one path for an upload and for a batch of an import."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, bindparam, func, select, true

from sightmark.errors import DamageError
from sightmark.photos import read_photo
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark_server.maintenance.boosting import BOOST_GROWTH
from sightmark_server.maintenance.coding import twins_of
from sightmark_server.records import Outcome, Standing, StoredPhoto
from sightmark_server.store.catalogue.names import clean_id, storable
from sightmark_server.store.catalogue.rows import (
    PHOTOS,
    CityRow,
    landmark_or_none,
    photo_record,
    position_columns,
    position_of,
)
from sightmark_server.store.catalogue.tables import landmarks, photos, removals, state
from sightmark_server.store.change import Change
from sightmark_server.store.extraction import Extracted, extract_reference
from sightmark_server.store.files.files import photo_key, thumbnail_key, with_checksum
from sightmark_server.store.fingerprints import FingerprintIndex, fill_fingerprints, fingerprint_of
from sightmark_server.store.segments import for_model, open_segment
from sightmark_server.store.stores import Draft, Stores

# `+ 0` keeps SQLite from walking the whole city's index in place of the digest's.
_COPIES = PHOTOS.where(photos.c.digest == bindparam("digest"), photos.c.city + 0 == bindparam("city"))
_REMOVALS = select(removals).where(removals.c.digest == bindparam("digest"), removals.c.city + 0 == bindparam("city"))


@dataclass(frozen=True)
class Offer:
    landmark: str | None  # None for the background
    name: str
    data: bytes
    extracted: Extracted
    replaces: str | None = None  # the id of the photo that this is, turned another way


def clean_label(landmark: str | None) -> str | None:
    return None if landmark is None else clean_id(landmark, "landmark")


def standing_of(sql: Connection, city: CityRow, digest: str, landmark: str | None, *, importing: bool) -> Outcome:
    """An import respects what the operator removed, from whichever landmark; an upload is the operator's newer word."""
    which = {"city": city.key, "digest": digest}
    copies = {row.landmark_id: photo_record(row) for row in sql.execute(_COPIES, which)}
    if photo := copies.pop(landmark, None):
        return Outcome(Standing.PRESENT, photo, tuple(copies))
    if importing and landmark and was_deleted(sql, city, landmark):
        return Outcome(Standing.LANDMARK_REMOVED, None)
    if importing and sql.execute(_REMOVALS, which).first():
        return Outcome(Standing.REMOVED, None)
    return Outcome(Standing.NEW, None, tuple(copies))


def was_deleted(sql: Connection, city: CityRow, landmark: str) -> bool:
    return sql.execute(select(removals).filter_by(city=city.key, landmark_id=landmark, digest="")).first() is not None


def reuse(stores: Stores, city: CityRow, digest: str) -> Extracted | None:
    for twin in twins_of(stores, digest):
        if twin.vocabulary_id != city.vocabulary_id:
            continue
        try:
            segment = open_segment(stores.storage, twin.file)
            entry = for_model(segment.photo(twin.id), segment, city.model_id).entry
            thumbnail = stores.files.thumbnail(digest)
        except DamageError:  # or merged away just now; either way the photo can be extracted again
            continue
        whole = entry.keypoint_count == twin.keypoints  # a large segment keeps only a photo's best keypoints
        if whole and (entry.code is not None or city.model_id is None):
            return Extracted(digest, position_of(twin), entry, thumbnail, city.vocabulary_id, city.model_id)
    return None


def extract_for(stores: Stores, city: CityRow, data: bytes) -> Extracted:
    return extract_reference(data, stores.vocabularies.get(city.vocabulary_id), stores.model(city.model_id))


def landmark_keys(stores: Stores, city: CityRow, labels: Iterable[str | None]) -> tuple[dict[str, int], dict[str, int]]:
    """The keys of these landmarks, and those among them that the commit has to add."""
    with stores.catalogue.read() as sql:
        rows = {label: landmark_or_none(sql, city, label) for label in dict.fromkeys(labels) if label is not None}
    missing = [label for label, row in rows.items() if row is None]
    new = dict(zip(missing, stores.take_numbers(state.c.last_landmark, len(missing)), strict=True))
    return {label: row.key for label, row in rows.items() if row} | new, new


def add_photos(stores: Stores, city: str, offers: Sequence[Offer], *, importing: bool) -> list[Outcome]:
    """One small segment and one transaction, whatever the size of the city."""
    offers = [replace(offer, landmark=clean_label(offer.landmark), name=storable(offer.name)) for offer in offers]
    with stores.editing(city) as draft:
        numbers = iter(stores.take_numbers(state.c.last_photo, len(offers)))
        outcomes, accepted = [], {}
        batch: dict[str, dict[str | None, StoredPhoto]] = {}
        with stores.catalogue.read() as sql:
            for offer in offers:
                digest, keypoints = offer.extracted.digest, offer.extracted.entry.keypoint_count
                outcome = standing_of(sql, draft.city, digest, offer.landmark, importing=importing)
                copies = batch.setdefault(digest, {})
                others = (*outcome.also_under, *(label for label in copies if label != offer.landmark))
                if offer.landmark in copies:
                    outcome = Outcome(Standing.PRESENT, copies[offer.landmark], others)
                elif outcome.standing is Standing.NEW:
                    accepted[number := next(numbers)] = offer
                    copies[offer.landmark] = StoredPhoto(str(number), offer.landmark, offer.name, digest, keypoints)
                    outcome = Outcome(Standing.NEW, copies[offer.landmark], others)
                outcomes.append(outcome)
        hidden = _store(stores, draft, accepted, importing=importing) if accepted else set()
    return [
        replace(each, photo=replace(each.photo, hidden=True)) if each.photo and int(each.photo.id) in hidden else each
        for each in outcomes
    ]


def _store(stores: Stores, draft: Draft, offers: dict[int, Offer], *, importing: bool) -> set[int]:
    """Returns the photos that start hidden."""
    city = draft.city
    keys, new_landmarks = landmark_keys(stores, city, (offer.landmark for offer in offers.values()))
    contents, rows, columns = {}, [], list[dict[str, Any]]()
    for number, offer in offers.items():
        extracted, key = offer.extracted, keys.get(offer.landmark or "")
        if (extracted.vocabulary_id, extracted.model_id) != (city.vocabulary_id, city.model_id):
            # One of them was changed meanwhile.
            extracted = replace(extract_for(stores, city, offer.data), position=extracted.position)
        contents[photo_key(extracted.digest)] = offer.data
        contents[thumbnail_key(extracted.digest)] = with_checksum(extracted.thumbnail)
        rows.append(IndexedPhoto(number, key or BACKGROUND, extracted.entry))
        facts = {"digest": extracted.digest, "name": offer.name, "keypoints": extracted.entry.keypoint_count}
        facts["fingerprint"] = fingerprint_of(read_photo(extracted.thumbnail))
        columns.append({"id": number, "landmark": key, **facts, **position_columns(extracted.position)})
    draft.written.extend(contents)
    stores.files.write_all(contents)
    segment = stores.write_segment(draft, rows)
    with stores.commit(draft) as change:
        change.add_landmarks(new_landmarks)
        _hide_copies(change, stores, columns)
        if replaced := [int(offer.replaces) for offer in offers.values() if offer.replaces]:
            change.delete_photos(photos.c.id.in_(replaced))
        change.add_photos(segment, columns)
        labelled = sum(offer.landmark is not None for offer in offers.values())
        if labelled and (importing or _outgrows_its_list(change.sql, city, labelled)):
            change.set_city(boost_due=True)
    return {photo["id"] for photo in columns if photo["hidden"]}


def _hide_copies(change: Change, stores: Stores, new: list[dict[str, Any]]) -> None:
    """A further copy of a hidden photo is hidden too."""
    which = (photos.c.city == change.city.key) & (photos.c.hidden == true())
    fill_fingerprints(change.sql, stores.files, which)
    hidden = change.sql.execute(select(*photos.c["digest", "fingerprint"]).where(which)).all()
    digests = {photo.digest for photo in hidden}
    index = FingerprintIndex([photo.fingerprint for photo in hidden if photo.fingerprint])
    for photo in new:
        photo["hidden"] = photo["digest"] in digests or bool(index.copies_of(photo["fingerprint"]))


def _outgrows_its_list(sql: Connection, city: CityRow, added: int) -> bool:
    """Whether so many more labelled photos take the city past a power of BOOST_GROWTH."""
    before = int(sql.scalar(select(func.sum(landmarks.c.photos)).where(landmarks.c.city == city.key)) or 0)
    return int(math.log(1 + before + added, BOOST_GROWTH)) > int(math.log(1 + before, BOOST_GROWTH))
