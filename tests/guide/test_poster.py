"""From the console to the street."""

import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.api.talking import refusal
from tests.support.browser import faultless


def test_the_printed_poster_is_one_page_whose_code_leads_to_the_guide(browser, site):
    with faultless(browser, site.url, color_scheme="dark") as page:
        page.add_init_script(f"sessionStorage.setItem('sightmark-token', '{site.token}')")
        page.goto("#/cities/demoville/poster")
        page.get_by_label("This server's address").fill("https://example.org/tours/")
        page.get_by_role("button", name="Update").click()
        expect(page.locator(".notice")).to_contain_text("refuses the name example.org")
        page.get_by_label("Language").select_option("de")
        expect(page.locator(".poster h2, .poster h3")).to_have_text(["Was sehen Sie vor sich?", "Demoville"])
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
        page.emulate_media(media="print")
        expect(page.get_by_role("button")).to_have_count(0)
        printed = cv2.imdecode(np.frombuffer(page.locator(".poster").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    link = cv2.QRCodeDetector().detectAndDecode(printed)[0]
    assert link == "https://example.org/tours/guide/Demoville#key=sesame%2Bopen"


@pytest.mark.parametrize(("server", "warning"), [("", "the phone itself"), ("http://192.168.1.20", "no position")])
def test_an_address_that_would_let_visitors_down_is_pointed_out(operator, server, warning):
    *_, given = operator.get("/v1/cities/Demoville/poster", params={"server": server}).json()["warnings"]
    assert warning in given


def test_there_is_no_poster_for_a_bad_address_or_city(operator):
    refusal(operator.get("/v1/cities/Demoville/poster?server=javascript:alert(1)"), 422, "bad_input")
    refusal(operator.get("/v1/cities/Atlantis/poster"), 404, "not_found")
