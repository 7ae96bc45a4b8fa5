"""Browsing a city with no photo."""

import json
from dataclasses import replace

import httpx
import numpy as np

from sightmark.geo import Position

CROWD = 3000


def nearest_first(town, here):
    return [each.name for each in sorted(town.landmarks, key=lambda each: here.km_to(each.position))]


def crowded(relay, centre):
    """The town lists so many landmarks, each 10 m further north."""

    def meddle(request, reply):
        if "/landmarks?" not in request.path:
            return reply
        asked = httpx.URL(request.path).params
        numbers = [number for number in range(CROWD) if asked.get("q", "") in f"House {number}"]
        start = int(asked.get("after", 0))
        end = start + int(asked["limit"])
        page = [
            {"id": str(n), "name": f"House {n}", "position": {"lat": centre.lat + 9e-5 * n, "lon": centre.lon}}
            for n in numbers[start:end]
        ]
        after = str(end) if numbers[end:] else None
        return replace(reply, status=200, body=json.dumps({"landmarks": page, "next": after}).encode())

    relay.meddle = meddle


def test_home_lists_the_city_nearest_first_and_each_landmark_has_a_page(app, town, building):
    app.until(lambda: app.tiles == nearest_first(town, town.centre))
    assert app.shows("0 of 6 seen")
    last = next(each for each in town.landmarks if each.name == app.tiles[-1])
    app.guide.moved(here := Position(last.position.lat - 0.0018, last.position.lon), 5)
    app.until(lambda: app.tiles == nearest_first(town, here))
    app.see("200 m north")

    app.tap(last.name)
    app.see(last.description)
    assert app.shows("200 m north of you")
    app.tap("Map")
    assert app.device.links[0].startswith(f"geo:{last.position.lat:.6f}")
    assert not app.shows("Seen")

    app.photograph(town.views[building.id])
    app.tap("About this landmark")
    app.see("Seen · Today")
    app.guide.navigation.go_home()
    app.see("1 of 6 seen")
    app.tap(building.name)
    app.tap("Your photo")
    app.see("Did we get it right?")


def test_a_tile_shows_its_cover_upright_and_a_picture_opens_and_zooms(app, town):
    from kivy.tests.common import UnitTestTouch

    from sightmark_client.app.ui.photo_view import PhotoView, Zoom

    tile = app.pictures()[0]
    left, bottom = map(round, tile.to_window(*tile.pos))
    screen = app.screenshot()
    top = screen.height - bottom - tile.height
    red, _, blue = np.asarray(screen.crop((left + 16, top + 2, left + tile.width - 16, top + 8))).mean(axis=(0, 1))
    assert blue > red + 40, "the sky is at the top"

    app.tap(app.tiles[0])
    app.until(lambda: app.widgets(PhotoView)[0].pixels is not None)
    app.tap("Enlarge the picture")
    (zoom,) = app.widgets(Zoom)
    touch = UnitTestTouch(5, 400)
    touch.is_double_tap = True
    touch.touch_down()
    touch.touch_up()
    app.swipe((20, 300), (340, 300))
    assert (round(zoom.scale, 3), round(zoom.x)) == (2.5, 0), "it cannot be dragged off the screen"


def test_of_thousands_only_what_is_looked_at_is_fetched_and_built(launch, relay, town):
    from sightmark_client.app.ui.scrolling import Scroller

    crowded(relay, town.centre)
    app = launch(relay.url)
    app.see("Choose a city")
    app.guide.moved(town.centre, 5)
    app.see("House 0")
    assert len(relay.asked_for("/landmarks?")) == 1
    assert app.tiles[:3] == ["House 0", "House 1", "House 2"]

    app.type("Search by name", "House 2999")
    app.until(lambda: app.tiles == ["House 2999"])
    app.type("Search by name", "")
    app.see("House 0")

    (view,) = app.widgets(Scroller)
    app.swipe((180, 150), (180, 600))
    assert app.guide.navigation.home.scrolled > 400
    view.scroll_y = 0
    app.see("House 100")
    assert "House 99" in app.tiles, "the list has grown, and has not jumped"
    assert len(shown := app.tiles) <= 16

    app.guide.moved(Position(town.centre.lat + 0.002, town.centre.lon), 1)
    app.tap("House 97")
    app.see("Map")
    app.press_back()
    app.until(lambda: "House 97" in app.tiles)
    assert set(app.tiles) & set(shown), "the place is kept"
    assert app.tiles == sorted(app.tiles, key=lambda name: int(name.split()[1]))


def test_a_list_that_could_not_be_loaded_comes_with_the_connection(app, launch, relay, building):
    relay.go_offline()
    app = launch()
    app.see("No connection")
    assert app.shows("Point at a landmark")
    relay.go_online()
    app.pause_and_resume()
    app.see(building.name)
