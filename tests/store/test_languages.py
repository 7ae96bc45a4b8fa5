"""Landmarks' translations and covers."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import text

from sightmark.errors import InputError, NotFoundError
from sightmark.languages import accepted
from sightmark_server.service import Service
from sightmark_server.store.catalogue.tables import metadata
from tests.durability.keep_format import FORMATS
from tests.store.workshop import CITY, offer

HALL = "town_hall"


def read(service, header):
    landmark = service.landmarks.get(CITY, HALL, accepted(header))
    return landmark.name, landmark.name_language, landmark.description, landmark.description_language


def test_each_field_comes_in_the_readers_best_language(service):
    names = {"NL": "Stadhuis", "pt_br": "Prefeitura", "Portuguese": "Câmara"}
    service.landmarks.edit(
        CITY, HALL, name="Mairie", description="Ouvert.", names=names, descriptions={"pt": "Aberto."}
    )
    assert read(service, "pt-BR") == ("Prefeitura", "pt-BR", "Aberto.", "pt")
    assert read(service, "de, nl;q=0.9") == ("Stadhuis", "nl", "Ouvert.", None)
    assert read(service, "en-GB, nl;q=0.9") == read(service, "") == ("Mairie", None, "Ouvert.", None)

    service.cities.edit(CITY, language="French")
    assert read(service, "fr-CA, nl;q=0.9") == ("Mairie", "fr", "Ouvert.", "fr")
    assert read(service, "en-GB, nl;q=0.9") == ("Stadhuis", "nl", "Ouvert.", "fr")
    service.landmarks.edit(CITY, HALL, description="")
    assert read(service, "fr, pt") == ("Mairie", "fr", "Aberto.", "pt")


def test_translations_are_edited_one_by_one_and_found(service):
    def found(part):
        return [each.id for each in service.landmarks.page(CITY, q=part).items]

    service.landmarks.edit(CITY, HALL, names={"nl": "Stadhuis", "ja": "市役所", "fr": "Hôtel de ville"})
    edited = service.landmarks.edit(CITY, HALL, name="Guildhall", names={"nl": None})
    assert edited.names == {"fr": "Hôtel de ville", "ja": "市役所"}
    assert [found(part) for part in ("役所", "HOTEL", "guild", "stadhuis")] == [[HALL], [HALL], [HALL], []]

    service.cities.edit(CITY, language="fr")
    assert service.landmarks.edit(CITY, HALL, name="Mairie").names == {"ja": "市役所"}, "French readers see the edit"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ({"jp": "x"}, "'jp' is not a language"),
        ("Stadhuis", "texts by language"),
        ({"nl-old": "x"}, "not a language"),
        ({"nl": "x", "NL": "y"}, "Dutch .nl. is given twice"),
        ({"nl": "x" * 256}, "at most 255"),
    ],
)
def test_a_bad_translation_is_refused(empty, names, cause):
    empty.cities.add(CITY)
    with pytest.raises(InputError, match=cause):
        empty.landmarks.add(CITY, HALL, names=names)
    assert empty.landmarks.page(CITY).items == []


def test_a_repeated_import_keeps_each_edit_until_that_cell_changes(service):
    def imported(**names):
        with service.imports.begin(CITY, language="en") as job:
            job.describe({HALL: {"names": names}})
        return service.landmarks.get(CITY, HALL).names

    imported(nl="Stadhuis", de="Rathaus", fr="Mairie")
    service.landmarks.edit(CITY, HALL, names={"nl": "Raadhuis", "fr": None, "es": "Ayuntamiento"})
    service.cities.edit(CITY, language="en-GB")
    kept = {"nl": "Raadhuis", "de": "Altes Rathaus", "es": "Ayuntamiento"}
    assert imported(nl="Stadhuis", de="Altes Rathaus", fr="Mairie") == imported(de="Altes Rathaus") == kept
    assert imported(nl="Stadhuis") == kept
    assert imported(nl="Gemeentehuis") == kept | {"nl": "Gemeentehuis"}
    assert service.cities.get(CITY).language == "en-GB"


def test_a_chosen_cover_gives_way_when_it_is_hidden_moved_or_deleted(service):
    def cover(landmark=HALL):
        found = {each.id: each for each in service.landmarks.page(CITY).items}[landmark]
        return found.cover, found.cover_chosen

    first, second, last = [photo.id for photo in service.photos.page(CITY, landmark=HALL).items][:3]
    other = cover("clock_tower")
    assert cover() == (first, False)
    service.landmarks.edit(CITY, HALL, cover=last)
    assert cover() == (last, True)
    assert service.landmarks.edit(CITY, HALL, cover=None).cover == first

    service.landmarks.edit(CITY, HALL, cover=last)
    service.pictures.hide(CITY, last)
    assert cover() == (first, False)
    for photo, error, cause in (
        (last, InputError, "hidden"),
        (other[0], InputError, "not one"),
        ("x", NotFoundError, "x"),
    ):
        with pytest.raises(error, match=cause):
            service.landmarks.edit(CITY, HALL, cover=photo)
    service.pictures.hide(CITY, last, hidden=False)
    assert cover() == (last, True)

    service.photos.move(CITY, last, "clock_tower")
    assert (cover(), cover("clock_tower")) == ((first, False), other)
    service.landmarks.edit(CITY, HALL, cover=second)
    service.photos.delete(CITY, second)
    assert cover() == (first, False)


def test_a_cover_stays_one_when_an_import_replaces_it(service, town):
    old = service.photos.page(CITY, landmark=HALL).items[-1].id
    service.landmarks.edit(CITY, HALL, cover=old)
    with service.imports.begin(CITY) as job:
        [outcome] = job.add([replace(offer(town.views[HALL]), landmark=HALL, replaces=old)])
    assert service.landmarks.get(CITY, HALL).cover == outcome.photo.id


def drop_what_is_newer(sql, kept):
    """Every table, index and column that the kept catalogue lacks."""
    with closing(sqlite3.connect(f"{kept.as_uri()}?immutable=1", uri=True)) as old:
        names = {name for [name] in old.execute("SELECT name FROM sqlite_master")}
        columns = set(old.execute("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"))
    for table in reversed(metadata.sorted_tables):
        if table.name not in names:
            table.drop(sql)
            continue
        for index in table.indexes:
            if index.name not in names:
                index.drop(sql)
        for column in table.columns:
            if (table.name, column.name) not in columns:
                sql.execute(text(f"ALTER TABLE {table.name} DROP COLUMN {column.name}"))


def test_a_filled_catalogue_of_the_release_before_is_migrated(service, settings):
    before = service.landmarks.page(CITY).items
    with service._stores.catalogue.write() as sql:
        drop_what_is_newer(sql, FORMATS / "2/catalogue.db")
        sql.execute(text("UPDATE alembic_version SET version_num = '0002'"))
    with Service(settings) as upgraded:
        assert upgraded.landmarks.page(CITY).items == before
        assert upgraded.landmarks.edit(CITY, HALL, names={"nl": "Stadhuis"}).names == {"nl": "Stadhuis"}
