"""Cities and landmarks: their names and texts, boosting, and the address for phones."""

import re
from urllib.parse import quote

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.console.operating import confirm, dialog, heading, held, press, select
from tests.store.workshop import eventually

LEFT_TO_RIGHT = """(element) => {
    const [walker, range, letters] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Range(), []];
    while (walker.nextNode()) {
        for (const [index, letter] of walker.currentNode.data.split("").entries()) {
            range.setStart(walker.currentNode, index);
            range.setEnd(walker.currentNode, index + 1);
            letters.push([range.getBoundingClientRect().left, letter]);
        }
    }
    return letters.sort(([a], [b]) => a - b).map(([, letter]) => letter).join("");
}"""


def test_a_refused_form_says_why_and_keeps_what_was_typed(signed_in, operator, city):
    page = signed_in
    page.goto("/#/cities")
    press(page, "Add a city")
    page.get_by_label("Name").fill("Newtown")
    page.get_by_label("Centre").fill("somewhere")
    press(page, "Add city")
    expect(page.get_by_role("alert")).to_contain_text("LAT,LON")
    page.get_by_label("Centre").fill("10.5, 20.5")
    confirm(page, "Add city")
    expect(heading(page)).to_have_text("Newtown")

    operator.patch("/v1/cities/Newtown", json={"name": "Newer"})
    press(page, "Delete city")
    page.get_by_label("Type “Newer” to confirm").fill("yes")
    press(dialog(page), "Delete city")
    expect(page.get_by_role("alert")).to_contain_text("Newer")
    page.get_by_label("to confirm").fill("Newer")
    confirm(page, "Delete city")
    assert operator.get("/v1/cities/Newtown").status_code == 404


@pytest.mark.parametrize(
    ("kind", "address", "listing", "name"),
    [("city", "/#/cities", "/v1/cities", "Owntown"), ("landmark", "/#/cities/own", "/v1/cities/own/landmarks", "Hall")],
)
def test_a_name_that_exists_is_asked_about(signed_in, operator, city, kind, address, listing, name):
    page = signed_in

    def add():
        page.goto(address)
        press(page, f"Add a {kind}")
        dialog(page).get_by_label("Name").fill(name.lower())
        press(page, f"Add {kind}")
        expect(dialog(page)).to_contain_text(f"There is already a {kind} named {name}")

    def namesakes():
        return len(operator.get(listing, params={"q": name}).json()[listing.rpartition("/")[2]])

    add()
    page.get_by_role("link", name=f"Open {name}").click()
    expect(heading(page)).to_have_text(name)
    expect(page.get_by_role("dialog")).to_have_count(0)
    add()
    press(dialog(page), "Cancel")
    expect(dialog(page).get_by_label("Name")).to_have_value(name.lower())
    assert namesakes() == 1
    press(page, f"Add {kind}")
    press(page, "Keep both")
    expect(heading(page)).to_have_text(name.lower())
    assert namesakes() == 2


def test_an_arabic_name_reorders_neither_a_position_nor_a_sentence(signed_in, operator, city):
    name = "مسجد الحسن"
    operator.patch(city, json={"name": name, "centre": "33.6086, -7.6327"}).raise_for_status()
    operator.post(f"{city}/landmarks", json={"id": name, "position": "33.6086, -7.6327"}).raise_for_status()
    page = signed_in
    for address in ("/#/cities/own", f"/#/cities/own/landmarks/{quote(name)}"):
        page.goto(address)
        line = page.locator(".row p.muted").first
        expect(line).to_contain_text("around" if address.endswith("own") else "0 photos")
        assert line.evaluate(LEFT_TO_RIGHT).endswith("33.6086, -7.6327")
    operator.post(f"{city}/landmarks", json={"id": "gate", "name": name})
    page.goto("/#/cities/own")
    press(page, "Add a landmark")
    dialog(page).get_by_label("Name").fill(name)
    press(page, "Add landmark")
    assert page.get_by_role("link", name="Open").first.evaluate(LEFT_TO_RIGHT) == f"Open {name[::-1]}, with 0 photos"


def test_queries_and_feedback(signed_in, town, operator, city):
    for photo, right in ((town.views["town_hall"], True), (town.unknown, False)):
        query = operator.post("/v1/search?city=own", content=photo.read_bytes()).json()["query"]
        operator.post(f"{city}/queries/{query}/feedback", json={"right": right})
    page = signed_in
    page.goto("/#/cities/own/queries")
    expect(page.locator(".figures dd")).to_have_text(["2", "50%", "1", "1"])
    expect(page.locator("tbody tr")).to_have_text([re.compile("Not known.*Wrong"), re.compile("Hall.*Right")])


