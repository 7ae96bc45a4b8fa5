import socket
import ssl
from base64 import b64decode
from dataclasses import replace
from urllib.parse import urlencode

import cv2
import httpx
import numpy as np

from sightmark_client import Pairing
from sightmark_client.app.state.preferences import Preferences
from tests.client.relay import Reply

ADDRESS = "Address or pairing link"


def test_the_address_is_tested_before_it_is_kept(launch, relay):
    app = launch()
    app.type(ADDRESS, "two words")
    app.tap("Connect")
    app.see("not a server's address")

    app.type(ADDRESS, relay.url.removeprefix("http://") + "/ ")
    relay.once("/cities", lambda reply: Reply(200, {}, b"<html>"))
    app.tap("Connect")
    app.see("not a Sightmark server")
    relay.go_offline()
    app.tap("Connect")
    app.see("Nothing answered")
    assert app.guide.preferences.pairing is None

    relay.go_online()
    app.tap("Connect")
    app.see("Point at a landmark")
    assert launch().shows("Point at a landmark")


def test_a_pairing_link_brings_the_certificate_and_the_key(launch, secured, town):
    url, _, pin = secured
    app = launch(url)
    app.see("could not prove who it is")

    app.type(ADDRESS, "sightmark://pair?" + urlencode({"server": url, "pin": pin}))
    app.tap("Connect")
    app.see("This server needs a key")
    app.type("Key", "wrong")
    app.tap("Connect")
    app.see("not accepted")

    app.guide.link_opened("sightmark://pair?" + urlencode({"server": url, "key": "sesame", "pin": pin}))
    app.until(lambda: not app.shows("not accepted"))
    assert app.guide.visit is None, "a link alone must not connect"
    app.tap("Connect")
    app.see("Ready")
    app = launch()
    app.see("Ready")
    assert app.shows(town.city), "the only city is chosen by itself"


def test_the_app_pairs_from_the_consoles_own_link(launch, secured, town, building):
    url, authority, _ = secured
    token = {"Authorization": f"Bearer {(authority.parent / 'data' / 'token').read_text().strip()}"}
    trust = ssl.create_default_context(cafile=authority)
    pairing = httpx.get(f"{url}/v1/pairing", headers=token, verify=trust, trust_env=False).json()  # As Connect does.
    assert pairing["server"] == url
    qr = cv2.imdecode(np.frombuffer(b64decode(pairing["qr"].partition(",")[2]), np.uint8), cv2.IMREAD_GRAYSCALE)
    scanned = cv2.QRCodeDetectorAruco().detectAndDecode(qr)[0]
    assert scanned == pairing["link"]

    app = launch()
    app.guide.link_opened(scanned)
    app.see("127.0.0.1")
    app.tap("Connect")
    app.see("Ready")
    app.photograph(town.views[building.id])
    app.see(building.description)


def test_plain_http_to_another_machine_needs_the_users_word(launch, relay, monkeypatch):
    # Every name leads to the relay, so nothing can go elsewhere even if the guard fails.
    port, resolve = int(relay.url.rpartition(":")[2]), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _host, *rest, **options: resolve("127.0.0.1", *rest, **options))
    monkeypatch.setenv("no_proxy", "*")
    forward = relay.forward
    monkeypatch.setattr(relay, "forward", lambda asked: forward(replace(asked, headers={})))

    app = launch(f"http://guide.invalid:{port}")
    app.see("Connect without encryption?")
    app.tap("Cancel")
    assert relay.requests == []
    app.tap("Connect")
    app.tap("Allow this server")
    app.see("Point at a landmark")

    app = launch()
    app.tap("Settings")
    app.tap("Change guide")
    app.type(ADDRESS, f"http://other.invalid:{port}")
    app.tap("Connect")
    app.see("Connect without encryption?")


def test_an_unusable_proxy_is_named_at_the_start(launch, tmp_path, monkeypatch):
    preferences = Preferences.load(tmp_path / "app" / "preferences")
    preferences.pairing = Pairing("https://guide.invalid")
    preferences.save()
    monkeypatch.setenv("https_proxy", "http://me:secret/word@127.0.0.1:3128")
    app = launch()
    app.see("https_proxy cannot be used")
    assert not app.shows("secret")
