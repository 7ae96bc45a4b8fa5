"""Other sites' pages, in a real Chromium. Each site is a port of its own."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sightmark.errors import InputError
from sightmark_server.settings import load_settings
from tests.api.talking import connect, refusal

CITY = "/v1/cities/Demoville"
FETCH = """async ([url, options]) => {
    if (Array.isArray(options.body)) options.body = new Uint8Array(options.body);
    const response = await fetch(url, options).catch(() => null);
    if (!response) return null;
    return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
}"""
IMAGE = """(src) => new Promise((resolve) => {
    const image = Object.assign(new Image(), { src });
    image.onload = image.onerror = () => resolve(image.naturalWidth);
})"""


@contextmanager
def other_site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """One that is named, and one that is not."""
    folder = tmp_path_factory.mktemp("pages")
    with other_site(folder) as named, other_site(folder) as stranger:
        yield named, stranger


@pytest.fixture(scope="module")
def site(browser, imported_town, sites, tmp_path_factory):
    origins = f"https://example.org, {sites[0].upper()}/"
    with imported_town.copy(tmp_path_factory.mktemp("open"), allowed_origins=origins).serving() as running:
        yield running


@pytest.fixture
def visit(browser, site):
    with browser.new_context() as context:

        def open_page(origin):
            page = context.new_page()
            page.goto(origin)
            return (
                lambda path, **options: page.evaluate(FETCH, [site.url + path, options]),
                lambda photo: page.evaluate(IMAGE, f"{site.url}{CITY}/photos/{photo}/thumbnail"),
            )

        yield open_page


def test_a_named_site_uses_the_routes_for_clients(visit, sites, town):
    fetch, image = visit(sites[0])
    assert image(1) > 0
    assert fetch(f"{CITY}/photos/1/thumbnail")["status"] == 200, "also after the <img> has cached it"
    headers = {"Authorization": "Bearer key", "Content-Type": "image/jpeg"}  # each calls for a preflight
    found = fetch("/v1/search", method="POST", headers=headers, body=list(town.views["old_fort"].read_bytes()))
    assert '"old_fort"' in found["text"]
    listed = fetch(f"{CITY}/word-list")["headers"]
    assert (listed["etag"].strip('"'), listed["sightmark-city"]) == (found["headers"]["sightmark-list"], "Demoville")
    assert fetch(f"{CITY}/word-list", headers={"If-None-Match": listed["etag"]})["status"] == 304
    assert "no city 'atlantis'" in fetch("/v1/cities/atlantis")["text"]
    assert "too_large" in fetch(f"{CITY}/search", method="POST", body="x" * 20_000)["text"]


def test_not_even_the_token_opens_the_operators_routes_or_pictures_to_it(visit, sites, site, operator):
    (fetch, image), token = visit(sites[0]), {"Authorization": f"Bearer {site.token}"}
    for method, path in ("GET", f"{CITY}/photos"), ("POST", f"{CITY}/boost"), ("DELETE", f"{CITY}/landmarks/old_fort"):
        assert fetch(path, method=method, headers=token) is None
        refusal(operator.request(method, path, headers={"Origin": sites[0]}), 403, "forbidden")
    assert fetch("/metrics") is fetch("/") is None
    operator.patch(f"{CITY}/photos/2", json={"hidden": True})
    assert (image(2), fetch(f"{CITY}/photos/2/thumbnail", headers=token)["status"]) == (0, 404)


def test_any_other_site_gets_nothing(visit, sites, site, server):
    fetch, image = visit(sites[1])
    assert (fetch(CITY), image(1)) == (None, 0)
    with connect(site) as http, connect(server) as closed:
        assert "Origin" in http.get(CITY).headers["vary"]
        for origin in "null", "http://example.org", "https://example.org.evil.test", "https://example.org:8443":
            refusal(http.get(CITY, headers={"Origin": origin, "Referer": "https://example.org/"}), 403, "forbidden")
        assert "SIGHTMARK_ALLOWED_ORIGINS" in refusal(closed.get(CITY, headers={"Origin": sites[0]}), 403, "forbidden")


def test_origins_are_spelled_as_browsers_do(monkeypatch):
    monkeypatch.setenv(
        "SIGHTMARK_ALLOWED_ORIGINS", '"HTTPS://München.example:443/", http://[::1]:3000;capacitor://localhost,'
    )
    assert load_settings().allowed_origins == (
        "https://xn--mnchen-3ya.example",
        "http://[::1]:3000",
        "capacitor://localhost",
    )


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        *((entry, "lacks a scheme") for entry in ("example.org", "localhost:3000", "null", "https://a.org:x")),
        *((entry, "has a wildcard") for entry in ("*", "https://*.example.org")),
        ("https://example.org/guide", "has a path"),
        ("htps://example.org", "starts with neither"),
    ],
)
def test_a_mistyped_origin_is_named(entry, fault, monkeypatch):
    monkeypatch.setenv("SIGHTMARK_ALLOWED_ORIGINS", f"https://good.example,{entry}")
    with pytest.raises(InputError, match=f"SIGHTMARK_ALLOWED_ORIGINS.*entry 2 {fault}"):
        load_settings()
