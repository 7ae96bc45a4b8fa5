import shutil
from functools import partial

import cv2
import pytest

from sightmark_client.app.devices.desktop import Desktop

WIDE = (1100, 740)


@pytest.fixture
def desktop(launch, server, tmp_path):
    """Its webcam is a video file, so that no test switches a real camera on."""

    def start(**options):
        app = launch(server.url, device=partial(Desktop, webcam=str(tmp_path / "webcam.avi")), size=WIDE, **options)
        app.see("Ready")
        return app

    return start


def test_a_dropped_file_and_a_sample(desktop, town, tmp_path):
    first, second = town.landmarks[:2]
    app = desktop(samples=(town.views[second.id],))
    app.drop(shutil.copy(town.views[first.id], tmp_path / "façade [1].JPG"))
    app.see(first.description)
    app.drop(tmp_path)
    app.see("is not a file")
    app.tap(town.views[second.id].name)
    app.see(second.description)
    app.resize((360, 740))
    app.tap("Right")
    app.see("Thank you")


def test_the_file_dialog(desktop, town, building):
    app = desktop()
    app.device.folder = town.references
    app.tap("Open a file")
    app.tap("Parent folder")
    app.tap(town.samples.name)
    app.tap(town.views[building.id].name)
    app.see(building.description)


def test_the_file_dialog_builds_only_what_is_on_the_screen_and_reaches_the_last(desktop, town, building, tmp_path):
    from sightmark_client.app.ui.scrolling import Scroller

    (folder := tmp_path / "roll").mkdir()
    for number in range(300):
        (folder / f"{number:03}.jpg").symlink_to(town.views[building.id])
    app = desktop()
    app.device.folder = folder
    app.tap("Open a file")
    app.see("000.jpg")
    assert len(app.tiles) < 50
    app.widgets(Scroller)[0].scroll_y = 0
    app.tap("299.jpg")
    app.see(building.description)


def test_the_webcam(desktop, town, building, tmp_path):
    from sightmark_client.app.ui.photo_view import PhotoView

    app = desktop()
    app.tap("Take a photo")
    app.see("No camera found")
    app.press_back()

    frame = cv2.imread(str(town.views[building.id]))
    video = cv2.VideoWriter(str(tmp_path / "webcam.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, frame.shape[1::-1])
    for _ in range(300):
        video.write(frame)
    video.release()
    app.tap("Take a photo")
    app.until(lambda: app.widgets(PhotoView)[0].pixels is not None)
    app.tap("Take a photo")
    app.see(building.description)
