"""From a photo to its answer."""

import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.browser import PHONE, PLAIN_HOST
from sightmark.geo import Position
from sightmark.photos import open_photo
from sightmark_server.api.web.files import files
from tests.guide.visiting import allow_position, answered, follow, heading, listed, photograph, press, visit
from tests.support.browser import faultless


def last_query(operator):
    query = operator.get("/v1/cities/Demoville/queries").json()["queries"][0]
    return query["landmark"], query["right"], query["true_landmark"]


def file_of(image, **options):
    image.save(file := io.BytesIO(), **options)
    return {"name": "photo", "mimeType": f"image/{options['format']}", "buffer": file.getvalue()}


def sent_picture(page, relay, file):
    """It must be small, and hold no segment but JFIF's own."""
    with page.expect_response("**/v1/search?*"):
        photograph(page, file)
    picture = Image.open(io.BytesIO(relay.bodies[-1]))
    assert len(relay.bodies[-1]) <= 16_000
    assert (picture.format, [name for name, _ in picture.applist]) == ("JPEG", ["APP0"])
    return picture


@pytest.mark.quick
def test_one_tap_gives_picture_name_story_map_and_a_verdict_for_the_log(page, town, operator):
    visit(page)
    expect(page.get_by_text("which keeps no picture")).to_be_in_viewport()
    assert photograph(page, town.views["clock_tower"]).get_attribute("capture") == "environment"
    expect(heading(page)).to_have_text("Clock Tower")
    expect(heading(page)).to_be_focused()
    expect(page.get_by_text("The tallest building in town")).to_be_visible()
    expect(page.locator(".cover .picture img").last).to_have_js_property("naturalWidth", 320)
    assert "mlat=35.0006&mlon=-40.0004" in page.get_by_role("link", name="Map").get_attribute("href")
    assert page.get_by_role("link", name="Read more").get_attribute("href").endswith("/demoville/clock_tower")
    assert "landmark=clock_tower" in page.url
    with page.expect_response("**/feedback"):
        press(page, "Right")
    assert last_query(operator) == ("clock_tower", True, None)

    answered(page, town.views["old_fort"], "Old Fort")
    with page.expect_response("**/feedback"):
        press(page, "Wrong")
    assert last_query(operator) == ("old_fort", False, None)
    page.locator("main").get_by_role("link", name="All landmarks").click()
    follow(page, "Town Hall")
    with page.expect_response("**/feedback"):
        press(page, "This is the one")
    assert last_query(operator) == ("old_fort", False, "town_hall")

    follow(page, "Demoville")
    page.reload()
    expect(page.locator(".strip strong")).to_have_text(["Town Hall", "Clock Tower"])
    follow(page, "Town Hall")
    press(page, "Remove this photo")
    expect(page.locator(".strip strong")).to_have_text(["Clock Tower"])


def test_not_known_offers_the_likeliest_and_the_nearest_and_only_a_rounded_position_leaves(page, relay, town):
    allow_position(page)
    visit(page)
    expect(page.get_by_role("heading", name="Near you")).to_be_visible()
    with page.expect_response("**/v1/search?*") as reply:
        answered(page, town.unknown, "Not one we know")
    likeliest = [candidate["name"] for candidate in reply.value.json()["candidates"]]
    nearest = sorted(town.landmarks, key=lambda building: building.position.km_to(Position(35.00712, -40.00491)))
    others = [building.name for building in nearest if building.name not in likeliest]
    assert likeliest and others
    expect(listed(page)).to_have_text(likeliest + others[:3])

    photograph(page, town.views["old_fort"], "Choose a photo")
    expect(heading(page)).to_have_text("Old Fort")
    asked = [dict(parse_qsl(urlsplit(request.path).query)) for request in relay.requests]
    assert {(query["lat"], query["lon"]) for query in asked if "lat" in query} == {("35.01", "-40")}
    assert ["lat=" in request.path for request in relay.asked_for("/search")] == [True, False]


def test_positions_are_rounded_exactly_as_the_app_does(browser):
    rng = np.random.default_rng(0)
    positions = rng.uniform((-90, -180), (90, 180), (3000, 2))
    positions = [*positions, *positions.round(3), *(positions * 8).round() / 8, (90, 180), (-90, -180), (0, 0)]
    ours = [Position(float(lat), float(lon)) for lat, lon in positions]
    script = (
        "async ([code, all]) => all.map((await import(`data:text/javascript,${encodeURIComponent(code)}`)).rounded)"
    )
    with browser.new_context() as context:
        theirs = context.new_page().evaluate(script, [files()["guide/geo.js"].decode(), list(map(vars, ours))])
    assert theirs == [vars(position.rounded()) for position in ours]


