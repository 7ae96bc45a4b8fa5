"""A network that fails, a server that is busy or upgraded, and the home screen."""

import json

from playwright.sync_api import expect

from benchmarks.browser import PLAIN_HOST
from tests.client.relay import Reply
from tests.guide.visiting import answered, await_worker, follow, heading, listed, photograph, press, visit

WHEN_BACK = "dispatchEvent(new Event('online'))"


def test_it_opens_without_a_connection_and_keeps_photos_and_verdicts_until_one_returns(page, relay, town, operator):
    visit(page)
    expect(page.locator(".tiles img").first).to_be_attached()
    answered(page, town.views["town_hall"], "Town Hall")
    expect(page.get_by_text("Seat of the council")).to_be_visible()
    await_worker(page)

    relay.go_offline()
    page.reload()
    expect(page.get_by_text("Seat of the council")).to_be_visible()
    press(page, "Right")
    for landmark in ("old_fort", "observatory"):
        answered(page, town.views[landmark], "Saved for later")
        follow(page, "Demoville")
        expect(heading(page)).to_have_text("Demoville")
    page.reload()
    expect(page.locator(".strip strong")).to_have_text(["Saved for later", "Saved for later", "Town Hall"])
    expect(listed(page)).to_have_count(9)
    page.locator(".tiles .picture").first.scroll_into_view_if_needed()
    expect(page.locator(".tiles .picture img").first).to_be_attached()
    follow(page, "Grand Theatre")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    relay.go_online()
    with page.expect_response("**/feedback"):
        page.evaluate(WHEN_BACK)
    expect(page.get_by_text("Four hundred seats")).to_be_visible()
    follow(page, "Back")
    expect(page.locator(".strip strong")).to_have_text(["Observatory", "Old Fort", "Town Hall"])
    logged = operator.get("/v1/cities/Demoville/queries?limit=3").json()["queries"]
    assert {query["landmark"]: query["right"] for query in logged} == {
        "observatory": None,
        "old_fort": None,
        "town_hall": True,
    }


def test_a_refused_photo_is_sent_again_by_itself(page, relay, town):
    """As to one of a coach party at the rate limit, and behind a network's sign-in page."""
    limited = Reply(429, {"Retry-After": "1"}, json.dumps({"error": {"code": "rate_limited"}}).encode())
    relay.once("/landmarks", lambda _: limited)
    visit(page)
    expect(listed(page)).to_have_count(6)

    relay.once("/search", lambda _: limited)
    photograph(page, town.views["old_fort"])
    expect(page.get_by_text("The guide is busy")).to_be_visible()
    expect(heading(page)).to_have_text("Old Fort")

    relay.meddle = lambda *_: Reply(200, {"Content-Type": "text/html"}, b"<h1>Sign in to the Wi-Fi</h1>")
    answered(page, town.views["town_hall"], "Saved for later")
    relay.meddle = lambda _, reply: reply
    page.evaluate(WHEN_BACK)
    expect(heading(page)).to_have_text("Town Hall")


def test_an_upgrade_shows_at_the_next_visit_and_is_kept(page, relay):
    visit(page)
    await_worker(page)
    upgraded = Reply(200, {"Content-Type": "text/html"}, b"<h1>The next version</h1>")
    for reply in (upgraded, Reply(502, {"Content-Type": "text/html"}, b"<h1>Bad Gateway</h1>")):
        relay.meddle = lambda *_, reply=reply: reply
        page.reload()
        expect(heading(page)).to_have_text("The next version")
    relay.go_offline()
    page.goto("guide/Crowded")
    expect(heading(page)).to_have_text("The next version")


def test_another_sites_link_leads_through_the_worker(page, site):
    other = page.context.new_page()
    other.goto(f"{site.url}/guide/Demoville")
    await_worker(other)
    other.goto(f"http://{PLAIN_HOST}:{site.port}/health")
    with other.expect_navigation() as arrival:
        other.evaluate("(address) => location.assign(address)", f"{site.url}/guide/Demoville")
    assert (arrival.value.status, arrival.value.from_service_worker) == (200, True)


def test_a_home_screen_gets_the_citys_name_and_a_start_with_the_key(page, relay):
    visit(page, view="&landmark=old_fort")
    expect(page.locator("link[rel=manifest]")).to_be_attached()
    devtools = page.context.new_cdp_session(page)
    read = devtools.send("Page.getAppManifest")
    assert read["errors"] == []
    assert read["manifest"]["name"] == "Demoville"
    assert read["manifest"]["startUrl"] == f"{relay.url}/guide/Demoville#key=sesame%2Bopen"
    assert page.request.get(read["manifest"]["icons"][0]["url"]).headers["content-type"] == "image/png"
    objections = {error["errorId"] for error in devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]}
    assert objections <= {"in-incognito"}
