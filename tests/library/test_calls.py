import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import Base

from sightmark.answer import Answer
from sightmark.errors import ConflictError, InputError, NotFoundError, PhotoError
from sightmark.geo import Position
from sightmark.photos import open_photo
from sightmark_server import Sightmark
from sightmark_server.demo.town import CITY
from sightmark_server.service.service import Service
from sightmark_server.store.batches import batched


def turned(path):
    """As a phone stores it: on its side, with a tag that says so."""
    with Image.open(path) as image:
        exif, file = image.getexif(), io.BytesIO()
        exif[Base.Orientation] = 6
        image.rotate(90, expand=True).save(file, "JPEG", quality=95, exif=exif)
    return Image.open(file)


def pixels(path):
    return open_photo(path).rgb


def read_already(path):
    (file := io.BytesIO(path.read_bytes())).read()
    return file


WITH_POSITION = [str, lambda path: path.read_bytes(), read_already, turned, lambda path: turned(path).convert("CMYK")]
WITHOUT_POSITION = [pixels, lambda path: pixels(path) / 255, lambda path: pixels(path)[..., 1]]


def test_a_photo_is_searched_in_any_form(guide, town):
    for form in WITH_POSITION + WITHOUT_POSITION:
        answer = guide.search(form(town.views["old_fort"]))
        assert (type(answer), answer.city, answer.match.landmark) == (Answer, CITY, "old_fort")


@pytest.mark.parametrize("form", WITH_POSITION + WITHOUT_POSITION)
def test_a_photo_is_added_in_any_form_with_its_position(guide, town, form):
    assert guide.add_photo(form(town.unknown), city=CITY, landmark="house").added
    assert not guide.add_photo(form(town.unknown), city=CITY, landmark="house").added
    assert guide.search(town.unknown).match.landmark == "house"
    position = guide.landmark("house", city=CITY).position
    assert position.km_to(open_photo(town.unknown).position) < 1 if form in WITH_POSITION else position is None


def test_what_is_no_photo_is_named(guide):
    (closed := io.BytesIO()).close()
    video = io.BytesIO(b"\0\0\0\x18ftypmp42" + bytes(5 * 2**20))
    causes = [(None, "NoneType"), (io.StringIO("x"), "'rb'"), (closed, "closed"), (video, "a video"), (b"", "empty")]
    for source, cause in [*causes, (np.zeros((3, 9, 9), np.uint8), "shape"), ("missing.jpg", "No such file")]:
        for call in (guide.search, lambda photo: guide.add_photo(photo, city=CITY, landmark=None)):
            with pytest.raises(PhotoError, match=cause):
                call(source)
    assert video.tell() <= 2**20


def test_the_city_is_found_by_id_name_or_position(guide, town):
    view = town.views["old_fort"]
    guide.add_city("far", name="Far Away", centre=(10, 20))
    assert guide.search(view).city == guide.search(view, CITY.upper()).city == CITY
    assert guide.search(view, city="far away").city == guide.search(view, at=(10, 20)).city == "far"
    with pytest.raises(InputError, match="several cities"):
        guide.search(pixels(view))
    with pytest.raises(NotFoundError, match="Atlantis"):
        guide.search(view, "Atlantis")


def test_a_name_serves_wherever_a_city_is_read_or_edited(guide, town):
    guide.edit_city(CITY, name="Démo Ville")
    name = " de\N{COMBINING ACUTE ACCENT}mo ville"
    guide.edit_landmark("old_fort", city=name, name="The Keep")
    assert guide.search(town.views["old_fort"], name).match.name == "The Keep"
    assert guide.city(name) == guide.index_city(name) == guide.edit_city(name) == guide.city(CITY)
    assert (guide.landmarks(name), guide.photos(name)) == (guide.landmarks(CITY), guide.photos(CITY))
    with pytest.raises(NotFoundError):
        guide.delete_city(name)
    with pytest.raises(InputError, match=f"import into '{CITY}'"):
        guide.import_folder(town.references, name)
    guide.add_city("twin", name="Démo Ville")
    with pytest.raises(NotFoundError, match=f"'{CITY}', 'twin'"):
        guide.landmarks(name)


