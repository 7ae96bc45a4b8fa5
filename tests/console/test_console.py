import base64
import re
from urllib.parse import quote

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.support.browser import tab_to

AWKWARD = 'Église <img src=x onerror=alert(1)> & "Co" 50%/東京 ' + "Llanfairpwllgwyngyll" * 4

DROP = """async (zone, encoded) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], "dropped.jpg"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    press(page.get_by_role("dialog"), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def heading(page):
    return page.get_by_role("heading", level=1)


def test_a_dropped_photo_shows_its_answer_matches_and_regions(page, town):
    page.goto("/")
    page.locator(".drop").evaluate(DROP, base64.b64encode(town.views["observatory"].read_bytes()).decode())
    expect(page.locator(".verdict h2")).to_have_text("Observatory")
    assert page.locator(".drawing .pair").count() >= 10
    expect(page.locator(".tiles img").first).to_have_js_property("naturalWidth", 320)

    regions = page.get_by_role("img", name="each region in a colour")
    first = regions.screenshot()
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_text("Grouping 2 of")).to_be_visible()
    assert regions.screenshot() != first

    page.get_by_label("Signature size").select_option("128")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"send 1[0-2]\d bytes"))


def test_unknown_and_broken_photos_are_explained(page, town):
    page.goto("/")
    page.locator("input[type=file]").set_input_files(town.unknown)
    expect(page.locator(".verdict h2")).to_have_text("Not known")
    page.locator("input[type=file]").set_input_files(town.references / "landmarks.csv")
    expect(page.locator(".problem")).to_contain_text("landmarks.csv: ")
    expect(page.locator(".drawing")).to_have_count(0)


def test_an_operator_builds_a_city_and_takes_it_down(signed_in, town, operator):
    page = signed_in
    page.get_by_role("link", name="Cities").click()
    press(page, "Add a city")
    page.get_by_label("Name").fill("Newtown")
    page.get_by_label("Centre").fill("somewhere")
    press(page, "Add city")
    expect(page.get_by_role("alert")).to_contain_text("LAT,LON")
    page.get_by_label("Centre").fill("10.5, 20.5")
    confirm(page, "Add city")
    expect(heading(page)).to_have_text("Newtown")

    press(page, "Add a landmark")
    page.get_by_label("Name").fill("Hall")
    confirm(page, "Add landmark")
    expect(heading(page)).to_have_text("Hall")
    hall = town.references / "town_hall"
    page.locator("input[type=file]").set_input_files([town.references / "landmarks.csv", *sorted(hall.iterdir())])
    expect(page.get_by_text("Added 3 of 4 photos.")).to_be_visible()
    expect(page.locator(".tiles h3")).to_have_count(3)
    expect(page.locator(".notes .problem")).to_contain_text("landmarks.csv: ")

    press(page, "Edit landmark")
    page.get_by_label("Description").fill("Built twice.")
    confirm(page, "Save")
    expect(page.locator("p.prose")).to_have_text("Built twice.")
    press(page, "Move left.jpg")
    confirm(page, "Move photo")
    expect(page.locator(".tiles h3")).to_have_text(["front.jpg", "right.jpg"])
    press(page, "Delete right.jpg")
    confirm(page, "Delete photo")
    expect(page.locator(".tiles h3")).to_have_text(["front.jpg"])
    photos = operator.get("/v1/cities/Newtown/photos").json()["photos"]
    assert [(photo["name"], photo["landmark"]) for photo in photos] == [("front.jpg", "Hall"), ("left.jpg", None)]

    press(page, "Delete landmark")
    confirm(page, "Delete landmark")
    expect(page.get_by_text("No landmarks yet")).to_be_visible()
    press(page, "Delete city")
    page.get_by_label("to confirm").fill("yes")
    press(page.get_by_role("dialog"), "Delete city")
    expect(page.get_by_role("alert")).to_contain_text("Newtown")
    page.get_by_label("to confirm").fill("Newtown")
    confirm(page, "Delete city")
    assert operator.get("/v1/cities/Newtown").status_code == 404


def test_a_hidden_photo_leaves_a_visitors_pages_whole(signed_in, town):
    page = signed_in
    page.goto("/#/cities/Demoville/landmarks/old_fort")
    for name in ("front", "left", "right"):
        press(page, f"Hide old_fort/{name}.jpg")
    expect(page.get_by_text("Hidden from visitors").filter(visible=True)).to_have_count(3)
    page.reload()
    expect(page.get_by_role("button", name="Show old_fort/left.jpg")).to_be_visible()

    page.goto("/#/cities/Demoville")
    press(page, "Sign out")
    expect(page.locator(".tiles li").filter(has_text="Old Fort")).to_contain_text("No picture")
    page.goto("/#/")
    page.locator("input[type=file]").set_input_files(town.views["old_fort"])
    expect(page.locator(".verdict h2")).to_have_text("Old Fort")
    expect(page.locator("figcaption")).to_contain_text("no picture of the best reference")
    expect(page.locator(".tiles .no-picture")).to_have_text(["No picture"] * 3)


def test_queries_feedback_and_boosting(signed_in, town, operator):
    for photo, right in ((town.views["town_hall"], True), (town.unknown, False)):
        query = operator.post("/v1/search", content=photo.read_bytes()).json()["query"]
        operator.post(f"/v1/cities/Demoville/queries/{query}/feedback", json={"right": right})
    page = signed_in
    page.goto("/#/cities/Demoville/queries")
    expect(page.locator(".figures dd")).to_have_text(["2", "50%", "1", "1"])
    expect(page.locator("tbody tr")).to_have_text([re.compile("Not known.*Wrong"), re.compile("town_hall.*Right")])
    press(page, "Start boosting")
    expect(page.get_by_text(re.compile("Published a new list|Kept the current list"))).to_be_visible()


def test_the_qr_code_holds_the_pairing_link(signed_in):
    page = signed_in
    page.get_by_role("link", name="Connect").click()
    expect(page.locator(".notice")).to_contain_text("the phone itself")
    page.get_by_label("address").fill("https://guide.example.org")
    press(page, "Update")
    link = "sightmark://pair?server=https%3A%2F%2Fguide.example.org"
    expect(page.locator("pre")).to_have_text(link)
    shown = np.frombuffer(page.get_by_role("img", name="QR code").screenshot(), np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(cv2.imdecode(shown, cv2.IMREAD_GRAYSCALE))[0] == link


def test_the_keyboard_alone_searches_signs_in_and_edits(page, site, town, operator):
    page.on("filechooser", lambda chooser: chooser.set_files(town.views["clock_tower"]))  # takes hold a moment later
    page.goto("/")
    expect(heading(page)).to_have_text("Try a photo")
    tab_to(page, "Drop a photo")
    page.keyboard.press("Space")
    expect(page.locator(".verdict")).to_be_visible()
    tab_to(page, "Clock Tower")
    page.keyboard.press("Enter")

    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type("a guess\n")
    expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(site.token + "\n")
    expect(heading(page)).to_have_text("Clock Tower")

    tab_to(page, "Edit landmark")
    page.keyboard.press("Enter")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("Belfry\n")
    expect(heading(page)).to_have_text("Belfry")
    assert operator.get("/v1/cities/Demoville/landmarks/clock_tower").json()["name"] == "Belfry"


def test_giving_up_on_signing_in_shows_nothing_private(page):
    page.goto("/#/cities/Demoville/queries")
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.get_by_role("alert")).to_have_text("Sign in to do this.")


def test_long_lists_come_in_pages_and_can_be_searched(page, operator):
    operator.post("/v1/cities", json={"id": "Bigtown"})
    for number in range(50):
        operator.post("/v1/cities/Bigtown/landmarks", json={"id": f"Café {number:02}"})
    page.goto("/#/cities/Bigtown")
    expect(page.locator(".tiles li")).to_have_count(48)
    press(page, "Show more")
    expect(page.locator(".tiles li")).to_have_count(50)
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()
    page.get_by_label("Find a landmark").fill("cafe 07")
    expect(page.locator(".tiles h3")).to_have_text(["Café 07"])


def test_awkward_names_stay_text_and_fit_a_phone(signed_in, town, operator):
    step = quote(AWKWARD, safe="")
    photo = town.views["town_hall"]
    operator.post("/v1/cities", json={"id": AWKWARD})
    operator.post(f"/v1/cities/{step}/landmarks", json={"id": AWKWARD, "description": AWKWARD})
    operator.post(
        f"/v1/cities/{step}/photos", params={"landmark": AWKWARD, "name": AWKWARD}, content=photo.read_bytes()
    )
    operator.post("/v1/search", params={"city": AWKWARD}, content=photo.read_bytes()).raise_for_status()
    page = signed_in
    page.set_viewport_size({"width": 320, "height": 640})

    def check(selector, text):
        expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, page.url
        expect(page.locator("img[onerror]")).to_have_count(0)

    city = f"/#/cities/{step}"
    for address, selector, text in (
        ("/#/cities", ".tiles h2", AWKWARD),
        (city, ".tiles h3", AWKWARD),
        (f"{city}/landmarks/{step}", "p.prose", AWKWARD),
        (f"{city}/queries", "td", AWKWARD),
        (f"{city}/background", "p", "No photos yet"),
        ("/#/connect", "pre", "sightmark://"),
        ("/docs", "summary", "/v1/cities/{city}/queries/{query}/feedback"),
        ("/#/", "h1", "Try a photo"),
    ):
        page.goto(address)
        check(selector, text)
    page.get_by_label("City").select_option(AWKWARD)
    page.locator("input[type=file]").set_input_files(photo)
    check(".verdict h2", AWKWARD)


def test_the_policy_forbids_writing_markup(page):
    page.goto("/")
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }") == "TypeError"


def test_a_dutch_browser_edits_the_default_text_a_translation_and_the_cover(browser, site, operator):
    address = "/v1/cities/Demoville/landmarks/grand_theatre"
    operator.patch(address, json={"names": {"nl": "Schouwburg"}, "descriptions": {"nl": "Hoog."}})
    with browser.new_context(base_url=site.url, locale="nl") as context:
        context.add_init_script(f"sessionStorage.setItem('sightmark-token', '{site.token}')")
        page = context.new_page()
        page.goto("/#/cities/Demoville")
        press(page, "Edit city")
        page.get_by_label("Language of the default text").fill("English")
        confirm(page, "Save")
        page.get_by_role("link", name="Grand Theatre").click()
        press(page, "Edit landmark")
        expect(page.get_by_label("Name")).to_have_value("Grand Theatre")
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

        cover = page.locator("li").filter(has=page.locator(".photo-note:visible", has_text="Cover"))
        press(page, "Make cover grand_theatre/right.jpg")
        expect(cover).to_contain_text("right.jpg")
        assert operator.get(address).json()["cover"] != stored["cover"]
        press(page, "Hide grand_theatre/right.jpg")
        expect(cover).to_contain_text("front.jpg")
        expect(page.get_by_role("button", name="Make cover grand_theatre/right.jpg")).to_be_hidden()
