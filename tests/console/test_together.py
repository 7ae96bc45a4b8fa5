"""The console on a server with two workers and a search key, and then with the model too."""

import re

import pytest
from playwright.sync_api import expect

from sightmark_server.service import Service
from sightmark_server.settings import Settings
from tests.console.operating import give, heading, photos, press, run_a_city, sign_in, verdict
from tests.model.conftest import model_file, weights  # noqa: F401
from tests.support.installation import Installation

KEY = "open-sesame"


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("together"), workers=2, search_keys=KEY).serving() as running:
        yield running


def test_a_new_operator_runs_a_city_on_two_workers(page, site, town):
    page.goto("/")
    expect(page.get_by_text("This server needs a search key.")).to_be_visible()
    sign_in(page, site.token)
    run_a_city(page, town, "New Town")


def test_signing_out_clears_the_screen_and_a_search_key_then_searches(signed_in, town, city):
    page = signed_in
    page.goto("/#/connect")
    expect(page.locator("pre")).to_contain_text(KEY)
    page.context.set_offline(True)  # so that no answer of the server can be what clears it
    press(page, "Sign out")
    assert KEY not in page.content()
    assert page.evaluate("sessionStorage.length") == 0
    page.context.set_offline(False)

    sign_in(page, KEY)
    expect(page.get_by_text("This page is for the operator.")).to_be_visible()
    page.goto("/#/?city=own")
    give(page, town.views["old_fort"])
    verdict(page).get_by_role("link", name="Fort").click()
    expect(page.locator(".cover img")).to_have_js_property("naturalWidth", 320)
    expect(page.get_by_role("button", name="Edit landmark")).to_have_count(0)
    press(page, "Sign out")
    expect(heading(page)).to_have_text("Sign in first")


def test_with_the_model_an_upload_is_named_and_found_by_its_code_alone(signed_in, site, town, city, model_file):  # noqa: F811
    with Service(Settings(data=site.installation.data)) as service:
        service.models.install(model_file)
    page, photo = signed_in, town.references / "clock_tower/front.jpg"
    page.goto("/#/cities/own/landmarks/fort")
    give(page, photo)
    expect(photos(page)).to_have_count(2)
    page.goto("/#/?city=own")
    expect(heading(page)).to_have_text("Try a photo")
    give(page, photo)
    expect(verdict(page)).to_have_text("Fort")
    page.get_by_label("Signature size").select_option("64")
    expect(page.locator(".verdict")).to_contain_text(re.compile(r"send [3-6]\d bytes"))
    expect(page.locator("figcaption")).to_contain_text("only the learned code")
    expect(page.locator(".tiles li").first).to_contain_text("Fort")
