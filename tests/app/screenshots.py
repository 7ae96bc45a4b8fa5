"""Draws the manual's pictures of the app, from the real app on the demo town: `python -m tests.app.screenshots`."""

import os
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw

from sightmark.geo import Position
from sightmark_server.demo.town import draw_town
from tests.client.relay import Relay
from tests.support.installation import Installation

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"
WIDTH, HEIGHT, GAP, CORNER = 360, 740, 24, 20
FADED_SECONDS = 1.2  # By then a scroll bar has gone.


def still(app):
    end = time.monotonic() + FADED_SECONDS
    app.until(lambda: time.monotonic() > end and not app.guide.navigation.notice)
    return app.screenshot()


def save(name, *screens):
    scale = screens[0].width // WIDTH
    sheet = Image.new("RGBA", ((len(screens) * (WIDTH + GAP) - GAP) * scale, HEIGHT * scale))
    outline = Image.new("L", screens[0].size)
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, *outline.size), CORNER * scale, fill=255)
    for number, screen in enumerate(screens):
        sheet.paste(screen, (number * (WIDTH + GAP) * scale, 0), outline)
    sheet.reduce(scale).save(IMAGES / name, optimize=True)


def tour(home, town, relay):
    from tests.app.driver import Driver

    tower, hall, dome = town.landmarks[:3]
    app = Driver(home, server=relay.url)
    app.see("Ready")
    app.guide.moved(Position(tower.position.lat - 0.0006, tower.position.lon + 0.0005), 5)
    app.photograph(town.views[tower.id])
    app.see(tower.description)
    answer = still(app)
    app.photograph(town.unknown, "Take another")
    app.see("Not one we know")
    miss = still(app)
    app.tap("Pick from the list")
    choice = still(app)
    app.press_back()
    app.tap("Crop and ask again")
    crop = still(app)
    app.guide.navigation.go_home()
    save("app.png", still(app), answer, miss)

    app.photograph(town.views[hall.id])
    app.see(hall.description)
    relay.go_offline()
    app.photograph(town.views[dome.id], "Take another")
    app.see("Saved for later")
    app.press_back()
    relay.go_online()
    app.pause_and_resume()
    app.tap("1 new answer")
    save("app-rescue.png", choice, crop, still(app))
    app.close()


if __name__ == "__main__":
    os.environ.update(KIVY_METRICS_DENSITY="2", LANGUAGE="en")
    with tempfile.TemporaryDirectory() as scratch:
        town, installation = draw_town(Path(scratch, "town")), Installation(Path(scratch, "server"))
        installation.run("import", town.references, "--city", town.city)
        with installation.serving() as server, Relay(server.url) as relay:
            tour(Path(scratch, "app"), town, relay)
