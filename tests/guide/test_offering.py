"""Offering the photo of a miss."""

import pytest
from playwright.sync_api import expect

from tests.guide.visiting import answered, follow, press, visit

CITY = "/v1/cities/Demoville"


@pytest.fixture
def take_offers(operator):
    yield lambda on: operator.patch(CITY, json={"takes_offers": on}).raise_for_status()
    operator.patch(CITY, json={"takes_offers": False})


def test_a_photo_is_kept_only_when_offered_and_an_offer_waits_for_a_connection(
    page, relay, operator, town, take_offers
):
    offer = page.get_by_role("button", name="Offer this photo")
    visit(page)
    answered(page, town.unknown, "Not one we know")
    take_offers(True)
    page.reload()
    offer.click()
    expect(page.get_by_text("Your photo will be kept")).to_be_visible()
    assert relay.asked_for("/offer") == []
    page.get_by_label("What is it called?").fill("Palm & Fern House")
    page.context.set_offline(True)
    press(page, "Send the photo")
    expect(page.get_by_text("Your photo waits on this phone")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("Your photo has been sent")).to_be_visible()
    assert [request.body for request in relay.asked_for("/offer")] == relay.bodies

    answered(page, town.views["old_fort"], "Old Fort")
    press(page, "Wrong")
    expect(offer).to_be_visible()
    page.locator("main").get_by_role("link", name="All landmarks").click()
    follow(page, "Town Hall")
    press(page, "This is the one")
    offer.click()
    expect(page.get_by_label("What is it called?")).to_have_value("Town Hall")
    take_offers(False)
    press(page, "Send the photo")
    expect(page.get_by_text("yours was not kept")).to_be_visible()
    assert [each["name"] for each in operator.get(f"{CITY}/offers").json()["offers"]] == ["Palm & Fern House"]

    with page.expect_response(f"**{CITY}") as city:
        answered(page, town.unknown, "Not one we know")
    city.value.finished()
    expect(page.get_by_role("heading", name="Could it be")).to_be_visible()
    expect(offer).to_have_count(0)
