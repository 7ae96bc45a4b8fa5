"""What an operator does in the console, for its tests here and in tests/cluster."""

import io
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def dialog(page):
    """The one on top."""
    return page.get_by_role("dialog").last


def confirm(page, name):
    press(dialog(page), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def heading(page):
    return page.get_by_role("heading", level=1)


def sign_in(page, secret):
    press(page, "Sign in")
    page.get_by_label("Token or search key").fill(secret)
    confirm(page, "Sign in")


def give(page, *files):
    page.locator("input[type=file]").set_input_files(files)


def verdict(page):
    return page.locator(".verdict h2")


def photos(page):
    """Their names."""
    return page.locator(".photo b")


def select(page, *names):
    for name in names:
        page.get_by_role("checkbox", name=name).check()


def move_selected(page, to):
    press(page, "Move")
    page.get_by_label("Find or name a landmark").fill(to)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)


def tiny_photo(number):
    """A file for `give`, like no other."""
    file = io.BytesIO()
    blocks = np.random.default_rng(number).integers(0, 256, (5, 6, 3), np.uint8)
    Image.fromarray(blocks).resize((72, 54), Image.Resampling.NEAREST).save(file, "JPEG")
    return {"name": f"IMG_{number:03}.jpg", "mimeType": "image/jpeg", "buffer": file.getvalue()}


@contextmanager
def held(page, method, pattern, *, after=0):
    """Keeps such requests from the server, but for the first few, until the block ends. Yields a wait for one."""
    seen = []

    def hold(route):
        if route.request.method == method:
            seen.append(route)
        if route.request.method != method or len(seen) <= after:
            route.continue_()

    def until_one_is_held():
        for _ in range(3000):
            if len(seen) > after:
                return
            page.wait_for_timeout(10)  # in which Playwright calls `hold`
        raise AssertionError(f"no {method} {pattern} came")

    page.route(pattern, hold)
    yield until_one_is_held
    waiting, after = seen[after:], float("inf")
    for route in waiting:
        route.continue_()


def run_a_city(page, town, name):
    """From an empty city to an answer and back to none, over every kind of request that the console sends."""
    page.get_by_role("link", name="Cities").click()
    press(page, "Add a city")
    page.get_by_label("Name").fill(name)
    confirm(page, "Add city")
    expect(page.locator(".steps")).to_contain_text(f"sightmark import FOLDER --city '{name}'")
    press(page, "Add a landmark")
    page.get_by_label("Name").fill("Hall/Stadhuis")
    confirm(page, "Add landmark")
    expect(heading(page)).to_have_text("Hall/Stadhuis")
    give(page, *sorted((town.references / "town_hall").iterdir()))
    expect(page.get_by_text("Added 3 of 3 photos.")).to_be_visible()
    expect(photos(page)).to_have_text(["front.jpg", "left.jpg", "right.jpg"])
    expect(page.locator(".photo img").last).to_have_js_property("naturalWidth", 320)

    page.get_by_role("link", name="try a photo", exact=True).click()
    expect(heading(page)).to_have_text("Try a photo")
    give(page, town.views["town_hall"])
    expect(verdict(page)).to_have_text("Hall/Stadhuis")
    verdict(page).get_by_role("link").click()

    select(page, "left.jpg", "right.jpg")
    press(page, "Move")
    page.get_by_role("radio", name="The background").check()
    confirm(page, "Move")
    expect(photos(page)).to_have_text(["front.jpg"])
    press(page, "Undo")
    expect(photos(page)).to_have_count(3)
    page.get_by_label("Find a photo").fill("LEFT")
    expect(photos(page)).to_have_text(["left.jpg"])
    press(page, "Select all")
    press(page, "Delete")
    confirm(page, "Delete")
    expect(page.get_by_text("No photo has that name.")).to_be_visible()

    page.get_by_role("link", name=f"← {name}").click()
    page.get_by_role("link", name="Misses").click()
    expect(page.get_by_role("table", name="Need more photos")).to_contain_text("Hall/Stadhuis")
    page.get_by_role("link", name="Queries").click()
    with page.expect_response(lambda response: response.request.method == "POST") as boosted:
        press(page, "Start boosting")
    assert boosted.value.ok
    expect(page.get_by_text("Last boosted")).to_be_visible()

    press(page, "Delete city")
    expect(dialog(page)).to_contain_text("Its 1 landmark, 2 photos")
    page.get_by_label("to confirm").fill(name)
    confirm(page, "Delete city")
    expect(heading(page)).to_have_text("Cities")
    expect(page.get_by_role("link", name=name)).to_have_count(0)