def test_a_budget_may_come_from_arithmetic(guide, town):
    answers = [guide.search(town.views["old_fort"], budget=budget) for budget in (256, np.int64(256), 512 / 2)]
    assert len({(answer.bytes, answer.references) for answer in answers}) == 1


def test_an_edit_shows_in_the_next_search_with_no_work_left(guide, town):
    view = town.views["old_fort"]
    guide.edit_landmark("old_fort", city=CITY, name="The Keep")
    assert guide.search(view).match.name == "The Keep"
    guide.delete_landmark("old_fort", city=CITY)
    assert "old_fort" not in {each.landmark for each in guide.search(view, top=100).references}
    photo = guide.add_photo(view, city=CITY, landmark=None).photo
    guide.add_landmark("keep", city=CITY)
    guide.move_photo(photo.id, city=CITY, landmark="keep")
    assert guide.hide_photo(photo.id, city=CITY).hidden
    with Service(guide.settings) as service:
        assert service.cities_due() == [CITY]
        assert guide.search(view).match.landmark == "keep"
        assert service.cities_due() == []
    guide.delete_photo(photo.id, city=CITY)
    assert guide.search(view).match is None


def test_many_photos_change_in_batches_or_not_at_all(guide, monkeypatch):
    monkeypatch.setattr("sightmark_server.library.batched", partial(batched, size=2))
    ids, told = [photo.id for photo in guide.photos(CITY)][:5][::-1], []
    for call in partial(guide.edit_photos, hidden=True), guide.delete_photos:
        with pytest.raises(NotFoundError, match="no photo '9999'"):
            call([*ids, "9999"], city=CITY)
    assert [photo.hidden for photo in guide.photos(CITY)] == [False] * 18

    edited = guide.edit_photos(ids * 2, city=CITY, landmark=None, hidden=True, progress=lambda *at: told.append(at))
    assert [(photo.id, photo.landmark, photo.hidden) for photo in edited] == [(each, None, True) for each in ids]
    assert told == [(0, 5), (2, 5), (4, 5), (5, 5)]
    assert guide.delete_photos(ids, city=CITY) == edited and guide.city(CITY).photos == 13


def test_a_refused_edit_changes_nothing_or_says_how_much_it_did(guide, town, monkeypatch):
    monkeypatch.setattr("sightmark_server.library.batched", partial(batched, size=2))
    ids = [photo.id for photo in guide.photos(CITY)][:2]
    with pytest.raises(NotFoundError, match=r"'nope'$"):
        guide.edit_photos(ids, city=CITY, landmark="nope", hidden=True)
    assert not any(photo.hidden for photo in guide.photos(CITY))

    copy, _ = (guide.add_photo(town.unknown, city=CITY, landmark=each).photo.id for each in ("hut", "house"))
    with pytest.raises(ConflictError, match=r"has this photo already.*the first 2 of the photos are changed"):
        guide.edit_photos([*ids, copy], city=CITY, landmark="house")
    assert [guide.photo(each, city=CITY).landmark for each in (*ids, copy)] == ["house", "house", "hut"]


def test_a_search_does_not_wait_for_an_import(guide, town):
    guide.add_photo(town.unknown, city=CITY, landmark="house")
    with ThreadPoolExecutor(1) as pool, Service(guide.settings) as service, service.imports.begin(CITY):
        assert pool.submit(guide.search, town.unknown).result(timeout=120).match.landmark == "house"


def test_an_edit_changes_only_what_is_given(empty):
    empty.add_city("aix")
    empty.add_landmark("fort", city="aix", description="Old", link="https://example.org", position=(43.5, 5.4))
    fort = empty.edit_landmark("fort", city="aix", name="Keep")
    assert (fort.description, fort.link, fort.position) == ("Old", "https://example.org", Position(43.5, 5.4))
    fort = empty.edit_landmark("fort", city="aix", link=None, position=None)
    assert (fort.name, fort.link, fort.position) == ("Keep", None, None)
    empty.edit_city("aix", centre=np.array([43.6, 5.5]))
    assert empty.edit_city("aix", name="Aix-en-Provence").centre == Position(43.6, 5.5)
    empty.delete_city("aix")
    assert empty.cities() == []


