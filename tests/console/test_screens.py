"""Every page and dialog, with awkward names, on a narrow phone, and as axe-core judges it."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.console.operating import give, press
from tests.guide.test_accessibility import AXE, VIOLATIONS
from tests.support.browser import require

AWKWARD = 'Église <img src=x onerror=alert(1)> & "Co" 50%/東京 ' + "Llanfairpwllgwyngyll" * 4


@pytest.mark.usefixtures("city")
def test_names_stay_text_and_every_screen_fits_a_phone_and_passes_axe(signed_in, town, operator):
    require(AXE.exists(), "needs axe-core: npm install --prefix build axe-core")
    step, photo = quote(AWKWARD, safe=""), (town.references / "town_hall/front.jpg").read_bytes()
    operator.post("/v1/cities", json={"id": AWKWARD})
    operator.post(f"/v1/cities/{step}/landmarks", json={"id": AWKWARD, "description": AWKWARD})
    operator.post(
        f"/v1/cities/{step}/landmarks/{step}/photos", params={"name": AWKWARD.replace("/", "")}, content=photo
    )
    operator.post("/v1/search", params={"city": AWKWARD}, content=photo).raise_for_status()
    page = signed_in
    page.set_viewport_size({"width": 320, "height": 640})
    page.add_init_script(path=AXE)

    def check(selector, text):
        expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url
        expect(page.locator("img[onerror]")).to_have_count(0)
        assert page.evaluate(VIOLATIONS) == [], page.url

    city = f"/#/cities/{step}"
    for address, selector, text in (
        ("/#/cities", ".tiles h2", AWKWARD),
        (city, ".pictured h2", AWKWARD),
        (f"{city}/photos", ".photo small", AWKWARD),
        (f"{city}/queries", "td", AWKWARD),
        (f"{city}/misses", "td", AWKWARD),
        (f"{city}/offers", "h2", "Offers are off"),
        (f"{city}/background", "p", "No photos yet"),
        ("/#/connect", "pre", "sightmark://"),
        (f"{city}/landmarks/{step}", "p.prose", AWKWARD),
    ):
        page.goto(address)
        check(selector, text)
    page.get_by_role("checkbox").check()
    check(".selection", "1 selected")
    for button, selector in (
        ("Move", ".choices label"),
        ("Delete landmark", "dialog h2"),
        ("Edit landmark", "dialog small"),
    ):
        press(page, button)
        check(selector, AWKWARD)
        press(page, "Cancel")
    page.goto(f"/#/?city={step}")
    expect(page.get_by_label("City")).to_have_value(AWKWARD)
    for view, text in ((town.views["town_hall"], AWKWARD), (town.unknown, "Not known")):
        give(page, view)
        check(".verdict h2", text)
