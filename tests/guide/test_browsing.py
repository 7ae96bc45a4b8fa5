"""Cities, lists and landmarks' pages."""

import json
import re
from urllib.parse import quote

import httpx
from playwright.sync_api import expect

from benchmarks.browser import PHONE
from benchmarks.speed.link import throttled
from sightmark.geo import Position
from sightmark.translations import languages, translation
from sightmark_server.api.web.files import files
from tests.api.talking import connect
from tests.guide.visiting import allow_position, await_worker, follow, heading, listed, press, visit
from tests.support.browser import faultless

AWKWARD = 'Église </script><img src=x onerror=alert(1)> & "Co" #1? 50%/東京 $& ' + "Llanfairpwllgwyngyll" * 4


def test_the_only_city_needs_no_choice(browser, server):
    with faultless(browser, server.url, **PHONE) as page:
        for address in ("guide", "guide/demoville/"):
            page.goto(address)
            expect(heading(page)).to_have_text("Demoville")


def test_a_city_is_picked_or_found_by_position(page):
    visit(page, "Atlantis")
    expect(page.get_by_text("There is no guide to a place of this name")).to_be_visible()
    follow(page, "Choose a city")
    expect(listed(page)).to_have_text(["Crowded", "Demoville"])
    follow(page, "Crowded")
    expect(heading(page)).to_have_text("Crowded")
    page.go_back()
    expect(listed(page)).to_have_count(2)
    allow_position(page)
    press(page, "Find my city")
    expect(heading(page)).to_have_text("Demoville")
    expect(listed(page).first).to_have_text("Observatory")


def test_thousands_of_landmarks_come_nearest_first_and_a_first_visit_stays_small(browser, site, crowd):
    here = Position(48.0151, 2.0249)  # as far from the rounded position as can be
    nearest = sorted(crowd, key=lambda name: here.km_to(crowd[name]))
    with (
        throttled(site.port, bits_a_second=1e9, round_trip=0) as link,
        faultless(browser, link.url, **PHONE) as page,
    ):
        allow_position(page, {"latitude": here.lat, "longitude": here.lon})
        visit(page, "Crowded")
        expect(page.get_by_role("heading", name="Near you")).to_be_visible()
        await_worker(page)
        assert link.up.carried + link.down.carried < 45_000

        follow(page, "All landmarks")
        expect(listed(page)).to_have_text(nearest[:30])
        press(page, "Show more")
        expect(listed(page)).to_have_text(nearest[:60])
        follow(page, nearest[50])
        expect(heading(page)).to_have_text(nearest[50])
        follow(page, "Back")
        expect(page.get_by_role("link", name=nearest[50])).to_be_focused()
        expect(page.get_by_role("link", name=nearest[50])).to_be_in_viewport()
        page.get_by_role("searchbox").fill("UNPLACED")
        expect(listed(page)).to_have_text(["Unplaced"])


def test_a_shared_address_opens_on_another_phone_and_text_stays_text(page, browser, relay, operator, town):
    city = f"/v1/cities/{quote(AWKWARD, safe='')}"
    operator.post("/v1/cities", json={"id": AWKWARD, "name": AWKWARD}).raise_for_status()
    try:
        landmark = {"id": AWKWARD, "name": AWKWARD, "description": AWKWARD, "position": "1,2"}
        operator.post(f"{city}/landmarks", json=landmark).raise_for_status()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.set_viewport_size({"width": 320, "height": 568})
        page.goto(operator.get(f"{city}/poster", params={"server": relay.url}).json()["link"])
        expect(listed(page)).to_have_text([AWKWARD])
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        follow(page, "Église")
        press(page, "Share")
        expect(page.get_by_text("The link is copied")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        with faultless(browser, relay.url, **PHONE) as other:
            other.goto(page.evaluate("navigator.clipboard.readText()"))
            expect(other.locator("main h1, main .story")).to_have_text([AWKWARD, AWKWARD])
            expect(other).to_have_title(AWKWARD)
    finally:
        operator.delete(city, params={"confirm": AWKWARD}).raise_for_status()


def test_a_link_needs_its_key_unless_the_phone_knows_a_newer_one(page):
    page.goto("guide/Demoville#key=retired")
    expect(page.get_by_role("alert")).to_contain_text("Scan the guide")
    visit(page, view="&landmark=gone")
    expect(page.get_by_role("alert")).to_have_text("This is not in the guide.")
    visit(page, view="&landmark=old_fort")
    expect(heading(page)).to_have_text("Old Fort")
    for address in ("guide/demoville#key=retired", "guide/DEMOVILLE"):
        page.goto(address)
        expect(listed(page)).to_have_count(6)


def test_a_visitor_gets_only_their_own_language(server):
    with connect(server) as http:
        for wanted, language, direction in (("de-AT", "de", "ltr"), ("he,fr;q=0.5", "fr", "rtl"), ("", "en", "ltr")):
            reply = http.get("/guide/Demoville", headers={"Accept-Language": wanted})
            assert f'<html lang="{language}" dir="{direction}">' in reply.text
            assert "Accept-Language" in reply.headers["vary"]
            given = json.loads(re.search('application/json">(.*?)</script>', reply.text)[1])
            assert given["words"] == translation("guide", [language]).messages
            others = {translation("guide", [other]).say("privacy") for other in languages() if other != language}
            assert not any(text in reply.text for text in others)


def test_the_guide_has_exactly_the_words_that_it_uses():
    source = "".join(content.decode() for name, content in files().items() if name.startswith("guide/"))
    ours = {key for key in translation("guide", ()).messages if not key.startswith("poster_")}
    assert set(re.findall(r"\bwords\.(\w+)", source)) <= ours
    assert {key for key in ours if not re.search(rf'(words\.|"|\$){key}\b', source)} == set()


def test_the_log_gives_the_address_but_not_the_key(site):
    log = site.log.read_text()
    assert httpx.get(re.search(r"guide is at (\S+)#", log)[1], trust_env=False).is_success
    assert "sesame" not in log
