"""Folders as people keep them: renamed, merged, copied, exported and geotagged."""

import json
import shutil

import pytest
from PIL import Image
from sqlalchemy import create_engine, text

from sightmark.geo import Position
from tests.store.workshop import taken_at
from tests.support.remembering import remember_word_choices

pytestmark = pytest.mark.slow

TOWER, FORT, HALL = "clock_tower", "old_fort", "town_hall"
AS_FILED = {TOWER: 3, FORT: 3, HALL: 3}


class City:
    def __init__(self, sightmark, root):
        self.sightmark, self.root = sightmark, root

    def __call__(self, *words, **options):
        return self.sightmark(*words, "--city", "Here", **options)

    def load(self, *words, root=None):
        return self("import", root or self.root, *words)

    def landmarks(self, field="photos"):
        return {each["id"]: each[field] for each in self("landmark", "list", "--json").json}

    def photos(self):
        return {each["name"]: each for each in self("photo", "list", "--json").json}

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def put(self, source, name, how=shutil.copy):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        how(self.root / source, self.root / name)


@pytest.fixture
def city(sightmark, town, tmp_path, monkeypatch):
    remember_word_choices(monkeypatch)
    for landmark in AS_FILED:
        shutil.copytree(town.references / landmark, tmp_path / "photos" / landmark)
    return City(sightmark, tmp_path / "photos")


def resized(source, target):
    with Image.open(source) as image:
        image.resize((image.width * 2 // 3, image.height * 2 // 3)).save(target, "JPEG", quality=70)


def geotag(path):
    path.write_bytes(taken_at(path, Position(35.0123, -40.0456)))


def renamed(photos, names):
    """The same photos, after these landmarks got new names."""
    return {
        key: photo | {"landmark_name": names.get(photo["landmark"], photo["landmark_name"])}
        for key, photo in photos.items()
    }


def as_released(installation):
    """Forget what the first version did not record."""
    engine = create_engine(f"sqlite:///{installation.data / 'catalogue.db'}")
    with engine.begin() as sql:
        sql.execute(text("DELETE FROM removals WHERE with_landmark"))
        for table in ("photos", "removals"):
            sql.execute(text(f"UPDATE {table} SET fingerprint = NULL"))
    engine.dispose()


@pytest.mark.quick
def test_a_renamed_folder_is_the_same_landmark(city, town):
    city.load()
    photos = city.photos()
    city("photo", "delete", photos[f"{TOWER}/left.jpg"]["id"])
    city("photo", "edit", photos[f"{TOWER}/front.jpg"]["id"], "--hide")
    city("landmark", "edit", FORT, "--name", "The Keep")
    before = city.photos()
    city.move(TOWER, "belfry")
    city.move(FORT, "castle")
    (city.root / "landmarks.csv").write_text("folder,description\nbelfry,Tall\n")
    city.load()
    assert city.photos() == renamed(before, {TOWER: "Belfry"})
    assert before[f"{TOWER}/front.jpg"]["hidden"]
    assert city.landmarks("name") == {TOWER: "Belfry", FORT: "The Keep", HALL: "Town Hall"}
    assert city.landmarks("description")[TOWER] == "Tall"

    shutil.rmtree(city.root / "belfry")
    city.put(town.views[TOWER], "belfry/new.jpg")
    city.put(town.unknown, f"{TOWER}/another.jpg")
    city.load()
    assert city.landmarks() == AS_FILED | {f"{TOWER}-2": 1}
    assert city.landmarks("name")[f"{TOWER}-2"] == "Clock Tower"


def test_swapped_folders_swap_their_names(city):
    city.load()
    before = city.photos()
    for old, new in [(TOWER, "x"), (FORT, TOWER), ("x", FORT)]:
        city.move(old, new)
    for _ in range(2):
        city.load()
        assert city.photos() == renamed(before, {TOWER: "Old Fort", FORT: "Clock Tower"})
        assert city.landmarks("name") == {TOWER: "Old Fort", FORT: "Clock Tower", HALL: "Town Hall"}


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ({f"{TOWER}/left.jpg": f"{FORT}/moved.jpg"}, {TOWER: 2, FORT: 4, HALL: 3}),
        ({f"{TOWER}/left.jpg": "annex/left.jpg"}, {TOWER: 2, "annex": 1, FORT: 3, HALL: 3}),
        ({f"{TOWER}/left.jpg": "annex/left.jpg", TOWER: "belfry"}, {TOWER: 2, "annex": 1, FORT: 3, HALL: 3}),
        ({TOWER: f"{FORT}/{TOWER}"}, {TOWER: 0, FORT: 6, HALL: 3}),
        ({f"{TOWER}/left.jpg": f"{FORT}/moved.jpg", FORT: "castle"}, {TOWER: 2, FORT: 4, HALL: 3}),
        ({name: f"Here/2024/{name}" for name in AS_FILED}, AS_FILED),
        ({name: f"Here/new {name}" for name in AS_FILED}, AS_FILED),
        ({name: f"new {name}" for name in AS_FILED}, AS_FILED),
        ({TOWER: f"towers/{TOWER}"}, AS_FILED),
    ],
    ids=[
        "moved",
        "split",
        "split and renamed",
        "merged",
        "moved and renamed",
        "down",
        "down and renamed",
        "all",
        "one",
    ],
)
def test_photos_follow_their_files(city, moves, expected):
    city.load()
    ids = {photo["id"] for photo in city.photos().values()}
    for old, new in moves.items():
        city.move(old, new)
    for _ in range(2):
        assert "warning" not in city.load().err
        assert city.landmarks() == expected
    assert {photo["id"] for photo in city.photos().values()} == ids
    assert not {"Here", "Towers", "2024"} & set(city.landmarks("name").values())
    city.sightmark("check")


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("how", [shutil.copy, resized])
def test_folders_of_copies_are_passed_over(city, town, how, later):
    if later:
        city.load()
    for view in ("left", "front", "right"):
        city.put(f"{TOWER}/{view}.jpg", f"a {TOWER}/{view}.jpg", how)
        for landmark in AS_FILED:
            city.put(f"{landmark}/{view}.jpg", f"zzz/{landmark} {view}.jpg", how)
    for landmark in (FORT, HALL):
        city.put(f"{landmark}/left.jpg", f"Aunt Mary/{landmark}.jpg", how)
    city.put(town.unknown, "Aunt Mary/in no album.jpg")
    printed = city.load()
    assert city.landmarks("name") == {TOWER: "Clock Tower", FORT: "Old Fort", HALL: "Town Hall"}
    assert city.landmarks() == AS_FILED
    assert (printed.out.count("passed over"), printed.err) == (3, "")


