"""Trying a photo, and who sees what."""

import base64
import re

import pytest
from playwright.sync_api import expect

from tests.console.operating import confirm, dialog, give, heading, photos, press, select, sign_in, verdict
from tests.store.workshop import taken_at
from tests.support.browser import tab_to

DROP = """async (zone, encoded) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], "dropped.jpg"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.mark.quick
def test_a_dropped_photo_shows_its_answer_matches_and_regions(page, town):
    page.goto("/")
    page.locator(".drop").evaluate(DROP, base64.b64encode(town.views["observatory"].read_bytes()).decode())
    expect(verdict(page)).to_have_text("Observatory")
    assert page.locator(".drawing .pair").count() >= 10
    expect(page.locator(".tiles img").first).to_have_js_property("naturalWidth", 320)

    regions = page.get_by_role("img", name="each region in a colour")
    first = regions.screenshot()
    page.get_by_role("slider").press("ArrowRight")
    expect(page.get_by_text("Grouping 2 of")).to_be_visible()
    assert regions.screenshot() != first

    page.get_by_label("Signature size").select_option("128")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"send 1[0-2]\d bytes"))
    give(page, town.references / "landmarks.csv")
    expect(page.locator(".problem")).to_contain_text("landmarks.csv: ")
    expect(page.locator(".drawing")).to_have_count(0)
    page.reload()
    expect(page.get_by_label("Signature size")).to_have_value("128")


@pytest.mark.quick
def test_a_photo_that_is_not_known_can_be_made_known(page, site, town, city):
    page.goto("/#/?city=own")
    give(page, town.unknown)
    expect(verdict(page)).to_have_text("Not known")
    press(page, "Add this photo to a landmark")
    page.get_by_label("Token or search key").fill(site.token)
    page.keyboard.press("Enter")
    page.get_by_label("Find or name a landmark").fill("Greenhouse")
    page.get_by_role("radio", name="A new landmark").check()
    confirm(page, "Add photo")
    expect(photos(page)).to_have_text([town.unknown.name])
    expect(page.get_by_text("Added 1 of 1 photo.")).to_be_visible()
    page.go_back()
    expect(verdict(page)).to_have_text("Greenhouse")


def test_a_visitor_opens_the_answers_landmark_and_comes_back_to_the_answer_under_its_new_names(
    page, town, operator, city
):
    page.goto("/#/?city=own")
    give(page, town.views["town_hall"])
    verdict(page).get_by_role("link", name="Hall").click()
    expect(heading(page)).to_have_text("Hall")
    expect(page.locator(".cover img")).to_have_js_property("naturalWidth", 320)
    expect(page.get_by_role("dialog")).to_have_count(0)

    operator.patch(city, json={"name": "Newname"})
    operator.patch(f"{city}/landmarks/hall", json={"name": "Stadhuis"})
    page.go_back()
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"Stadhuis\d+% sure, in Newname"))
    expect(page.locator(".tiles li").first).to_contain_text("Stadhuis")


def test_a_photo_without_a_position_asks_for_a_city_once(page, town, city):
    photo = {"name": "bare.jpg", "mimeType": "image/jpeg", "buffer": taken_at(town.views["old_fort"], None)}
    page.goto("/")
    give(page, photo)
    expect(page.locator(".notice")).to_have_text("Choose a city. bare.jpg has no position in it.")
    expect(page.get_by_label("City")).to_be_focused()
    page.get_by_label("City").select_option(label="Owntown")
    expect(verdict(page)).to_have_text("Fort")
    page.goto("/")
    give(page, photo)
    expect(verdict(page)).to_have_text("Fort")


def test_a_hidden_photo_leaves_a_visitors_pages_whole(signed_in, town, city):
    page = signed_in
    page.goto("/#/cities/own/landmarks/fort")
    select(page, "fort.jpg")
    press(page, "Hide")
    expect(page.locator(".photo-note")).to_have_text("Hidden from visitors")
    select(page, "fort.jpg")
    expect(page.get_by_role("button", name="Show", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Make cover")).to_have_count(0)

    page.goto("/#/cities/own")
    press(page, "Sign out")
    expect(page.locator(".tiles li").filter(has_text="Fort")).to_contain_text("No picture")
    page.goto("/#/?city=own")
    give(page, town.views["old_fort"])
    expect(verdict(page)).to_have_text("Fort")
    expect(page.locator("figcaption")).to_contain_text("no picture of the best reference")
    expect(page.locator(".tiles li").first).to_contain_text("No picture")


def test_the_keyboard_alone_searches_signs_in_edits_and_moves(page, site, town, operator, city):
    page.on("filechooser", lambda chooser: chooser.set_files(town.views["town_hall"]))  # takes hold a moment later
    page.goto("/#/?city=own")
    expect(heading(page)).to_have_text("Try a photo")
    tab_to(page, "Drop a photo")
    page.keyboard.press("Space")
    expect(verdict(page)).to_be_visible()
    tab_to(page, "Hall")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Hall")

    tab_to(page, "Sign in to edit")
    page.keyboard.press("Enter")
    page.keyboard.type("a guess\n")
    expect(page.get_by_role("alert")).to_contain_text("neither this server's token")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(site.token + "\n")
    expect(photos(page)).to_have_count(1)

    tab_to(page, "Edit landmark")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("Belfry\n")
    expect(heading(page)).to_have_text("Belfry")
    expect(page.get_by_role("button", name="Edit landmark")).to_be_focused()

    tab_to(page, "hall.jpg")
    page.keyboard.type(" \n")
    expect(page.get_by_role("button", name="Move")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.type("fort\n")
    expect(photos(page)).to_have_count(0)
    assert operator.get(f"{city}/landmarks/fort").json()["photos"] == 2


def test_the_operators_pages_ask_for_the_token_and_show_nothing_private(page, site):
    page.goto("/#/cities/Demoville/queries")
    expect(page.locator("main")).to_have_text("Sign in firstThis page is for the operator.Sign in to go on")
    sign_in(page, site.token)
    expect(page.get_by_role("heading", name="Boosting")).to_be_visible()


def test_a_token_that_was_replaced_is_asked_for_and_nothing_typed_is_lost(signed_in, site, operator, city):
    page = signed_in
    page.goto("/#/cities/own/landmarks/hall")
    press(page, "Edit landmark")
    page.get_by_label("Description").fill("Built twice.")
    page.evaluate("sessionStorage.setItem('sightmark-token', 'of an earlier day')")
    press(dialog(page), "Save")
    page.get_by_label("Token or search key").fill(site.token)
    confirm(page, "Sign in")
    expect(page.locator("p.prose")).to_have_text("Built twice.")


def test_the_policy_forbids_writing_markup(page):
    page.goto("/")
    assert page.evaluate("() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }") == "TypeError"
