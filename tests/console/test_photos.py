"""Uploading photos, finding them, and working on many."""

import re
from dataclasses import replace
from functools import cache

import pytest
from playwright.sync_api import expect

from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.service import Service
from sightmark_server.service.imports import Offer
from sightmark_server.settings import Settings
from sightmark_server.store.extraction import digest_of, extract_reference
from tests.console.operating import (
    confirm,
    dialog,
    give,
    heading,
    held,
    move_selected,
    photos,
    press,
    select,
    tiny_photo,
)

HALL = "/#/cities/own/landmarks/hall"
UPLOADS = "**/photos?name=*"
FIVE = [tiny_photo(number) for number in range(5)]


def counts(operator, city):
    return {each["id"]: each["photos"] for each in operator.get(f"{city}/landmarks").json()["landmarks"]}


def crowd_the_hall(site, count):
    """With one picture in many files, as describing each would take seconds. Those from 100 to 102 are their own."""
    described = cache(lambda data: extract_reference(data, default_vocabulary(), None))
    offers = []
    for number in range(count):
        picture = tiny_photo(number if 100 <= number <= 102 else 0)["buffer"]
        data = picture + b"%d" % number
        offers.append(Offer("hall", f"IMG_{number:03}.jpg", data, replace(described(picture), digest=digest_of(data))))
    with Service(Settings(data=site.installation.data)) as service, service.imports.begin("own") as job:
        job.add(offers)


def test_one_of_many_photos_is_found_moved_and_deleted_with_the_place_kept(signed_in, site, operator, city):
    crowd_the_hall(site, 210)  # more than one request may change
    operator.patch(f"{city}/landmarks/fort", json={"name": "Citadel"})
    page = signed_in
    page.goto(HALL)
    expect(photos(page)).to_have_count(48)
    for number in (46, 94):
        page.get_by_text(f"IMG_{number:03}").scroll_into_view_if_needed()
    select(page, "IMG_100")
    page.get_by_text("IMG_102").click(modifiers=["Shift"])
    expect(page.get_by_text("3 selected")).to_be_visible()
    place = page.evaluate("scrollY")

    def is_back_in_place():
        expect(page.get_by_text("IMG_103")).to_be_in_viewport()
        assert page.evaluate("scrollY") == place

    move_selected(page, "citadel")
    expect(page.get_by_text("Moved 3 photos to Citadel.")).to_be_visible()
    expect(page.get_by_text("IMG_100")).to_have_count(0)
    is_back_in_place()
    assert counts(operator, city) == {"fort": 4, "hall": 208}
    press(page, "Undo")
    expect(page.get_by_text("IMG_100")).to_be_in_viewport()
    assert counts(operator, city) == {"fort": 1, "hall": 211}

    page.reload()
    is_back_in_place()
    page.goto("/#/connect")
    expect(heading(page)).to_have_text("Connect a phone")
    page.go_back()
    is_back_in_place()

    page.get_by_label("Find a photo").fill("img_20")
    expect(photos(page)).to_have_count(10)
    select(page, "IMG_207")
    press(page, "Delete")
    expect(dialog(page)).to_contain_text("Delete IMG_207.jpg?")
    confirm(page, "Delete")
    expect(photos(page)).to_have_count(9)
    expect(page.get_by_label("Find a photo")).to_have_value("img_20")

    page.get_by_label("Find a photo").fill("img")
    expect(photos(page).first).to_have_text("IMG_000.jpg")
    press(page, "Select all")
    press(page, "Delete")
    expect(dialog(page)).to_contain_text("Delete 209 photos?")
    confirm(page, "Delete")
    assert counts(operator, city) == {"fort": 1, "hall": 1}


def test_undoing_a_move_puts_each_photo_back_under_its_own_landmark(signed_in, operator, city):
    page = signed_in
    page.goto("/#/cities/own/photos")
    expect(page.locator(".photo div small")).to_have_text(["Hall", "Fort"])
    press(page, "Select all")
    press(page, "Move")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Choose a landmark, or the background.")
    page.keyboard.type("for")
    expect(page.get_by_role("radio")).to_have_count(2)  # Fort, and a new landmark
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    assert counts(operator, city) == {"fort": 1, "hall": 1}
    page.get_by_label("Find or name a landmark").fill("back")
    page.get_by_role("radio", name="The background").check()
    confirm(page, "Move")
    expect(page.locator(".photo div small")).to_have_text(["Background"] * 2)
    press(page, "Undo")
    expect(page.locator(".photo div small")).to_have_text(["Hall", "Fort"])