def test_a_selection_imported_by_itself_takes_no_name(city, town, tmp_path):
    city.load()
    for name, photo in [
        ("mine", f"{TOWER}/left"),
        ("mine", f"{FORT}/left"),
        ("two", f"{HALL}/left"),
        ("two", f"{HALL}/right"),
    ]:
        city.put(f"{photo}.jpg", f"../other/{name}/{photo.replace('/', ' ')}.jpg")
    assert city.load(root=tmp_path / "other").out.count("passed over") == 2
    assert city.landmarks("name") == {TOWER: "Clock Tower", FORT: "Old Fort", HALL: "Town Hall"}


@pytest.mark.parametrize("year", ["Photos from 2024", "Fotos von 2024", "2024 年の写真", "Lluniau o 2024", "Best of"])
def test_a_year_folder_beside_one_album(city, town, year):
    for landmark in (FORT, HALL):
        city.move(f"{landmark}/left.jpg", f"{year}/{landmark}.jpg")
        shutil.rmtree(city.root / landmark)
    shutil.copytree(city.root / TOWER, city.root / year, dirs_exist_ok=True)
    city.load()
    assert city.landmarks() == {TOWER: 3}


def test_bins_and_snapshots_at_any_depth(city, town):
    for name in ("#recycle", "#snapshot/GMT-1/x", f"{TOWER}/@Recycle", f"{TOWER}/a/.stversions", "Trash", "~snapshot"):
        city.put(town.unknown, f"{name}/old.jpg")
    assert city.load().out.count("a recycle bin or a snapshot") == 1
    assert city.landmarks() == AS_FILED