def test_a_boost_is_followed_from_another_page_and_after_a_reload(signed_in, site, operator, city):
    page, progress = signed_in, signed_in.get_by_role("progressbar", name="Boosting")
    page.goto("/#/cities/own/queries")
    with Service(Settings(data=site.installation.data)) as service, service._stores.maintenance("own"):  # it must wait
        press(page, "Start boosting")
        page.get_by_role("link", name="Landmarks").click()
        expect(page.get_by_role("link", name="Fort")).to_be_visible()
        page.go_back()
        expect(progress).to_be_visible()
        eventually(lambda: operator.get(f"{city}/boost").json()["running"])
        page.reload()
        expect(progress).to_be_visible()
    outcome = "(Published a new list|Kept the current list)"
    expect(page.get_by_text(re.compile(f"Last boosted .*{outcome}"))).to_be_visible()
    expect(progress).to_be_hidden()

    with held(page, "POST", "**/boost") as until_held:
        press(page, "Start boosting")
        until_held()
        page.goto("/#/connect")
        expect(heading(page)).to_have_text("Connect a phone")
    expect(page.locator("#toast")).to_contain_text(re.compile(f"Owntown is boosted. {outcome}"))


def test_the_qr_code_holds_the_pairing_link_and_a_dead_address_is_warned_of(signed_in):
    page = signed_in
    page.goto("/#/connect")
    expect(page.locator(".notice")).to_contain_text("the phone itself")
    page.get_by_label("address").fill("https://guide.example.org")
    expect(page.get_by_role("img", name="QR code")).to_have_count(0)
    press(page, "Update")
    link = "sightmark://pair?server=https%3A%2F%2Fguide.example.org"
    expect(page.locator("pre")).to_have_text(link)
    page.reload()
    expect(page.locator(".notice")).to_contain_text("refuses the name guide.example.org")
    shown = np.frombuffer(page.get_by_role("img", name="QR code").screenshot(), np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(shown, cv2.IMREAD_GRAYSCALE))[0] == link

    page.get_by_label("address").fill("https://user@guide.example.org")
    press(page, "Update")
    expect(page.locator(".problem")).to_contain_text("https://HOST:PORT")
    expect(page.get_by_role("img", name="QR code")).to_have_count(0)


def test_a_long_list_grows_and_keeps_its_search_on_the_way_back(page, site, city):
    with Service(Settings(data=site.installation.data)) as service, service.imports.begin("own") as job:
        job.describe({f"Café {number:02}": {"description": "Coffee."} for number in range(50)})
    page.goto("/#/cities/own")
    expect(page.locator(".tiles li")).to_have_count(48)
    page.keyboard.press("End")
    expect(page.locator(".tiles li")).to_have_count(52)
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()
    page.get_by_label("Find a landmark").fill("cafe 07")
    expect(page.locator(".tiles h2")).to_have_text(["Café 07"])
    page.get_by_role("link", name="Café 07").click()
    expect(heading(page)).to_have_text("Café 07")
    page.go_back()
    expect(page.locator(".tiles h2")).to_have_text(["Café 07"])


def test_a_dutch_browser_edits_the_default_text_a_translation_and_the_cover(browser, site, operator, town, city):
    address = f"{city}/landmarks/hall"
    operator.post(f"{address}/photos?name=right.jpg", content=(town.references / "town_hall/right.jpg").read_bytes())
    operator.patch(address, json={"names": {"nl": "Schouwburg"}, "descriptions": {"nl": "Hoog."}})
    with browser.new_context(base_url=site.url, locale="nl") as context:
        context.add_init_script(f"sessionStorage.setItem('sightmark-token', '{site.token}')")
        page = context.new_page()
        page.goto("/#/cities/own")
        press(page, "Edit city")
        page.get_by_label("Language of the default text").fill("English")
        confirm(page, "Save")
        page.get_by_role("link", name="Hall").click()
        press(page, "Edit landmark")
        expect(page.get_by_label("Name")).to_have_value("Hall")
        page.get_by_label("Description").fill("Tall.")
        confirm(page, "Save")
        expect(page.locator("p[lang=en]")).to_have_text("Tall.")

        press(page, "Add a translation")
        page.get_by_label("Language").fill("jp")
        page.get_by_label("Name").fill("برج <b>")
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("'jp' is not a language")
        page.get_by_label("Language").fill("ar")
        confirm(page, "Save")
        expect(page.locator("h3[lang=ar]:dir(rtl)")).to_have_text("برج <b>")
        press(page, "Edit Dutch")
        page.get_by_label("Name").fill("")
        confirm(page, "Save")
        expect(page.locator("h3[lang=nl]")).to_have_count(0)
        stored = operator.get(address, params={"translations": True}).json()
        assert (stored["names"], stored["descriptions"]) == ({"ar": "برج <b>"}, {"nl": "Hoog."})
        press(page, "Remove Dutch")
        confirm(page, "Remove translation")
        expect(page.locator("[lang=nl]")).to_have_count(0)

        cover = page.locator("li").filter(has=page.locator(".photo-note", has_text="Cover"))
        select(page, "right.jpg")
        press(page, "Make cover")
        expect(cover).to_contain_text("right.jpg")
        assert operator.get(address).json()["cover"] != stored["cover"]
        select(page, "right.jpg")
        press(page, "Hide")
        expect(cover).to_contain_text("hall.jpg")
