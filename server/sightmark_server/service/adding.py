"""Adding photos to a city, and moving them: the one path for an operator's request and for a batch of an import."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select, true

from sightmark.errors import DamageError
from sightmark.photos import read_photo
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark_server.maintenance.boosting import size_class
from sightmark_server.records import Outcome, Standing, StoredPhoto
from sightmark_server.store.batches import in_threads
from sightmark_server.store.catalogue.database import take_numbers
from sightmark_server.store.catalogue.names import clean_id, storable
from sightmark_server.store.catalogue.rows import find_landmark, landmark_or_none, photo_record
from sightmark_server.store.catalogue.tables import (
    CityRow,
    PhotoRow,
    cities,
    landmarks,
    photos,
    position_columns,
    removals,
    state,
)
from sightmark_server.store.copies import Copies, twins_of
from sightmark_server.store.extraction import Extracted, extract_reference
from sightmark_server.store.files.files import with_checksum
from sightmark_server.store.files.keys import photo_key, thumbnail_key
from sightmark_server.store.fingerprints import fingerprint_of
from sightmark_server.store.segments import indexed_photos
from sightmark_server.store.stores import Edit, Stores


@dataclass(frozen=True)
class Offer:
    landmark: str | None  # None for the background
    name: str
    data: bytes
    extracted: Extracted
    replaces: str | None = None  # the id of the photo that this is, turned another way
    existing: bool = False  # the landmark must still be there: it is not to be made


def clean_label(landmark: str | None) -> str | None:
    return None if landmark is None else clean_id(landmark, "landmark")


def standing_of(sql: Connection, city: CityRow, digest: str, landmark: str | None, *, importing: bool) -> Outcome:
    """An import respects what the operator removed, from whichever landmark; an upload is the operator's newer word."""
    # `+ 0` keeps SQLite from walking the whole city's index instead of the digest's.
    same = PhotoRow.where(sql, photos.c.digest == digest, photos.c.city + 0 == city.key)
    copies = {row.landmark_id: photo_record(row) for row in same}
    if photo := copies.pop(landmark, None):
        return Outcome(Standing.PRESENT, photo, tuple(copies))
    if importing and landmark and was_deleted(sql, city, landmark):
        return Outcome(Standing.LANDMARK_REMOVED, None)
    if importing and sql.scalar(select(removals).where(removals.c.digest == digest, removals.c.city + 0 == city.key)):
        return Outcome(Standing.REMOVED, None)
    return Outcome(Standing.NEW, None, tuple(copies))


def was_deleted(sql: Connection, city: CityRow, landmark: str) -> bool:
    return sql.execute(select(removals).filter_by(city=city.key, landmark_id=landmark, digest="")).first() is not None


def reuse(stores: Stores, city: CityRow, digest: str) -> Extracted | None:
    """What was extracted from the same bytes before, for any city with this vocabulary."""
    vocabulary = select(cities.c.vocabulary_id).where(cities.c.key == photos.c.city).scalar_subquery()
    for twin, entry in twins_of(stores, digest, city.model_id, vocabulary == city.vocabulary_id):
        whole = entry.keypoint_count == twin.keypoints  # a large segment keeps only a photo's best keypoints
        if whole and (entry.code is not None or city.model_id is None):
            with suppress(DamageError):
                thumbnail = stores.files.thumbnail(digest)
                return Extracted(digest, twin.position, entry, thumbnail, city.vocabulary_id, city.model_id)
    return None


def extract_for(stores: Stores, city: CityRow, data: bytes) -> Extracted:
    return extract_reference(data, stores.vocabularies.get(city.vocabulary_id), stores.model(city.model_id))


