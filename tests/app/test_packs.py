"""A city on the device."""

import threading
from dataclasses import replace

from sightmark_client import PackOffer
from sightmark_client.app.state import wording
from tests.client.relay import Reply


def pack_bytes(relay):
    """Of the requests for a pack, those that ask for more than its preamble."""
    return [
        request for request in relay.asked_for("/pack") if not request.headers.get("range", "").startswith("bytes=0-")
    ]


def test_a_pack_is_offered_with_its_size_and_no_stays_no(app, launch, relay, town):
    app.see(f"Take {town.city} offline")
    assert app.shows(f"6 landmarks · {wording.size(app.guide.visit.client.pack_offer(town.city).bytes)}")
    app.tap("Not now")
    assert not app.shows("offline")
    assert not pack_bytes(relay)

    relay.requests.clear()
    app = launch()
    app.pictures()
    app.see("Ready")
    assert not relay.asked_for("/pack")
    app.tap("Settings")
    app.tap("Download a city")
    app.tap(f"Take {town.city} offline")
    app.tap("Download")
    app.see("6 landmarks · Works offline")


def test_a_download_is_paused_breaks_and_goes_on(app, relay, town):
    app.see(f"Take {town.city} offline")
    size, held, release = app.guide.visit.packs.offers[town.city].pack.bytes, threading.Event(), threading.Event()
    starts = []

    def meddle(request, reply):
        if request not in pack_bytes(relay):
            return reply
        starts.append(int(request.headers["range"].removeprefix("bytes=").partition("-")[0]))
        if len(starts) == 1:
            return replace(reply, cut_at=size // 2)
        held.set()
        release.wait(30)
        return reply if len(starts) > 4 else replace(reply, cut_at=0)

    relay.meddle = meddle
    app.tap("Download")
    app.until(lambda: held.is_set() and app.guide.visit.packs.transfers[town.city].fraction > 0.4)
    app.see(f"% of {wording.size(size)}")
    app.tap("Pause")
    relay.go_offline()
    release.set()
    app.tap("Continue")
    app.see("The server cannot be reached")
    assert app.guide.visit.pack is None

    starts += [None] * 4
    relay.go_online()
    app.tap("Continue")
    app.see("Works offline")
    assert starts[-1] > size // 3


def test_with_a_pack_the_whole_guide_works_with_no_connection(packed, launch, relay, town, building):
    other = town.landmarks[1]
    relay.go_offline()
    app = launch()
    app.guide.moved(town.centre)
    app.until(lambda: len(app.tiles) == 6 and app.pictures())
    app.see("Works offline")
    app.tap(other.name)
    app.see(other.description)

    app.photograph(town.views[building.id])
    app.see(building.description)
    assert app.shows("Nothing was sent")
    app.pictures()
    app.tap("Wrong")
    app.tap(other.name)
    app.tap("This is the one")
    app.see(other.description)

    relay.requests.clear()
    relay.go_online()
    app.press_back()
    app.pause_and_resume()
    app.until(lambda: app.guide.visit.whereabouts.online)
    app.photograph(town.views[building.id], "Gallery")
    app.see(building.description)
    assert not [request for request in relay.requests if request.body], "neither a search nor a verdict"

    app.tap("Ask again")
    app.see("sent instead of")


def test_the_server_is_asked_when_the_pack_is_unsure(packed, launch, relay, town, building):
    app = packed
    app.photograph(town.unknown)
    app.see("Not one we know")
    assert len(relay.bodies) == 1

    relay.go_offline()
    app.photograph(town.unknown, "Take another")
    app.see("Not sure yet")
    app.tap("Pick from the list")
    app.tap(building.name)
    app.tap("This is the one")
    assert not app.guide.journal.waiting
    app.tap("Undo")

    app = launch()
    app.see("1 photo waiting")
    relay.go_online()
    app.pause_and_resume()
    app.see("1 new answer")
    assert len(relay.bodies) == 2
    assert app.latest.answer.query


def test_an_update_is_offered_and_a_pack_is_removed(visit_village, village, launch, relay, town, building):
    app, added = visit_village(), town.landmarks[1]
    app.tap("Download")
    app.see("Works offline · 1 landmark")
    village.build(added)

    app = launch()
    app.see("Update for Village")
    app.until(lambda: app.tiles == [building.name])
    app.tap("Update")
    app.see(added.name)

    app.tap("Settings")
    app.tap("Remove Village?")
    app.tap("Remove")
    assert app.guide.visit.client.packs() == []
    app.press_back()
    app.photograph(town.views[building.id])
    app.see("sent instead of")


def test_a_deleted_city_takes_its_pack_with_it(visit_village, village):
    app = visit_village()
    app.tap("Download")
    app.see("Works offline")
    village.operator.delete(village.path, params={"confirm": village.id}).raise_for_status()
    app.pause_and_resume()
    app.until(lambda: not app.guide.visit.packs.stored)
    assert app.guide.visit.client.packs() == []


def test_a_damaged_pack_gives_way_to_the_server_and_is_offered_again(packed, launch, town, building, tmp_path):
    (path,) = (tmp_path / "app").glob("cache/*/packs/*")
    path.write_bytes(path.read_bytes()[:-100] + bytes(100))
    app = launch()
    app.see(f"Take {town.city} offline")
    app.photograph(town.views[building.id])
    app.see("sent instead of")
    app.press_back()
    app.tap("Download")
    app.see("Works offline")


def test_far_from_a_large_city_the_district_around_its_centre_is_offered(launch, relay, abroad):
    name, centre = abroad
    refusal = Reply(400, {}, b'{"error": {"code": "bad_input", "message": "give a position in the city"}}')
    relay.meddle = lambda request, reply: refusal if request.path.endswith("/pack") else reply
    app = launch(relay.url)
    app.tap("Change city")
    app.tap(name)
    app.tap("Download")
    app.see("Works offline")
    assert pack_bytes(relay)[-1].path.endswith(f"?lat={centre.lat}&lon={centre.lon}")


def test_a_district_is_called_one():
    said = wording.pack_offer(PackOffer(2_500_000, 2_500_000, 2000, district=True))
    assert said.endswith("one district of it.\n2,000 landmarks · 2.5 MB")
