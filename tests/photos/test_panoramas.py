"""A panorama is refused by name in every door, and nothing else is."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from sightmark.errors import PanoramaError
from sightmark.photos import read_photo, refuse_panorama
from sightmark_client import Client
from sightmark_server import Sightmark
from tests.api.talking import connect, refusal

pytestmark = pytest.mark.slow

SPHERE_XMP = b'<rdf:Description GPano:ProjectionType="equirectangular"/>'


@pytest.fixture(scope="module")
def scene(town):
    with Image.open(town.views["old_fort"]) as image:
        return image.copy()


@pytest.fixture
def panorama(scene, tmp_path):
    scene.resize((2500, 500)).save(path := tmp_path / "sweep.jpg")
    return path


def read(image, **options):
    image.save(file := io.BytesIO(), "JPEG", **options)
    return read_photo(file.getvalue())


def between_bands(scene, size, colour):
    sheet = Image.new("RGB", size, colour)
    sheet.paste(scene.resize((size[0], size[1] // 3)), (0, size[1] // 3))
    return sheet


@pytest.mark.parametrize("size", [(3840, 2160), (4032, 2016), (4000, 1800), (2520, 1080), (904, 2316), (400, 1400)])
def test_wide_photos_and_screenshots_pass(scene, size):
    for image in (ImageOps.fit(scene, size), ImageOps.pad(scene, size), between_bands(scene, size, "black")):
        assert refuse_panorama(photo := read(image)) is photo


def test_a_screen_with_grey_bars_a_framed_photo_and_a_short_sweep_are_no_spheres(scene):
    framed = read(ImageOps.expand(scene.resize((3800, 1800)), 100, "gray"))
    for photo in (framed, read(between_bands(scene, (2880, 1440), "gray")), read(scene, xmp=SPHERE_XMP)):
        assert refuse_panorama(photo) is photo


def test_a_sphere_is_known_by_its_metadata_or_by_its_poles(scene):
    for photo in (read(scene.resize((1000, 500)), xmp=SPHERE_XMP), read(between_bands(scene, (3600, 1800), "gray"))):
        with pytest.raises(PanoramaError, match="360-degree panorama: export"):
            refuse_panorama(photo)


@pytest.mark.parametrize("turns", [0, 1])
def test_a_sweep_is_refused_either_way_up(panorama, turns):
    with pytest.raises(PanoramaError, match="panorama: crop it"):
        refuse_panorama(read_photo(panorama.read_bytes()).turned(turns))


def test_the_library_refuses_one(own_town, town, panorama, tmp_path):
    folder = shutil.copytree(town.references / "old_fort", tmp_path / "photos/old_fort")
    shutil.copy(panorama, folder)
    with Sightmark(own_town.data) as guide:
        for report in (guide.import_folder(folder.parent, "new"), guide.evaluate(folder.parent, budgets=[64])):
            [(name, reason)] = report.skipped
            assert name.endswith("sweep.jpg") and "panorama" in reason
        with pytest.raises(PanoramaError):
            guide.add_photo(np.asarray(Image.open(panorama)), city=town.city, landmark="old_fort")
        with pytest.raises(PanoramaError):
            guide.search(panorama, town.city)


def test_the_server_the_client_and_the_command_refuse_one(server, installation, town, panorama, tmp_path):
    with connect(server, server.token) as http:
        for route in ("search", "explain", f"cities/{town.city}/photos"):
            reply = http.post(f"/v1/{route}?city={town.city}&landmark=old_fort", content=panorama.read_bytes())
            assert "crop it" in refusal(reply, 422, "panorama")
    with Client(server.url, cache=tmp_path / "cache") as client:
        for call in (client.search, client.sign):
            with pytest.raises(PanoramaError):
                call(panorama, town.city)
    assert "panorama" in installation.run("query", panorama, "--server", server.url, status=1).stderr


def test_one_that_an_earlier_release_stored_is_kept_and_rebuilt(own_town, town, panorama, tmp_path, monkeypatch):
    (folder := tmp_path / "photos/sweep").mkdir(parents=True)
    shutil.copy(panorama, folder)
    with Sightmark(own_town.data) as guide:
        with monkeypatch.context() as earlier:
            earlier.setattr("sightmark_server.store.extraction.refuse_panorama", lambda photo: photo)
            assert guide.import_folder(folder.parent, town.city).added == 1
        for segment in own_town.data.rglob("*.segment"):
            segment.unlink()
        guide.check()
        assert guide.check().findings == []
        again = guide.import_folder(folder.parent, town.city)
        assert (again.present, again.skipped) == (1, [])
        assert "sweep" in {each.landmark for each in guide.search(town.unknown, town.city, top=100).references}
