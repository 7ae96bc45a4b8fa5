"""From a camera roll to folders, and from those to a city."""

import csv
import json
import os
import shutil

import pytest
from PIL import Image

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.photos.formats import register_heif
from sightmark_server import Sightmark
from sightmark_server.importing.folders.sidecars import position_beside
from tests.store.workshop import taken_at, write_small_model
from tests.support.installation import Installation

SIDECAR = Position(35.0021, -39.9987)
ODD_NAMES = ["=cmd|' x'!A1 <img src=x>.jpg", os.fsdecode(b"caf\xe9\nnew.jpg"), "é" * 125 + ".jpg"]


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def roll(town, tmp_path_factory):
    """A heap with no EXIF, and the landmark of each photo in it by its bytes. The town's buildings look much alike."""
    folder, shows = tmp_path_factory.mktemp("roll"), {}
    (folder / "day 2").mkdir()
    odd = dict(zip(sorted((town.references / "old_fort").iterdir()), ODD_NAMES, strict=True))
    for number, path in enumerate(sorted(town.references.glob("*/*.jpg"))):
        name = odd.get(path) or (f"day 2/img_{number // 2}.JPG" if number % 2 else f"IMG_{number // 2}.jpg")
        (folder / name).write_bytes(data := taken_at(path, None))
        shows[data] = path.parent.name
    register_heif()
    with Image.open(town.views["town_hall"]) as view:
        Image.frombytes("RGB", view.size, view.tobytes()).save(folder / "hall.heic", enc_params={"preset": "ultrafast"})
    shows[(folder / "hall.heic").read_bytes()] = "town_hall"
    (folder / "hall.heic.json").write_text(json.dumps({"geoData": {"latitude": SIDECAR.lat, "longitude": SIDECAR.lon}}))
    for name in ("stray.jpg", "stray copy.jpg"):
        shutil.copy(town.unknown, folder / name)
    (folder / "cut.jpg").write_bytes(town.unknown.read_bytes()[:3000])
    (folder / "clip.mov").write_bytes(b"\0\0\0\x14ftypqt  " + bytes(99))
    return folder, shows


@pytest.fixture(scope="module")
def sorted_roll(roll, tmp_path_factory):
    """The output, what the command printed, and the heap's files before."""
    home, before = tmp_path_factory.mktemp("sorted"), files_in(roll[0])
    installation = Installation(home)
    printed = installation.run("sort", roll[0], "--output", home / "out").stdout
    assert not installation.data.exists()
    return home / "out", printed, before


def folders_by_landmark(output, shows):
    held = {
        folder: {shows[path.read_bytes()] for path in folder.iterdir() if path.suffix != ".xmp"}
        for folder in output.glob("group_*")
    }
    assert sorted(map(sorted, held.values())) == [[landmark] for landmark in sorted(set(shows.values()))]
    return {landmark: folder for folder, [landmark] in held.items()}


def test_each_landmark_gets_a_folder_and_nothing_is_lost_or_changed(roll, sorted_roll):
    (source, shows), (output, printed, before) = roll, sorted_roll
    folders = folders_by_landmark(output, shows)
    assert files_in(source) == before
    photos = [file for path, file in before.items() if path.suffix not in (".json", ".mov")]
    copies = {path: file for path, file in files_in(output).items() if path.parent != output and path.suffix != ".xmp"}
    assert sorted(copies.values()) == sorted(photos)
    assert len({path.name.casefold() for path in copies}) == len(photos)
    assert sorted(path.name for path in (output / "_unsorted").iterdir()) == ["cut.jpg", "stray copy.jpg", "stray.jpg"]
    assert position_beside(folders["town_hall"] / "hall.heic").km_to(SIDECAR) < 0.001
    for told in ("19 photos into 6 groups", "clip.mov: a video", "cut.jpg: the photo is damaged", "model install"):
        assert told in printed
    sheet = (output / "contact_sheet.html").read_text("utf-8")
    assert sheet.count("<img ") == len(photos) - 1


