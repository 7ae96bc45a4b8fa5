"""The full stack of docker-compose.yml, as real processes: nginx, two servers, PostgreSQL and SeaweedFS."""

import itertools
import secrets
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from benchmarks.browser import chromium
from tests.cluster import stack
from tests.console.operating import run_a_city, sign_in
from tests.store.workshop import CITY, eventually, references, signature
from tests.support.browser import faultless
from tests.support.installation import Installation

pytestmark = pytest.mark.cluster


def connect(url, token, **options):
    return httpx.Client(
        base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60, **options
    )


def search(http, path, city=CITY):
    return http.post(f"/v1/cities/{city}/search", content=signature(path)).raise_for_status().json()


def upload(http, landmark, data):
    return http.post(f"/v1/cities/{CITY}/photos", params={"landmark": landmark}, content=data)


def test_two_servers_behind_nginx(service, backends, town, views, tmp_path):
    token, (landmark, view) = secrets.token_hex(16), views[0]
    installations = [Installation(tmp_path / name, token=token, rate_limit=0, **backends) for name in ("one", "two")]
    with ExitStack() as running:
        servers = [running.enter_context(installation.serving()) for installation in installations]
        url, authority = running.enter_context(stack.nginx(tmp_path, [server.port for server in servers]))
        authority.configure_trust(trust := ssl.create_default_context())
        one, two = (running.enter_context(connect(server.url, token)) for server in servers)
        front = running.enter_context(connect(url, token, verify=trust))

        # What one server does, the other sees.
        assert search(two, town.unknown)["match"] is None
        upload(one, "new", town.unknown.read_bytes()).raise_for_status()
        assert eventually(lambda: search(two, town.unknown)["match"])["landmark"] == "new"
        verdict = f"/v1/cities/{CITY}/queries/{search(one, view)['query']}/feedback"
        assert [http.post(verdict, json={"right": True}).status_code for http in (two, one)] == [204, 409]

        # nginx keeps each city on one server, and uses both.
        others = [f"city%2F{number}" for number in range(24)]
        before = [searches_at(http) for http in (one, two)]
        for city in others:
            front.post("/v1/cities", json={"id": city.replace("%2F", "/")}).raise_for_status()
            search(front, view, city)
        spread = [searches_at(http) for http in (one, two)]
        assert all(after > earlier for after, earlier in zip(spread, before, strict=True))
        for _ in range(5):
            search(front, view)
        gained = [searches_at(http) - earlier for http, earlier in zip((one, two), spread, strict=True)]
        assert sorted(gained) == [0, 5]
        assert front.get("/metrics").status_code == 404

        # The console works through it.
        with chromium() as browser, faultless(browser, url, ignore_https_errors=True) as page:
            page.goto("/")
            sign_in(page, token)
            run_a_city(page, town, "New Town")
        found = front.get(f"/v1/cities/{CITY}/photos", params={"q": "CLOCK TOWER"}).json()["photos"]
        assert [photo["landmark_name"] for photo in found] == ["Clock Tower"] * 3

        # The city's own server is killed under load.
        done, acknowledged, serial = threading.Event(), [], itertools.count()
        photo = references(town)[-1]

        def write():
            while not done.is_set():
                reply = upload(front, photo.parent.name, photo.read_bytes() + b"%d" % next(serial))
                assert reply.status_code in (201, 502), reply.text
                if reply.status_code == 201:
                    acknowledged.append(reply.json()["photo"]["id"])

        def read():
            while not done.wait(0.01):
                assert search(front, view)["match"]["landmark"] == landmark

        with ThreadPoolExecutor() as pool:
            load = [pool.submit(work) for work in (write, write, read, read)]
            try:
                eventually(lambda: len(acknowledged) >= 5 or any(work.done() for work in load))
                servers[gained.index(5)].process.kill()
                enough = len(acknowledged) + 5
                eventually(lambda: len(acknowledged) >= enough or any(work.done() for work in load))
            finally:
                done.set()
            for work in load:
                work.result()

    assert set(acknowledged) <= {photo.id for photo in service.photos.page(CITY, limit=1000).items}
    found = service.searches.by_signature(CITY, signature(photo), top=1000).references
    assert set(acknowledged) <= {reference.photo for reference in found}
    assert service.check().findings == []


def searches_at(http):
    lines = http.get("/metrics").raise_for_status().text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith("sightmark_searches_total"))


def test_the_compose_file_is_one_server_by_default_and_has_no_passwords():
    assert list(stack.composed()) == ["server"]
    full = stack.composed("--profile=full")
    assert set(full) == {"nginx", "server-1", "server-2", "postgres", "s3", "s3-gateway"}
    assert [name for name, service in full.items() if "ports" in service] == ["nginx"]
    variables = [item for service in full.values() for item in service.get("environment", {}).items()]
    assert {value for name, value in variables if any(word in name for word in ("PASSWORD", "SECRET", "TOKEN"))} == {""}
