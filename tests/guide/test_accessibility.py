"""By keyboard, and as axe-core judges it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE
from tests.guide.visiting import allow_position, answered, follow, heading, listed, visit
from tests.support.browser import faultless, require, tab_to

AXE = Path(__file__).parents[2] / "build/node_modules/axe-core/axe.min.js"
VIOLATIONS = """async () =>
    (await axe.run({ resultTypes: ["violations"], rules: { "target-size": { enabled: true } } }))
    .violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)"""


def test_the_keyboard_alone_gets_an_answer_and_judges_it(page, town):
    visit(page)
    expect(listed(page)).to_have_count(6)
    tab_to(page, "Take a photo")
    with page.expect_file_chooser() as opened:
        page.keyboard.press("Enter")
    opened.value.set_files(town.views["old_fort"])
    expect(page.get_by_text("Built to guard")).to_be_visible()
    tab_to(page, "Wrong")
    page.keyboard.press("Space")
    expect(page.locator("section:has(.thanks)")).to_be_focused()
    tab_to(page, "All landmarks")
    page.keyboard.press("Enter")
    expect(listed(page)).to_have_count(6)
    expect(heading(page)).to_be_focused()
    tab_to(page, "Town Hall")
    link, bar = page.locator(":focus").bounding_box(), page.locator("nav").bounding_box()
    assert link["y"] + link["height"] <= bar["y"]


@pytest.mark.parametrize(("scheme", "locale"), [("light", "en"), ("dark", "ar")])
def test_every_screen_passes_axe_in_either_light_and_direction(browser, relay, town, scheme, locale):
    require(AXE.exists(), "needs axe-core: npm install --prefix build axe-core")
    with faultless(browser, relay.url, **PHONE, color_scheme=scheme, locale=locale) as page:
        page.add_init_script(path=AXE)

        def check(last_to_come):
            expect(last_to_come.first).to_be_visible()
            assert page.evaluate(VIOLATIONS) == []

        visit(page, "")
        check(listed(page))
        allow_position(page)
        visit(page, "Crowded", "&list=1")
        check(listed(page))
        visit(page)
        answered(page, town.views["old_fort"], "Old Fort")
        check(page.locator(".story"))
        answered(page, town.unknown, "Not one we know")
        check(page.get_by_role("heading", name="Near you"))
        page.context.set_offline(True)
        answered(page, town.unknown, "Saved for later")
        check(page.get_by_text("No connection"))
        follow(page, "Demoville")
        check(page.locator(".tiles .picture"))

        logo = page.locator("header img").bounding_box()
        assert (logo["x"] > PHONE["viewport"]["width"] / 2) == (locale == "ar")
        ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (ground == "rgb(16, 20, 27)") == (scheme == "dark")
