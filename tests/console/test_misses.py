"""From a visitor's miss to a landmark that is named."""

import re

from playwright.sync_api import expect

from tests.console.operating import confirm, press

NAME = "<img src=x onerror=alert(1)> برج"


def test_misses_are_grouped_and_an_offer_is_accepted_with_one_click(signed_in, operator, town, city):
    page, tower = signed_in, [*sorted((town.references / "observatory").iterdir()), town.views["observatory"]]

    def ask(photo):
        return operator.post("/v1/search?city=own&lat=10.0123&lon=20.0123", content=photo.read_bytes()).json()["query"]

    for other in ("cafe_lumiere", "clock_tower", "grand_theatre"):  # or the town's one style is taken for the hall
        front = (town.references / other / "front.jpg").read_bytes()
        operator.post(f"{city}/photos?landmark={other}", content=front).raise_for_status()
    page.goto("/#/cities/own/misses")
    page.get_by_role("link", name="let visitors offer it").click()
    press(page, "Turn on")
    expect(page.get_by_role("heading", name="Offers are on")).to_be_visible()
    for photo, name in zip(tower, (NAME, "", "", ""), strict=True):
        operator.post(f"{city}/queries/{ask(photo)}/offer", params={"name": name}, content=photo.read_bytes())
    operator.post(f"{city}/queries/{ask(town.views['town_hall'])}/feedback", json={"right": False, "landmark": "fort"})
    operator.patch(f"{city}/landmarks/hall", json={"name": "Stadhuis"})

    page.get_by_role("link", name="Misses").click()
    expect(page.locator(".figures dd")).to_have_text(["5", "0%", "4", "1"])
    expect(page.locator(".groups h3")).to_have_text(["4 misses near 10.01, 20.01"])
    expect(page.get_by_role("row", name="Fort and Stadhuis").locator("td")).to_have_text(
        ["Fort and Stadhuis", "1", "0"]
    )
    page.get_by_role("link", name="4 offered photos wait").click()
    expect(page.locator(".offer img").first).to_have_js_property("naturalWidth", 640)
    press(page, "Add as a new landmark")
    expect(page.locator(".offer")).to_have_count(3)
    page.get_by_role("button", name="Decline").first.dblclick(delay=150)
    expect(page.locator(".offer")).to_have_count(2)
    page.get_by_role("button", name="Choose a landmark").first.click()
    page.get_by_role("radio", name="onerror").check()
    confirm(page, "Accept")
    expect(page.locator(".offer")).to_have_count(1)
    assert [each["photos"] for each in operator.get(f"{city}/landmarks?q=onerror").json()["landmarks"]] == [2]

    page.get_by_role("link", name="Misses").click()
    expect(page.locator(".groups")).to_contain_text(f"Now named {NAME}")
    page.get_by_role("link", name="See each miss").click()
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"Not known, best guess \D+ \d+%10\.01, 20")] * 4)
    press(page, "Named wrongly")
    expect(page.locator("tbody tr")).to_have_text([re.compile("Stadhuis.*Wrong: it was Fort")])
