"""A data folder of each stored format version opens and answers. `keep_format.py` writes them."""

import shutil

import pytest

from sightmark.features.vocabulary import default_vocabulary
from sightmark.photos import read_photo
from sightmark_server.maintenance.backups.restore import restore
from sightmark_server.service import Service
from tests.durability.keep_format import FORMATS
from tests.store.workshop import CITY

VERSIONS = sorted(path.name for path in FORMATS.iterdir())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_data_folder_answers(version, settings, town):
    shutil.copytree(FORMATS / version, settings.data)
    with Service(settings) as service:
        assert service.cities.vocabulary(CITY).id != default_vocabulary().id
        landmarks = service.landmarks.page(CITY).items
        assert len(landmarks) == 2
        for landmark in landmarks:
            kept = service.searches.by_signature(CITY, (settings.data / f"{landmark.id}.signature").read_bytes())
            new = service.searches.by_photo(CITY, read_photo(town.views[landmark.id].read_bytes()), budget=2048)
            assert kept.match.landmark == new.match.landmark == landmark.id
        assert service.check().findings == []


@pytest.mark.parametrize("version", VERSIONS)
def test_a_kept_backup_restores_whole(version, settings):
    restore(settings, FORMATS / version)
    with Service(settings) as service:
        tower = service.landmarks.get(CITY, "clock_tower", ["ja", "nl"])
        held = ("時計塔", "Hoog.", True) if int(version) >= 3 else ("Clock Tower", "", False)
        assert (tower.name, tower.description, tower.cover_chosen) == held
        assert service.pictures.thumbnail(CITY, tower.cover)
        assert (service.boosting(CITY).last is not None) == (int(version) >= 5)
        assert service.landmarks.edit(CITY, tower.id, names={"de": "Uhrturm"}).names["de"] == "Uhrturm"
        offered = [(each.id, each.name) for each in service.offers.page(CITY).items]
        assert [name for _, name in offered] == ["Gewächshaus"] * (int(version) >= 4)
        assert all(service.offers.picture(CITY, offer) for offer, _ in offered)