def test_boosting_checking_and_a_backup(guide, empty, town, tmp_path):
    for landmark in ("old_fort", "bakery"):
        (tmp_path / "log" / landmark).mkdir(parents=True)
        shutil.copy(town.views["old_fort"], tmp_path / "log" / landmark)
    boosted = guide.boost(CITY, log=str(tmp_path / "log"))
    assert (boosted.examples, [name for name, _ in boosted.skipped]) == (1, ["bakery"])
    assert guide.check().findings == []
    assert guide.backup(str(tmp_path / "backup")).photos == 18
    empty.add_city("aix")
    with pytest.raises(ConflictError):
        empty.restore(tmp_path / "backup")
    empty.restore(tmp_path / "backup", replace=True)
    assert empty.photos(CITY) == guide.photos(CITY)


@pytest.mark.parametrize(("name", "value"), [("DATABASE_URL", "postgresql://127.0.0.1:1/x"), ("STORAGE_URL", "s3://x")])
def test_a_named_folder_is_not_mixed_with_the_environments_stores(own_town, town, monkeypatch, name, value):
    monkeypatch.setenv(f"SIGHTMARK_{name}", value)
    monkeypatch.setenv("SIGHTMARK_S3_ENDPOINT", "http://127.0.0.1:1")
    guide = Sightmark(own_town.data)
    assert (guide.settings.database_url, guide.settings.storage_url) == (None, None)
    monkeypatch.setenv("SIGHTMARK_DATA", str(own_town.data))
    assert getattr(Sightmark().settings, name.lower())
    with pytest.raises(InputError, match=f"SIGHTMARK_{name}"):
        Sightmark(own_town.data)


def test_every_public_call_is_documented():
    assert [name for name, call in vars(Sightmark).items() if not name.startswith("_") and not call.__doc__] == []


def test_a_search_uses_the_given_position_or_else_the_photos_own(guide, town):
    view, far = town.views["old_fort"], (-33.9, 151.2)
    assert guide.search(view, town.city).match.viewpoint
    assert guide.search(view, town.city, at=far).threshold is guide.search(view, use_position=False).threshold is None
    sharp, vague = (guide.search(view, accuracy=metres, candidates=1).candidates[0] for metres in (5, 5000))
    assert sharp.confidence < vague.confidence
    with pytest.raises(InputError, match="use none"):
        guide.search(view, at=far, use_position=False)


def test_a_value_of_the_wrong_type_is_refused_by_name(guide, town):
    view = town.views["old_fort"]
    for call, cause in [
        (lambda: guide.search(view, city=5), "city must be text or None, not 5"),
        (lambda: guide.search(view, budget="256"), "budget must be a number, not '256'"),
        (lambda: guide.search(view, top=float("nan")), "top must be a number"),
        (lambda: guide.search(view, accuracy="5"), "accuracy is a number"),
        (lambda: guide.import_folder(None, town.city), "folder must be text or a path"),
        (lambda: guide.edit_landmark("old_fort", city=town.city, link=5), "link must be text"),
        (lambda: guide.hide_photo("17", city=town.city, hidden="no"), "hidden must be True or False"),
        (lambda: guide.delete_photo(17, city=town.city), "photo must be text"),
        (lambda: guide.delete_photos("17", city=town.city), "photos must be a list of ids"),
        (lambda: guide.edit_photos([17], city=town.city, hidden=True), "photos must be a list of ids"),
        (lambda: guide.evaluate(town.references, budgets=512), "budgets must be a list"),
        (lambda: Sightmark(5), "data must be text or a path or None"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
    assert len(guide.search(view, budget=np.int64(256), top=2.0).references) == 2
