import multiprocessing
import os
import shutil
import unicodedata
from itertools import count
from pkgutil import resolve_name

import pillow_heif
import pytest
from PIL import Image

from sightmark.errors import OutOfMemoryError
from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.importing import importer
from sightmark_server.importing.workers.local import local_workers


@pytest.fixture
def folder(town, tmp_path):
    """Two landmarks with two photos each."""
    for landmark in ("clock_tower", "old_fort"):
        shutil.copytree(town.references / landmark, tmp_path / "photos" / landmark, ignore=lambda *_: ["right.jpg"])
    return tmp_path / "photos"


def listed(sightmark, kind, city="Here"):
    return {
        each["name" if kind == "photo" else "id"]: each
        for each in sightmark(kind, "list", "--city", city, "--json").json
    }


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_a_messy_folder(sightmark, town, folder):
    pillow_heif.register_heif_opener()
    cafe = folder / unicodedata.normalize("NFD", "Café [bold]Lumière") / "summer 2024"
    for made in (cafe, folder / "東京 タワー", folder / "nothing yet", folder / "__MACOSX"):
        made.mkdir(parents=True)
    shutil.copy(town.views["cafe_lumiere"], cafe / "no extension")
    Image.open(town.views["observatory"]).save(folder / "東京 タワー" / "really heic.JPG", "HEIF", quality=50)
    for litter in (".DS_Store", "old_fort/._front.jpg", "old_fort/Thumbs.db", "__MACOSX/a.jpg"):
        (folder / litter).write_bytes(b"\0\5\x16\7")
    fort = folder / "old_fort"
    (fort / "notes.txt").write_text("closed on Mondays")
    (fort / "empty.jpg").touch()
    (fort / "half.jpg").write_bytes(town.unknown.read_bytes()[:20_000])
    (fort / "gone.jpg").symlink_to("nowhere")
    (fort / "circle").symlink_to(folder)
    os.mkfifo(fort / "pipe.jpg")
    Image.new("RGB", (640, 480), "white").save(fort / "blank.png")
    Image.open(town.unknown).resize((4000, 2)).save(fort / "sliver.png")
    shutil.copy(fort / "front.jpg", fort / "front copy.jpg")
    shutil.copy(folder / "clock_tower/left.jpg", fort / "misfiled.jpg")
    shutil.copy(town.unknown, folder / "loose.jpg")
    (folder / "Landmarks.CSV").write_text("Name;Position\nOld Fort;34,99 -40,01\nMuseum;\n", "utf-8-sig")
    before = contents(folder)

    printed = sightmark("import", folder, "--city", "Here")

    assert "Added 7 photos (1 already there). Here now has 7 photos of 4 landmarks." in printed.out
    skipped = dict(line.strip().split(": ", 1) for line in printed.out.splitlines() if line.startswith("  "))
    causes = {
        "loose.jpg": "not in a landmark's folder",
        "nothing yet": "holds no photo",
        "old_fort/blank.png": "detail",
        "old_fort/circle": "link",
        "old_fort/empty.jpg": "empty",
        "old_fort/gone.jpg": "cannot be read",
        "old_fort/half.jpg": "damaged",
        "old_fort/notes.txt": "not a JPEG",
        "old_fort/pipe.jpg": "not an ordinary file",
        "old_fort/sliver.png": "panorama",
    }
    assert skipped.keys() == causes.keys()
    assert all(cause in skipped[name] for name, cause in causes.items()), skipped
    assert 'old_fort/misfiled.jpg: the same photo is also under "clock_tower"' in printed.err
    assert 'line 3: no folder with photos is called "Museum"' in printed.err
    landmarks = listed(sightmark, "landmark")
    assert landmarks.keys() == {"clock_tower", "old_fort", "Café [bold]Lumière", "東京 タワー"}
    assert landmarks["old_fort"]["position"] == {"lat": 34.99, "lon": -40.01}
    assert landmarks["clock_tower"]["position"] == {"lat": 35.0, "lon": -40.0}  # rounded from 35.0002, -40.0004
    assert contents(folder) == before


def test_a_repeat_keeps_edits_and_deletions_and_adds_what_is_new(sightmark, town, folder):
    table = folder / "landmarks.csv"
    table.write_text("folder,name,description\nclock_tower,Clock Tower,Tall\n")
    sightmark("import", folder, "--city", "Here")
    photos = listed(sightmark, "photo")
    sightmark("photo", "delete", photos["clock_tower/left.jpg"]["id"], "--city", "Here")
    sightmark("landmark", "delete", "old_fort", "--city", "Here")
    sightmark("landmark", "edit", "clock_tower", "--city", "Here", "--name", "Big Clock")
    shutil.copy(town.views["clock_tower"], folder / "clock_tower/new.jpg")
    table.write_text("folder,name,description\nclock_tower,Clock Tower,Very tall\n")

    printed = sightmark("import", folder, "--city", "Here")

    assert "Added 1 photo (1 already there)" in printed.out
    assert "clock_tower/left.jpg: deleted or moved" in printed.out
    assert listed(sightmark, "photo").keys() == {"clock_tower/front.jpg", "clock_tower/new.jpg"}
    landmarks = listed(sightmark, "landmark").values()
    assert [(each["name"], each["description"]) for each in landmarks] == [("Big Clock", "Very tall")]


