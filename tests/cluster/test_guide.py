"""The guide and its poster behind the shipped nginx configuration, under a sub-path, over HTTPS."""

import base64
import hashlib
import ssl
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from playwright.sync_api import expect

from benchmarks.browser import PHONE, chromium
from tests.cluster import stack
from tests.guide.visiting import allow_position, answered, await_worker, heading
from tests.support.browser import faultless

pytestmark = pytest.mark.cluster

CITY = "Biel/Bienne é"


def trusting(certificate):
    """The flag that makes Chromium trust this one certificate, as a service worker needs."""
    key = x509.load_pem_x509_certificate(certificate.read_bytes()).public_key()
    digest = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
    return f"--ignore-certificate-errors-spki-list={base64.b64encode(digest).decode()}"


def test_from_the_poster_to_an_answer_with_no_photo_on_disk(installation, town, tmp_path):
    installation.settings["search_keys"] = "sesame"
    view = town.views["old_fort"]
    with installation.serving() as server, ExitStack() as proxy:
        url, authority = proxy.enter_context(stack.nginx(tmp_path, [server.port] * 2, sub_path="/tours"))
        (tmp_path / "client_body").rmdir()  # a body that nginx wanted to write would now get a 500
        authority.configure_trust(trust := ssl.create_default_context())
        headers = {"Authorization": f"Bearer {server.token}"}
        with httpx.Client(headers=headers, verify=trust, trust_env=False, timeout=60) as http:
            http.post(f"{url}/v1/cities", json={"id": CITY}).raise_for_status()
            upload = f"/v1/cities/{quote(CITY, safe='')}/photos?landmark=old_fort"
            reference = (town.references / "old_fort/front.jpg").read_bytes()
            assert http.post(url + upload, content=reference).status_code == 500
            http.post(server.url + upload, content=reference).raise_for_status()
            http.post(f"{url}/v1/search", params={"city": CITY}, content=view.read_bytes()).raise_for_status()
            assert [http.get(url + path).status_code for path in ("/metrics", "/../health")] == [404, 404]

        with chromium(trusting(tmp_path / "certificate.pem")) as browser, faultless(browser, url, **PHONE) as page:
            page.add_init_script(f"sessionStorage.setItem('sightmark-token', '{server.token}')")
            page.goto(f"#/cities/{quote(CITY, safe='')}/poster")
            link = page.get_by_role("link", name="Open the guide").get_attribute("href")
            assert link == f"{url}/guide/Biel%2FBienne%20%C3%A9#key=sesame"

            page.get_by_role("link", name="API").click()
            page.get_by_text("Search by photo").click()
            expect(page.locator(".opblock-description pre")).to_contain_text(f"'{url}/v1/search?")

            allow_position(page)
            page.goto("guide#key=sesame")
            expect(page).to_have_url(link)
            answered(page, view, "Old Fort")
            expect(page.locator(".cover .picture img").last).to_have_js_property("naturalWidth", 320)
            expect(page.locator(".distance")).to_have_text("1.5 km")
            await_worker(page)
            proxy.close()
            page.reload()
            expect(heading(page)).to_have_text("Old Fort")
