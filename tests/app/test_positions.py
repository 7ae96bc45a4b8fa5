"""Which position a photo is asked with, and how accurate it is taken to be."""

import json

import pytest

from sightmark.geo import Fix, Position
from sightmark_client.app.state.tracking import Tracker
from tests.client.test_positions import ELSEWHERE, HERE, sent, with_a_look_alike
from tests.store.workshop import taken_at


@pytest.fixture
def from_elsewhere(town, building, tmp_path):
    (path := tmp_path / "elsewhere.jpg").write_bytes(taken_at(town.views[building.id], ELSEWHERE, accuracy=7))
    return path


def answered(app, count=1):
    app.until(lambda: sum(each.answer is not None for each in app.guide.journal.sightings) == count)
    return app.guide.journal.sightings[0]


def test_a_fix_grows_vague_and_then_lapses():
    def after(seconds):
        (tracker := Tracker()).note(Fix(HERE, 10), seconds)
        return tracker.fix

    assert after(600).accuracy > 800 > after(0).accuracy >= 10
    assert after(1000) is None


def test_a_vague_fix_replaces_a_sharp_one_only_if_the_device_has_moved():
    (tracker := Tracker()).note(Fix(HERE, 10), 0)
    tracker.note(Fix(Position(HERE.lat + 0.003, HERE.lon), 1000), 0)
    tracker.note(Fix(ELSEWHERE, 5), 600)
    assert tracker.fix.position == HERE
    tracker.note(Fix(ELSEWHERE, 1000), 0)
    assert tracker.fix.position == ELSEWHERE


def test_a_new_photo_has_the_phones_fix_and_a_gallery_photo_only_its_own(app, relay, building, from_elsewhere):
    with_a_look_alike(relay)
    app.guide.moved(HERE, 8)
    app.photograph(from_elsewhere)
    new = answered(app)
    assert (new.position, new.match.landmark, sent(relay)["lat"]) == (HERE, building.id, "35.0")
    assert 8 <= new.accuracy < 100
    app.tap("Right")
    app.press_back()
    app.until(lambda: relay.asked_for("/feedback"))
    assert json.loads(relay.asked_for("/feedback")[0].body) == {"right": True, "landmark": building.id}

    relay.meddle = lambda request, reply: reply
    app.guide.pick_photo()
    old = answered(app, 2)
    assert (old.position.km_to(ELSEWHERE), old.accuracy, sent(relay)["lat"]) == (pytest.approx(0, abs=1e-3), 7, "35.02")


def test_a_queued_photo_keeps_the_fix_that_it_was_taken_with(app, launch, relay, town, building):
    with_a_look_alike(relay)
    relay.go_offline()
    app.guide.moved(HERE, 8)
    app.photograph(town.views[building.id])
    app.see("Saved for later")
    app = launch()
    app.guide.moved(ELSEWHERE, 8)
    app.settle()
    relay.go_online()
    app.pause_and_resume()
    assert (answered(app).match.landmark, sent(relay)["lat"]) == (building.id, "35.0")


def test_with_position_turned_off_none_is_sent_even_for_a_queued_photo(app, launch, relay, from_elsewhere):
    relay.go_offline()
    app.photograph(from_elsewhere)
    app.see("Saved for later")
    app.press_back()
    app.tap("Settings")
    app.tap("Use position")
    app = launch()
    relay.requests.clear()
    relay.go_online()
    app.guide.moved(HERE, 8)
    app.pause_and_resume()
    app.until(lambda: not app.guide.journal.waiting)
    app.photograph(from_elsewhere)
    assert answered(app).match
    assert not relay.asked_for("lat=")
