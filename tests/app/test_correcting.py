"""What the user does about a wrong answer or a miss."""

import io
import json
from dataclasses import replace

import pytest
from PIL import Image

from sightmark.photos import as_photo, refuse_panorama
from sightmark_client.app.devices.device import Source
from sightmark_client.app.state.cropping import Frame, searched_part
from sightmark_client.app.state.journal import SHARP_LIMIT, Journal
from sightmark_client.app.state.sighting import Sighting, Status


def feedback_sent(relay):
    return [json.loads(request.body) for request in relay.asked_for("/feedback")]


def test_wrong_leads_to_the_right_one_and_only_the_last_word_is_sent(app, launch, relay, town, building):
    other = town.landmarks[1]
    app.photograph(town.views[building.id])
    app.tap("Wrong")
    app.until(lambda: app.shows("Which one is it?") and other.name in app.tiles)
    assert building.name not in app.tiles
    app.tap("None of these")
    app.see(f"Not {building.name}")
    assert not app.shows("sure")
    app.tap("Undo")
    app.see("sure")

    app.tap("Wrong")
    app.tap(other.name)
    app.tap("Your photo")
    app.press_back()
    app.see(other.description)
    app.tap("This is the one")
    app.see("Your choice")
    assert app.shows(other.description)
    assert app.shows(f"Instead of {building.name}")
    assert not app.shows("sure")
    assert feedback_sent(relay) == []

    app.press_back()
    app.until(lambda: app.latest.verdict.sent)
    assert feedback_sent(relay) == [{"right": False, "landmark": other.id}]
    assert app.guide.visit.seen(town.city) == {other.id}

    app = launch()
    app.tap("History")
    app.tap(other.name)
    app.tap("Undo")
    app.see(building.description)
    assert app.guide.visit.seen(town.city) == {building.id}


def test_a_miss_is_named_from_its_guesses_or_from_the_list(app, relay, town):
    guess, listed = town.landmarks[2], town.landmarks[5]

    def with_one_guess(reply):
        answer = json.loads(reply.body)
        likely = {
            "landmark": guess.id,
            "name": guess.name,
            "confidence": 0.3,
            "photo": "1",
            "position": None,
            "region": None,
        }
        return replace(reply, body=json.dumps(answer | {"candidates": [likely], "threshold": None}).encode())

    relay.once("/search", with_one_guess)
    app.photograph(town.unknown)
    app.see("It might be")
    assert not app.shows("Offer this photo")
    app.tap(guess.name)
    app.see(guess.description)
    app.tap("This is the one")
    app.tap("Undo")

    app.tap("Pick from the list")
    app.tap(listed.name)
    app.tap("This is the one")
    app.see(listed.description)
    app.pictures()
    app.press_back()
    app.until(lambda: feedback_sent(relay))
    assert feedback_sent(relay) == [{"right": False, "landmark": listed.id}]


def test_a_far_landmark_is_found_by_cropping(app, town, building, tmp_path):
    from sightmark_client.app.ui.photo_view import CropView

    street = Image.open(town.unknown).resize((3200, 2400))
    street.paste(Image.open(town.views[building.id]).resize((480, 360)), (2560, 1920))
    street.save(tmp_path / "street.jpg")
    app.photograph(tmp_path / "street.jpg")
    app.see("Not one we know")
    app.until(lambda: app.guide.journal.sharpest_path(app.latest.id).name == "sharp.jpg")
    app.tap("Crop and ask again")
    (view,) = app.until(lambda: [view for view in app.widgets(CropView) if view.pixels is not None])

    def spot(x, y):
        return view.box_of((x, y, x, y))[:2]

    app.swipe(spot(0.85, 0.85), spot(0.96, 0.96))
    app.swipe(spot(0.15, 0.15), spot(0.79, 0.79))
    app.tap("Search")
    app.see(building.description)
    assert app.latest.crop == pytest.approx((0.79, 0.79, 0.96, 0.96), abs=0.01)
    assert all(0.79 < edge < 0.96 for edge in app.latest.match.region)


@pytest.mark.parametrize(
    ("start", "by", "region"),
    [
        ((0.2, 0.2), (-1, -1), (0, 0, 0.8, 0.8)),
        ((0.2, 0.2), (1, 1), (0.7, 0.7, 0.8, 0.8)),
        ((0.8, 0.5), (0.1, 0.1), (0.2, 0.2, 0.9, 0.8)),
        ((0.5, 0.5), (1, -0.1), (0.4, 0.1, 1, 0.7)),
    ],
)
def test_the_frame_stays_within_the_photo_and_open(start, by, region):
    frame = Frame((0.2, 0.2, 0.8, 0.8))
    frame.grab(*start, (0.05, 0.05))
    frame.drag(*by)
    assert frame.region == pytest.approx(region)


def test_a_narrow_crop_is_no_panorama_and_only_the_newest_photos_stay_sharp(tmp_path):
    journal, photo = Journal(tmp_path), as_photo(Image.new("RGB", (80, 60)))
    for number in range(SHARP_LIMIT + 1):
        journal.store_photo(name := str(number), photo)
        journal.store_sharp(name, photo)
        journal.add(Sighting(name, number, Source.CAMERA, 1, None, None, "", Status.ANSWERED, crop=(0, 0.9, 1, 1)))
    assert [journal.sharpest_path(name).name for name in "01"] == ["photo.jpg", "sharp.jpg"]
    part, where = searched_part(journal, journal.get("0"))
    assert refuse_panorama(part).rgb.shape == (29, 80, 3)
    assert where == (0, 31 / 60, 1, 1)


def test_an_entry_is_asked_again_and_deleted_and_loses_no_name_offline(app, relay, town, building, tmp_path):
    app.photograph(town.views[building.id])
    app.tap("Right")
    first = app.latest.answer.query
    app.tap("Ask again")
    app.see("Did we get it right?")
    assert app.latest.answer.query != first
    app.until(lambda: relay.asked_for(f"{first}/feedback"))

    app.see(building.description)
    before = app.latest
    relay.go_offline()
    app.tap("Ask again")
    app.see("The server cannot be reached")
    assert app.latest == before
    assert app.shows(building.description)

    app.tap("Delete")
    app.see("Delete this photo?")
    app.tap("Delete")
    app.see("0 of 6 seen")
    assert list((tmp_path / "app" / "sightings").iterdir()) == []


def test_the_photo_of_a_miss_is_sent_only_when_it_is_offered(visit_village, village, relay, town):
    app = visit_village()
    village.change("", takes_offers=True)
    app.photograph(town.unknown)
    app.tap("Offer this photo")
    app.see("This sends the photo itself")
    app.type("What is it called?", " Palm House ")
    village.change("", takes_offers=False)
    assert not relay.asked_for("/offer")
    app.tap("Send the photo")
    app.see("takes no more photos")

    village.change("", takes_offers=True)
    app.tap("Send the photo")
    app.see("You sent this photo")
    assert not app.shows("Offer this photo")
    assert [offer["name"] for offer in village.get("/offers")["offers"]] == ["Palm House"]
    assert not Image.open(io.BytesIO(relay.asked_for("/offer")[-1].body)).getexif()
