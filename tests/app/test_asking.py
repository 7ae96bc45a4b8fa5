import json
import threading
from dataclasses import replace

import httpx
import pytest
from PIL import Image

from sightmark.geo import Position
from sightmark.signature.coding import decode
from tests.app.test_correcting import feedback_sent
from tests.client.relay import Relay


def rewriting(relay, text, **fields):
    """Have the server's JSON replies to paths that hold `text` say something else."""

    def meddle(request, reply):
        if text not in request.path:
            return reply
        return replace(reply, body=json.dumps(json.loads(reply.body) | fields).encode())

    relay.meddle = meddle


@pytest.mark.quick
def test_one_tap_gives_the_whole_answer(app, relay, town, building):
    from sightmark_client.app.ui.photo_view import PhotoView

    here = Position(building.position.lat - 0.0027, building.position.lon + 0.000013)
    app.guide.moved(here)
    app.photograph(town.views[building.id])
    app.see(building.description)
    (body,) = relay.bodies
    assert app.shows(building.name)
    assert app.shows("sure")
    assert app.shows("300 m north of you")
    assert app.shows(f"{len(body)} bytes sent instead of {town.views[building.id].stat().st_size / 1000:.0f} KB")
    app.until(lambda: app.widgets(PhotoView)[0].pixels is not None and app.pictures())
    assert app.widgets(PhotoView)[0].region == app.latest.match.region is not None

    app.tap("Map")
    app.tap("Read more")
    assert app.device.links[0].startswith(f"geo:{building.position.lat:.6f},{building.position.lon:.6f}?")
    assert app.device.links[1] == building.link
    app.tap("Right")
    app.press_back()
    app.until(lambda: app.latest.verdict.sent)
    assert feedback_sent(relay) == [{"right": True, "landmark": building.id}]

    # All that left the device: a signature, the verdict, and positions to two decimals.
    assert decode(body).words.size
    assert len([request for request in relay.requests if request.body]) == 2
    positions = [httpx.URL(request.path).params for request in relay.asked_for("lat=")]
    assert positions
    assert all(len(sent[axis].partition(".")[2]) <= 2 for sent in positions for axis in ("lat", "lon"))


def test_data_saver_loads_no_thumbnail(launch, relay, town, building):
    app = launch(relay.url)
    app.tap("Settings")
    app.tap("Data saver")
    app.press_back()
    app.guide.moved(town.centre)
    app.tap(building.name)
    app.see(building.description)
    app.photograph(town.views[building.id])
    app.see(building.description)
    app.tap("Wrong")
    app.see(town.landmarks[1].name)
    app.guide.navigation.go_home()
    app.until(lambda: feedback_sent(relay))
    assert not relay.asked_for("/thumbnail")


def test_strange_blank_and_broken_photos_get_advice(app, relay, town, tmp_path):
    app.photograph(town.unknown)
    app.see("Not one we know")
    assert app.shows("Fit the whole front")

    Image.new("RGB", (800, 600), "gray").save(tmp_path / "blank.jpg")
    app.photograph(tmp_path / "blank.jpg", "Take another")
    app.see("Too little detail")
    assert len(relay.bodies) == 1

    (tmp_path / "notes.jpg").write_text("not a photo")
    app.photograph(tmp_path / "notes.jpg", "Take another")
    app.see("That photo cannot be used")
    assert app.shows("Ready")

    Image.new("RGB", (2500, 500), "gray").save(tmp_path / "sweep.jpg")
    app.photograph(tmp_path / "sweep.jpg")
    app.see("It is a panorama. Crop it")


def test_a_slow_search_shows_progress_and_can_be_cancelled(app, relay, town, building, tmp_path):
    release = threading.Event()
    relay.once("/search", lambda reply: release.wait(30) and reply)
    app.photograph(town.views[building.id])
    app.see("Asking the guide")
    app.tap("Cancel")
    release.set()
    assert app.shows("Ready")

    app.photograph(town.views[town.landmarks[1].id])
    app.see(town.landmarks[1].description)
    assert len(app.guide.journal.sightings) == len(list((tmp_path / "app" / "sightings").iterdir())) == 1


def test_server_text_stays_text_and_only_web_links_open(app, relay, town, building):
    from kivy.uix.label import Label

    text = "[size=900][ref=x]Café[/ref] &amp; [font=nowhere]東京 القاهرة"
    rewriting(relay, "/landmarks/", description=text + "\x00\ud800" + "long " * 5000, link="intent://x#Intent;end")
    app.photograph(town.views[building.id])
    app.see(text)
    assert app.screenshot().getbbox()
    assert not any(label.markup for label in app.widgets(Label))
    assert not app.shows("Read more")


def test_the_model_is_downloaded_only_after_its_size_is_shown(launch, server_with_model, town, building):
    with Relay(server_with_model.url) as relay:
        app = launch(relay.url)
        size = httpx.get(f"{server_with_model.url}/v1/model").json()["bytes"]
        app.see("Take Demoville offline")
        assert not app.shows("Sharper recognition"), "one question at a time"
        app.tap("Not now")
        app.see(f"download of {size / 1000:.0f} KB")
        app.tap("Not now")
        app.photograph(town.views[building.id])
        app.see(building.description)
        assert not relay.asked_for("/models/")

        app = launch()
        app.until(lambda: app.guide.visit.model.offer)
        app.settle()
        assert not app.shows("Sharper recognition")
        app.tap("Settings")
        app.tap("Download")
        app.see("Downloaded and in use")
        app.press_back()
        app.photograph(town.views[building.id])
        app.see(building.description)
        assert [decode(body).code is not None for body in relay.bodies] == [False, True]


def test_a_hidden_best_photo_gives_way_to_the_cover_or_to_none(visit_village, village, relay, town, building):
    from sightmark_client.app.ui.images import Thumbnail

    view = town.views[building.id]
    asked = village.operator.post("/v1/search", params={"city": village.id}, content=view.read_bytes())
    village.change(f"/photos/{asked.json()['match']['photo']}", hidden=True)
    cover = village.get(f"/landmarks/{building.id}")["cover"]
    app = visit_village()
    app.pictures()
    relay.requests.clear()
    app.photograph(view)
    app.see(building.description)
    app.pictures()
    assert relay.asked_for(f"/photos/{cover}/thumbnail")

    village.change(f"/photos/{cover}", hidden=True)
    app.photograph(view, "Take another")
    app.until(lambda: len(app.guide.journal.sightings) == 2 and app.shows(building.description))
    app.until(lambda: app.guide.pictures._failed)
    assert app.widgets(Thumbnail)[0].texture is None
    assert not app.shows("no picture")