@pytest.mark.parametrize("released", [False, True])
def test_what_was_removed_stays_away(city, installation, released):
    city.load()
    photos = city.photos()
    city("photo", "delete", photos[f"{TOWER}/left.jpg"]["id"])
    city("photo", "edit", photos[f"{TOWER}/right.jpg"]["id"], "--background")
    city("landmark", "delete", FORT)
    before = city.photos()
    if released:
        as_released(installation)
        city.load()
    for path in city.root.glob("*/*.jpg"):
        geotag(path)
    city.move(FORT, "castle")
    city.put(f"{TOWER}/left.jpg", f"{HALL}/copy.jpg", resized)
    city.move(TOWER, "belfry")
    city.load()
    city.load("--background")
    assert city.photos() == renamed(before, {TOWER: "Belfry"})
    assert city.landmarks() == {TOWER: 1, HALL: 3}

    city("landmark", "add", FORT)
    city.load()
    assert city.landmarks() == {TOWER: 1, FORT: 3, HALL: 3}


def test_a_copy_of_a_hidden_photo_is_hidden(city):
    city.load()
    hidden = city.photos()[f"{TOWER}/left.jpg"]["id"]
    city("photo", "edit", hidden, "--hide")
    city.put(f"{TOWER}/left.jpg", f"{TOWER}/small.jpg", resized)
    city.load()
    assert {name for name, photo in city.photos().items() if photo["hidden"]} == {
        f"{TOWER}/left.jpg",
        f"{TOWER}/small.jpg",
    }
    city("photo", "edit", hidden, "--show")
    assert not city.photos()[f"{TOWER}/left.jpg"]["hidden"]


@pytest.mark.parametrize("door", ["import", "photo add"])
@pytest.mark.parametrize("sidecar", [False, True])
def test_a_geotagged_photo_takes_its_new_position(city, installation, sidecar, door):
    city.load()
    as_released(installation)
    before = city.photos()
    for path in list((city.root / TOWER).iterdir()):
        if sidecar:
            content = {"geoData": {"latitude": 35.0123, "longitude": -40.0456}}
            path.with_suffix(".jpg.supplemental-metadata.json").write_text(json.dumps(content))
        else:
            geotag(path)
    printed = (
        city.load() if door == "import" else city("photo", "add", *(city.root / TOWER).iterdir(), "--landmark", TOWER)
    )
    assert "json" not in printed.out + printed.err
    assert city.photos() == before
    assert city.landmarks("position")[TOWER] == {"lat": 35.012, "lon": -40.046}


def test_a_photo_that_was_turned_upright_replaces_itself(city):
    path = city.root / TOWER / "left.jpg"
    upright = path.read_bytes()
    Image.open(path).rotate(90, expand=True).save(path)
    city.load()
    sideways = city.photos()[f"{TOWER}/left.jpg"]
    path.write_bytes(upright)
    city.load()
    assert city.landmarks() == AS_FILED
    assert city.photos()[f"{TOWER}/left.jpg"]["digest"] != sideways["digest"]


def test_swapped_coordinates_are_refused_at_every_door(city):
    (city.root / "landmarks.csv").write_text(
        f"folder,name,lat,lon\n{TOWER},Clock,-40.001,35.001\n{FORT},,35.002,-40.002\n"
    )
    assert "swapped. Is it 35.001, -40.001?" in city.load().err
    assert city.landmarks("name")[TOWER] == "Clock"
    assert city.landmarks("position")[FORT] == {"lat": 35.002, "lon": -40.002}
    assert "swapped" in city("landmark", "edit", HALL, "--at", "-40,35", status=1).err
    assert "sign" in city("landmark", "add", "new", "--at", "35,40", status=1).err
    city("landmark", "add", "far", "--at", "10,10")
    (here,) = city.sightmark("city", "list", "--json").json
    assert here["radius_km"] == 15
    assert Position(**here["centre"]).km_to(Position(35, -40)) < 1


@pytest.mark.parametrize("cause", ["not in a landmark's folder", "damaged"])
def test_an_import_with_no_usable_photo_says_why_once_and_leaves_no_city(city, town, tmp_path, cause):
    flat = tmp_path / "flat"
    (inner := flat / "a" if cause == "damaged" else flat).mkdir(parents=True)
    (flat / "landmarks.csv").write_text("folder,name\na,A\n")
    for number in range(8):
        (inner / f"{number}.jpg").write_bytes(town.unknown.read_bytes()[: 9000 + number])
    printed = city("import", flat, status=1)
    assert (printed.out + printed.err).count(cause) == 1
    assert city.sightmark("city", "list", "--json").json == []