def test_an_upload_goes_on_past_a_bad_file_and_takes_a_dropped_folder(signed_in, tmp_path, city):
    (tmp_path / "roll/day two").mkdir(parents=True)
    files = {"a.txt": b"a", ".DS_Store": b"b", "b.jpg": FIVE[0]["buffer"], "day two/c.jpg": FIVE[1]["buffer"]}
    for name, content in files.items():
        (tmp_path / "roll" / name).write_bytes(content)
    page = signed_in
    page.goto("/#/cities/own/background")
    box, devtools = page.locator(".drop").bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "roll")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": box["x"] + 9, "y": box["y"] + 9, "data": data})
    expect(page.get_by_text("Added 2 of 3 photos.")).to_be_visible()
    expect(page.locator(".notes .problem")).to_contain_text("a.txt: ")
    expect(photos(page)).to_have_text(["b.jpg", "c.jpg"])


def test_a_landmark_that_is_deleted_while_its_photos_upload_stays_deleted(signed_in, operator, city):
    page = signed_in
    page.goto(HALL)
    with held(page, "POST", UPLOADS, after=2) as until_held:
        give(page, *FIVE)
        until_held()
        press(page, "Delete landmark")
        expect(dialog(page)).to_contain_text("its 3 photos")
        confirm(page, "Delete landmark")
        expect(heading(page)).to_have_text("Owntown")
    expect(page.locator(".upload")).to_contain_text("The rest were not sent: Hall is deleted.")
    assert counts(operator, city) == {"fort": 1}


def test_an_upload_is_stopped_and_taken_up_again_from_another_page(signed_in, operator, city):
    page = signed_in
    page.goto(HALL)
    with held(page, "POST", UPLOADS, after=2) as until_held:
        give(page, *FIVE)
        until_held()
        page.get_by_role("link", name="← Owntown").click()
        expect(page.get_by_role("link", name="To Hall")).to_be_visible()
        press(page, "Stop")
        expect(page.locator(".upload")).to_contain_text("Added 2 of 5 photos.Stopped.")
    assert counts(operator, city)["hall"] == 3
    press(page, "Send the other 3")
    expect(page.get_by_role("link", name="Hall 6 photos")).to_be_visible()


def test_a_reload_during_an_upload_is_warned_of_and_then_reported(signed_in, city):
    page, warnings = signed_in, []
    page.on("dialog", lambda warning: (warnings.append(warning.type), warning.accept()))
    page.goto(HALL)
    with held(page, "POST", UPLOADS, after=2) as until_held:
        give(page, *FIVE)
        until_held()
        page.reload()
    expect(page.locator(".upload")).to_contain_text("left after 2 of 5 photos had been sent")
    give(page, *FIVE)
    expect(page.get_by_text("Added 3 of 5 photos.")).to_be_visible()
    expect(page.locator(".notes")).to_contain_text("IMG_000.jpg, IMG_001.jpg: already here")
    page.reload()
    expect(photos(page)).to_have_count(6)
    expect(page.locator(".upload")).to_have_count(0)
    assert warnings == ["beforeunload"]


def test_the_dialog_counts_photos_that_another_tab_uploads(signed_in, operator, city):
    page = signed_in
    page.goto(HALL)
    expect(photos(page)).to_have_count(1)
    operator.post(f"{city}/landmarks/hall/photos", content=FIVE[0]["buffer"]).raise_for_status()
    press(page, "Delete landmark")
    assert "its 2 photos" in dialog(page).inner_text()
    operator.post(f"{city}/landmarks/hall/photos", content=FIVE[1]["buffer"]).raise_for_status()
    expect(dialog(page)).to_contain_text("its 3 photos")


@pytest.mark.parametrize(
    ("opener", "method", "verb"), [("Edit", "PATCH", "Save"), ("Delete", "DELETE", "Delete landmark")]
)
def test_a_change_that_is_under_way_cannot_be_cancelled(signed_in, city, opener, method, verb):
    page = signed_in
    page.goto(HALL)
    press(page, f"{opener} landmark")
    with held(page, method, re.compile("landmarks/hall$")) as until_held:
        press(dialog(page), verb)
        until_held()
        for _ in range(3):
            page.keyboard.press("Escape")
        expect(page.get_by_text("can no longer be cancelled")).to_be_visible()
        expect(page.get_by_role("button", name="Cancel")).to_be_disabled()
    expect(page.get_by_role("dialog")).to_have_count(0)