def add_photos(stores: Stores, city: str, offers: Sequence[Offer], *, importing: bool) -> list[Outcome]:
    """One small segment and one transaction, whatever the size of the city."""
    offers = [replace(offer, landmark=clean_label(offer.landmark), name=storable(offer.name)) for offer in offers]
    with stores.edit(city) as edit:
        with stores.catalogue.write() as sql:
            numbers = take_numbers(sql, state.c.last_photo, len(offers))
        hidden_photos = Copies(stores, (photos.c.city == edit.city.key) & (photos.c.hidden == true()))
        outcomes, accepted = [], []
        batch: dict[str, dict[str | None, StoredPhoto]] = {}
        with stores.catalogue.read() as sql:
            for number, offer in zip(numbers, offers, strict=True):
                digest, keypoints = offer.extracted.digest, offer.extracted.entry.keypoint_count
                if offer.existing and offer.landmark:
                    find_landmark(sql, edit.city, offer.landmark)
                outcome = standing_of(sql, edit.city, digest, offer.landmark, importing=importing)
                copies = batch.setdefault(digest, {})
                others = (*outcome.also_under, *(label for label in copies if label != offer.landmark))
                if offer.landmark in copies:
                    outcome = Outcome(Standing.PRESENT, copies[offer.landmark], others)
                elif outcome.standing is Standing.NEW:
                    fingerprint = fingerprint_of(read_photo(offer.extracted.thumbnail))
                    hidden = bool(hidden_photos.of(digest, fingerprint))  # a copy of a hidden photo is hidden too
                    accepted.append((offer, {"id": number, "fingerprint": fingerprint, "hidden": hidden}))
                    photo = StoredPhoto(str(number), offer.landmark, offer.name, digest, keypoints, hidden)
                    outcome = Outcome(Standing.NEW, copies.setdefault(offer.landmark, photo), others)
                outcomes.append(outcome)
        if accepted:
            _store(edit, accepted, importing=importing)
    return outcomes


def move_photos(edit: Edit, labels: Mapping[PhotoRow, str | None], *, importing: bool) -> None:
    """Put each photo under its label. Landmarks are made if they are new."""
    keys, new_landmarks = _landmark_keys(edit, labels.values())
    targets = {photo.id: keys.get(label or "") for photo, label in labels.items()}
    old = indexed_photos(edit.stores.storage, list(labels), edit.city.model_id)
    moved = [photo._replace(landmark_id=targets[photo.photo_id] or BACKGROUND) for photo in old]
    segment = edit.write_segment(moved) if moved else None
    with edit.commit() as change:
        change.add_landmarks(new_landmarks)
        for photo in labels:
            change.move_photo(photo, targets[photo.id])
            if not importing:
                change.note_removal(photo.landmark_id, photo.digest, fingerprint=photo.fingerprint)
        if segment:
            change.refile(segment)
        if importing:
            change.set_city(boost_due=True)


def _store(edit: Edit, accepted: list[tuple[Offer, dict[str, Any]]], *, importing: bool) -> None:
    """Each offer comes with the first columns of its row."""
    city, offers = edit.city, [offer for offer, _ in accepted]
    keys, new_landmarks = _landmark_keys(edit, (offer.landmark for offer in offers))
    contents, indexed, rows = {}, [], []
    for offer, row in accepted:
        extracted, key = offer.extracted, keys.get(offer.landmark or "")
        if (extracted.vocabulary_id, extracted.model_id) != (city.vocabulary_id, city.model_id):  # changed meanwhile
            extracted = replace(extract_for(edit.stores, city, offer.data), position=extracted.position)
        contents[photo_key(extracted.digest)] = offer.data
        contents[thumbnail_key(extracted.digest)] = with_checksum(extracted.thumbnail)
        indexed.append(IndexedPhoto(row["id"], key or BACKGROUND, extracted.entry))
        facts = {"digest": extracted.digest, "name": offer.name, "keypoints": extracted.entry.keypoint_count}
        rows.append({**row, "landmark": key, **facts, **position_columns(extracted.position)})
    in_threads(lambda key: edit.files.write(key, contents[key]), contents)
    segment = edit.write_segment(indexed)
    with edit.commit() as change:
        change.add_landmarks(new_landmarks)
        if replaced := [int(offer.replaces) for offer in offers if offer.replaces]:
            change.delete_photos(photos.c.id.in_(replaced), destroy=False)
        change.add_photos(segment, rows)
        for offer, row in accepted:
            if offer.replaces:
                covered = landmarks.update().filter_by(city=city.key, chosen_cover=int(offer.replaces))
                change.sql.execute(covered.values(chosen_cover=row["id"]))
        labelled = sum(offer.landmark is not None for offer in offers)
        if labelled and (importing or size_class(change.sql, city, labelled) > size_class(change.sql, city)):
            change.set_city(boost_due=True)


def _landmark_keys(edit: Edit, labels: Iterable[str | None]) -> tuple[dict[str, int], dict[str, int]]:
    """The keys of these landmarks, and those among them that the commit has to add."""
    with edit.stores.catalogue.read() as sql:
        rows = {label: landmark_or_none(sql, edit.city, label) for label in dict.fromkeys(labels) if label is not None}
    new: dict[str, int] = {}
    if missing := [label for label, row in rows.items() if row is None]:
        with edit.stores.catalogue.write() as sql:
            new = dict(zip(missing, take_numbers(sql, state.c.last_landmark, len(missing)), strict=True))
    return {label: row.key for label, row in rows.items() if row} | new, new