def test_awkward_photos_are_made_small_or_explained(page, relay, town):
    visit(page)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 2, (448, 448, 3), np.uint8) * 255)
    assert min(sent_picture(page, relay, file_of(noise, format="png")).size) > 200

    view, turned = Image.open(io.BytesIO(town.views["town_hall"].read_bytes())), Image.Exif()
    turned[0x0112] = 6
    huge = view.transpose(Image.Transpose.ROTATE_90).resize((6000, 8000), Image.Resampling.NEAREST)
    assert sent_picture(page, relay, file_of(huge, format="jpeg", exif=turned)).size == (448, 336)
    expect(heading(page)).to_have_text("Town Hall")

    clear = sent_picture(page, relay, file_of(Image.new("RGBA", (300, 200)), format="png"))
    assert clear.convert("L").getextrema() == (255, 255)
    expect(page.get_by_text("too plain, dark or blurred")).to_be_visible()

    assert sent_picture(page, relay, file_of(view.resize((3000, 2)), format="png")).size == (448, 1)
    expect(page.get_by_text("A panorama shows too much")).to_be_visible()

    photograph(page, {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"no photo"})
    expect(page.get_by_text("cannot open that file")).to_be_visible()
    assert len(relay.bodies) == 4


def test_over_plain_http_all_but_the_position_works(browser, site, town):
    with faultless(browser, site.url.replace("127.0.0.1", PLAIN_HOST), **PHONE) as page:
        visit(page)
        expect(listed(page)).to_have_text(sorted(building.name for building in town.landmarks))
        assert not page.evaluate("isSecureContext")
        expect(page.get_by_role("button", name="Nearest first")).to_have_count(0)
        answered(page, town.views["observatory"], "Observatory")
        offered = []
        page.on("dialog", lambda dialog: (offered.append(dialog.default_value), dialog.dismiss()))
        press(page, "Share")
        assert offered == [f"http://{PLAIN_HOST}:{site.port}/guide/Demoville#key=sesame%2Bopen&landmark=observatory"]


def test_a_browser_that_refuses_storage_and_the_position_still_gets_answers(page, town):
    page.add_init_script("""for (const name of ["indexedDB", "localStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError"); } });""")
    page.context.grant_permissions([])
    visit(page)
    press(page, "Nearest first")
    expect(page.get_by_text("Your position is not available")).to_be_visible()
    answered(page, town.views["observatory"], "Observatory")


@pytest.fixture
def oxford(shared_photos, operator):
    """A small city of real photos. Yields queries, with the names that they should get."""
    root, names = shared_photos / "cities/oxford", {"all_souls": "All Souls", "radcliffe_camera": "Radcliffe Camera"}
    operator.post("/v1/cities", json={"id": "Oxford"}).raise_for_status()
    for landmark in names:
        for photo in sorted((root / "reference" / landmark).iterdir())[:6]:
            operator.post(f"/v1/cities/Oxford/photos?landmark={landmark}", content=photo.read_bytes())
    cathedral = (shared_photos / "formats/berlin_1.jpg").read_bytes()
    operator.post("/v1/cities/Oxford/photos?landmark=cathedral", content=cathedral)
    yield [(photo, name) for id, name in names.items() for photo in sorted((root / "log" / id).iterdir())[:3]]
    operator.delete("/v1/cities/Oxford?confirm=Oxford").raise_for_status()


def test_real_photos_are_named(page, oxford, shared_photos):
    visit(page, "Oxford")
    answers = []
    for photo, _ in oxford:
        with page.expect_response("**/v1/search?*") as reply:
            photograph(page, photo)
        answers.append((reply.value.json()["match"] or {}).get("name"))
    assert all(answer in (name, None) for answer, (_, name) in zip(answers, oxford, strict=True))
    assert answers.count(None) <= 2
    answered(page, shared_photos / "formats/berlin_2.jpg", "Cathedral")
    answered(page, min((shared_photos / "world/distractors").iterdir()), "Not one we know")


def test_cameras_files_are_sent_upright_and_without_their_position(page, relay, shared_photos):
    visit(page)
    for name in ("Landscape_3", "Landscape_5", "Landscape_6", "Landscape_8", "DSCN0010", "HMD_Nokia_8.3_5G"):
        file = shared_photos / f"formats/{name}.jpg"
        sent, upright = sent_picture(page, relay, file), Image.fromarray(open_photo(file).rgb)
        assert sent.width / sent.height == pytest.approx(upright.width / upright.height, rel=0.01)
        assert np.abs(np.subtract(*(np.array(each.resize((32, 32)), float) for each in (sent, upright)))).mean() < 5
    photograph(page, shared_photos / "formats/IMG_5195.HEIC")  # which Safari would read
    expect(page.get_by_text("cannot open that file")).to_be_visible()
    assert len(relay.bodies) == 6
