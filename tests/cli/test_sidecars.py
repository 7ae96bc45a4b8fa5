import json

import pytest

from sightmark.geo import Position
from sightmark_server.importing.folders.sidecars import Sidecars

LONG = "Screenshot_2024-05-17-12-00-01_of a long name_com.example"
XMP = '<x xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="51,45N" exif:GPSLongitude="1,15W"/>'


def takeout(lat, lon=2, **more):
    return json.dumps({"geoData": {"latitude": lat, "longitude": lon}, **more})


def position(folder, photo, files):
    for name, content in files.items():
        (folder / name).write_text(content)
    return Sidecars(folder.iterdir()).position_of(folder / photo)


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("IMG_1.jpg", "IMG_1.jpg.json"),
        ("IMG_1.JPG", "IMG_1.json"),
        ("IMG_1.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("PXL_20240517_120001123.PORTRAIT.jpg", "PXL_20240517_120001123.PORTRAIT.jpg.supplement.json"),
        ("IMG(1).jpg", "IMG.jpg(1).json"),
        ("IMG(1).jpg", "IMG(1).jpg.json"),
        ("IMG(2).jpg", "IMG.jpg.supplemental-metadata(2).json"),
        ("IMG_1-edited.jpg", "IMG_1.jpg.supplemental-metadata.json"),
        ("IMG-bearbeitet(1).jpg", "IMG.jpg(1).json"),
        (f"{LONG[:47]}.jpg", f"{LONG[:46]}.json"),
        (f"{LONG[:47]}(1).jpg", f"{LONG[:46]}(1).json"),
    ],
)
def test_takeouts_names(tmp_path, photo, sidecar):
    others = {name: takeout(9) for name in ("IMG.jpg.json", "IMG_10.jpg.json", "IMG_1.jpg(1).json", "metadata.json")}
    assert position(tmp_path, photo, others | {sidecar: takeout(1)}) == Position(1, 2)
    assert position(tmp_path, "IMG_100.jpg", {}) is None


def test_long_names_that_are_cut_alike(tmp_path):
    files = {
        f"{LONG[:46]}.json": takeout(1, title=f"{LONG}a.jpg"),
        f"{LONG[:46]}(1).json": takeout(3, title=f"{LONG}b.jpg"),
    }
    assert [position(tmp_path, f"{LONG}{end}.jpg", files).lat for end in "ab"] == [1, 3]


@pytest.mark.parametrize("sidecar", ["a.xmp", "a.jpg.xmp", "A.XMP"])
def test_xmp(tmp_path, sidecar):
    assert position(tmp_path, "a.jpg", {sidecar: XMP}) == Position(51.75, -1.25)


@pytest.mark.parametrize("content", [takeout(0, 0), takeout(91), takeout(None), "[]", "{", '{"geoData": 1}'])
def test_zeros_and_nonsense_are_no_position(tmp_path, content):
    assert position(tmp_path, "a.jpg", {"a.jpg.json": content}) is None


def test_the_cameras_position_stands_in_for_zeros(tmp_path):
    content = takeout(0, 0, geoDataExif={"latitude": 51.5, "longitude": 0})
    assert position(tmp_path, "a.jpg", {"a.jpg.json": content}) == Position(51.5, 0)