def test_an_interrupted_import_goes_on_where_it_stopped(sightmark, town, monkeypatch):
    read_file = importer.read_file

    def until_ctrl_c(path):
        if path.parent.name == "town_hall":
            raise KeyboardInterrupt
        return read_file(path)

    with monkeypatch.context() as patch:
        patch.setattr(importer, "_BATCH_PHOTOS", 5)
        patch.setattr(importer, "read_file", until_ctrl_c)
        sightmark("import", town.references, "--city", "Here", "--workers", 1, status=130)
    assert "Added 8 photos (10 already there)" in sightmark("import", town.references, "--city", "Here").out


def test_a_photo_with_little_detail_is_kept_with_a_warning(sightmark, town, folder):
    faint = Image.new("RGB", (640, 480), "grey")
    faint.paste(Image.open(town.unknown).crop((250, 330, 294, 374)), (280, 200))
    faint.save(folder / "old_fort/far away.png")
    printed = sightmark("import", folder, "--city", "Here")
    assert "Added 5 photos" in printed.out
    assert "far away.png: too little detail" in printed.err


def test_background_photos_have_no_landmark(sightmark, town, folder):
    sightmark("import", folder, "--city", "Here", "--at", "-33.9,151.2")
    sightmark("import", town.samples, "--city", "Here", "--background")
    assert sum(photo["landmark"] is None for photo in listed(sightmark, "photo").values()) == 7
    (city,) = sightmark("city", "list", "--json").json
    assert (city["landmarks"], city["centre"]) == (2, {"lat": -33.9, "lon": 151.2})


def test_doubtful_positions_are_pointed_out(sightmark, town, tmp_path):
    (tmp_path / "bare/fort").mkdir(parents=True)
    Image.open(town.views["old_fort"]).save(tmp_path / "bare/fort/no position.png")
    assert "GPS cannot find it" in sightmark("import", tmp_path / "bare", "--city", "Here").err
    (tmp_path / "bare/landmarks.csv").write_text("folder,lat,lon\nfort,51.75,1.25\n")
    printed = sightmark("import", tmp_path / "bare", "--city", "Here", "--at", "51.75,-1.25")
    assert "172 km from the centre of Here: a sign seems wrong. Is it 51.75, -1.25?" in printed.err
    (tmp_path / "bare/landmarks.csv").write_text("folder,lat,lon\nfort,53.3,-1.25\n")
    assert '"fort" lies 172 km from the centre' in sightmark("import", tmp_path / "bare", "--city", "Here").err


def test_an_unusable_table_does_not_stop_the_photos(sightmark, folder):
    (folder / "landmarks.csv").write_bytes(b"PK\x03\x04\0\0")
    printed = sightmark("import", folder, "--city", "Here")
    assert "Added 4 photos" in printed.out
    assert "landmarks.csv: it is not text" in printed.out


def test_the_wrong_folder_makes_no_city(sightmark, town, tmp_path):
    assert "a folder of its own" in sightmark("import", town.samples, "--city", "Here", status=1).err
    assert "there is no folder" in sightmark("import", tmp_path / "typo", "--city", "Here", status=1).err
    assert sightmark("city", "list", "--json").json == []


def test_a_file_name_that_is_not_text_or_holds_escapes(sightmark, town, folder):
    shutil.copy(town.unknown, folder / "old_fort" / os.fsdecode(b"caf\xe9.jpg"))
    (folder / "old_fort" / "\x1b[2Jwipe\n.txt").write_text("x")
    printed = sightmark("import", folder, "--city", "Here")
    assert "Added 5 photos" in printed.out
    assert "\\x1b[2Jwipe .txt" in printed.out
    assert "old_fort/caf\ufffd.jpg" in listed(sightmark, "photo")


def test_worker_processes_give_what_threads_give_even_if_one_is_killed(town):
    photos = [path.read_bytes() for path in list(town.views.values())[:2]]
    with local_workers(default_vocabulary(), None, count=1, photos=1) as threads:
        expected = [threads.submit(data)() for data in photos]
    others = set(multiprocessing.active_children())
    with local_workers(default_vocabulary(), None, count=1, photos=1000) as processes:
        doomed = processes.submit(photos[0])
        (worker,) = set(multiprocessing.active_children()) - others
        worker.terminate()
        results = [doomed(), processes.submit(photos[1])()]
        assert "not a JPEG" in processes.submit(b"text")()
    for result, wanted in zip(results, expected, strict=True):
        assert (result.digest, result.entry.keypoint_count) == (wanted.digest, wanted.entry.keypoint_count)


@pytest.mark.parametrize("stage", ["matching.survey.read_file", "importer.read_file", "workers.local.read_photo"])
def test_a_lack_of_memory_costs_one_photo_and_is_named(sightmark, folder, monkeypatch, stage):
    target = f"sightmark_server.importing.{stage}"
    real, calls = resolve_name(target), count()

    def failing_once(*arguments, **options):
        if next(calls) == 0:
            raise OutOfMemoryError("too little free memory")
        return real(*arguments, **options)

    monkeypatch.setattr(target, failing_once)
    printed = sightmark("import", folder, "--city", "Here").out
    assert "Added 3 photos" in printed
    assert ".jpg: too little free memory" in printed