def test_the_output_imports_after_renaming_merging_and_deleting(roll, sorted_roll, tmp_path):
    output = shutil.copytree(sorted_roll[0], tmp_path / "out")
    folders = folders_by_landmark(output, roll[1])
    names = {"town_hall": "Hôtel de Ville", "old_fort": "The Fort", "observatory": "Merged"}
    with (output / "landmarks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["folder"]: row for row in csv.DictReader(file)}
    assert not any(cell.startswith("=") for row in rows.values() for cell in row.values())
    for landmark, name in names.items():  # and the column of folders stays as it was
        rows[folders[landmark].name]["name"] = name
    with (output / "landmarks.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows["group_001"], *(row.values() for row in rows.values())])
    for landmark in ("town_hall", "old_fort", "clock_tower"):
        folders[landmark].rename(output / landmark)
    for path in list(folders["observatory"].iterdir()):
        path.rename(output / "clock_tower" / path.name)
    for landmark in ("observatory", "cafe_lumiere"):
        shutil.rmtree(folders[landmark])

    with Sightmark(tmp_path / "data") as guide:
        report = guide.import_folder(output, "town")
        held = {each.id: (each.name, each.photos) for each in guide.landmarks("town")}
    unnamed = folders["grand_theatre"].name
    assert held == {
        "town_hall": ("Hôtel de Ville", 4),
        "old_fort": ("The Fort", 3),
        "clock_tower": ("Merged", 6),
        unnamed: (f"Group {unnamed[-3:]}", 3),
    }
    assert [name for name, _ in report.skipped] == ["_unsorted"]
    assert [warning.partition(",")[0] for warning in report.warnings] == [
        f"Group {unnamed[-3:]}: visitors will see this name"
    ]


def test_twins_are_parted_by_their_positions_also_with_a_model(town, tmp_path):
    here, there = town.centre, Position(town.centre.lat + 0.01, town.centre.lon)
    views = [*sorted((town.references / "town_hall").iterdir()), town.views["town_hall"]]
    (source := tmp_path / "heap").mkdir()
    for name, path, position in zip("abcd", views, (here, there, here, there), strict=True):
        (source / f"{name}.jpg").write_bytes(taken_at(path, position))
    with Sightmark(tmp_path / "data") as guide:
        guide._service.models.install(write_small_model(tmp_path / "model.onnx"))
        steps = []
        twins = guide.sort_folder(source, tmp_path / "twins", progress=lambda done, total: steps.append(done / total))
        (source / "d.jpg").write_bytes(taken_at(views[3], here))
        stale = guide.sort_folder(source, tmp_path / "stale")
    assert {group.position: sorted(group.photos) for group in twins.groups} == {
        here: ["a.jpg", "c.jpg"],
        there: ["b.jpg", "d.jpg"],
    }
    assert (twins.used_model, steps == sorted(steps), steps[0], steps[-1]) == (True, True, 0, 1)
    assert [(len(group.photos), group.position) for group in stale.groups] == [(4, here)]


def test_a_refusal_or_an_interruption_leaves_everything_as_it_was(town, tmp_path):
    (source := tmp_path / "heap").mkdir()
    (source / "cut.jpg").write_bytes(town.unknown.read_bytes()[:3000])

    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    with Sightmark(tmp_path / "data") as guide:
        with pytest.raises(InputError, match="damaged"):
            guide.sort_folder(source, tmp_path / "out")
        shutil.copy(town.unknown, source)
        for output in (source, source / "below", tmp_path, town.unknown):
            with pytest.raises(ConflictError):
                guide.sort_folder(source, output)
        with pytest.raises(KeyboardInterrupt):
            guide.sort_folder(source, tmp_path / "out", progress=interrupt)
        assert sorted(path.name for path in tmp_path.rglob("*")) == ["cut.jpg", "heap", town.unknown.name]
        assert guide.sort_folder(source, tmp_path / "out").unsorted == ["cut.jpg", town.unknown.name]
