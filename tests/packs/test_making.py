"""What the server puts into a pack, and what it keeps out."""

import io

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from sightmark.errors import ConflictError, InputError
from sightmark.features.vocabulary import default_vocabulary
from sightmark.geo import Position
from sightmark.packs.container import sound_parts
from sightmark.packs.pack import Contents
from sightmark_server.service import Service
from sightmark_server.service.packs import PackOptions
from sightmark_server.store.catalogue.tables import photos
from tests.store.workshop import CITY, maintain, taken_at


def photos_in(pack):
    return set(map(str, Contents(pack).searchable(default_vocabulary()).index.photo_ids))


def new_bytes(old, new):
    held = sound_parts(old)
    return sum(len(part) for digest, part in sound_parts(new).items() if digest not in held)


def test_it_holds_each_landmarks_texts_position_and_cover(service):
    texts = {"description": "Built in 1897.", "names": {"nl": "Stadhuis"}, "link": "https://example.org/hall"}
    stored = service.landmarks.edit(CITY, "town_hall", **texts)
    contents = Contents(service.packs.get(CITY))
    packed = next(each for each in contents.landmarks if each.id == "town_hall")
    assert texts.items() <= vars(packed).items()
    assert (packed.position, str(packed.cover)) == (stored.position, stored.cover)
    assert len(contents.landmarks) == len(contents.covers) == 6
    for cover in contents.covers.values():
        assert len(cover) <= PackOptions.cover_bytes
        assert max(Image.open(io.BytesIO(cover)).size) == 320 and b"Exif" not in cover


def test_hidden_background_and_deleted_photos_are_not_in_it(service):
    before = service.packs.get(CITY)
    hidden, moved, deleted = (photo.id for photo in service.photos.page(CITY, landmark="town_hall").items)
    assert int(hidden) in Contents(before).covers
    service.pictures.hide(CITY, hidden)
    service.photos.move(CITY, moved, None)
    service.photos.delete(CITY, deleted)
    after = service.packs.get(CITY)
    assert photos_in(before) - photos_in(after) == {hidden, moved, deleted}
    assert len(Contents(after).covers) == 5 and len(Contents(after).landmarks) == 6


def test_a_viewpoint_is_told_to_100_m_and_only_near_its_landmark(service, town):
    site = service.landmarks.get(CITY, "town_hall").position
    service.landmarks.edit(CITY, "town_hall", position=site)
    spots = Position(site.lat + 0.00123456, site.lon), Position(site.lat + 0.04, site.lon)
    near, at_home = (service.photos.add(CITY, "town_hall", taken_at(town.unknown, spot)).photo.id for spot in spots)
    index = Contents(service.packs.get(CITY)).searchable(default_vocabulary()).index
    told = dict(zip(map(str, index.photo_ids), index.viewpoints.tolist(), strict=True))
    assert told[near] == [round(spots[0].lat, 3), round(site.lon, 3)]
    assert np.isnan(told.get(at_home, np.nan)).all()


def test_every_process_makes_the_same_bytes(service):
    with Service(service.settings) as other:
        assert other.packs.get(CITY) == service.packs.get(CITY)


def test_a_change_alters_about_as_much_of_the_pack(service, town):
    first = service.packs.get(CITY)
    service.boost(CITY)
    assert service.packs.get(CITY) == first
    service.landmarks.edit(CITY, "old_fort", description="Rebuilt.")
    assert 0 < new_bytes(first, second := service.packs.get(CITY)) < 400
    service.photos.add(CITY, "old_fort", town.views["old_fort"].read_bytes())
    maintain(service)
    assert 1000 < new_bytes(second, service.packs.get(CITY)) < 2000


def test_a_city_that_is_too_large_comes_by_district(service, town, monkeypatch):
    ids = sorted(town.views)
    for step, landmark in enumerate(ids):
        service.landmarks.edit(CITY, landmark, position=Position(town.centre.lat + 0.01 * step, town.centre.lon))
    far_end = Position(town.centre.lat + 0.0512, town.centre.lon)
    assert Contents(service.packs.get(CITY, far_end)).city.district is None

    monkeypatch.setattr(PackOptions, "photos", 7)
    district = Contents(pack := service.packs.get(CITY, far_end))
    assert district.city.district == far_end.rounded()
    assert sorted(each.id for each in district.landmarks) == ids[-2:] and len(photos_in(pack)) == 6
    for nowhere in None, Position(-town.centre.lat, 0):
        with pytest.raises(InputError, match="comes by district: give a position"):
            service.packs.get(CITY, nowhere)


def test_one_landmark_cannot_fill_the_pack(service, monkeypatch):
    monkeypatch.setattr(PackOptions, "photos_each", 2)
    assert len(photos_in(service.packs.get(CITY))) == 12


def test_an_empty_city_has_a_pack_and_a_printed_scheme_none(service):
    service.cities.add("empty")
    assert photos_in(service.packs.get("empty")) == set()
    with service._stores.edit("empty") as edit, edit.commit() as change:
        change.set_city(scheme="multi-size")
    with pytest.raises(ConflictError, match="multi-size scheme cannot be searched offline"):
        service.packs.get("empty")


def test_a_cover_whose_files_are_lost_is_left_out(service):
    with service._stores.catalogue.read() as sql:
        cover = service.landmarks.get(CITY, "old_fort").cover
        digest = sql.scalar(select(photos.c.digest).filter_by(id=int(cover)))
    for path in list(service._stores.storage.root.rglob(f"*{digest[2:]}*")):
        path.unlink()
    assert [each.id for each in Contents(service.packs.get(CITY)).landmarks if not each.cover] == ["old_fort"]


def test_a_pack_that_would_be_too_large_is_refused_by_its_cause(service, monkeypatch):
    monkeypatch.setattr("sightmark_server.service.packs.MAX_BYTES", 1000)
    with pytest.raises(ConflictError, match="its texts would take it past"):
        service.packs.get(CITY)
