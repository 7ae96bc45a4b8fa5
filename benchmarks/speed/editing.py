"""For `growth.py`: the routes and commands that have no other row. A step is timed, and what lies between is not."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx

from benchmarks.speed.bench import CITY, Home
from sightmark.photos import open_photo
from sightmark.signature.limits import DEFAULT_BYTES
from sightmark_server import Sightmark

CHOSEN = 20  # photos that are changed at once, in the real city

ROUTES, COMMANDS = "routes", "commands, with their start"


class Step(NamedTuple):
    work: str
    job: Callable[[], object]
    group: str = ""  # quick steps share a row


def route_name(method: str, path: str) -> str:
    return f"`{method} {path.replace('/v1/cities/{city}/', '…/')}`"


def routes(http: httpx.Client, guide: Sightmark, files: list[Path], times: int) -> Iterator[Step]:
    """All but GET. `files` are photos that the city lacks."""
    paths = http.get("/openapi.json").json()["paths"]
    left = {f"{method.upper()} {path}" for path in paths for method in paths[path] if method != "get"}
    ids, replies, photos = {"city": CITY}, list[httpx.Response](), map(Path.read_bytes, files)

    def step(method: str, path: str, about: str = "", **parts: object) -> Step:
        left.discard(f"{method} {path}")
        request = http.build_request(method, path.format(**ids), **parts)  # type: ignore[arg-type]
        work = route_name(method, path) + about
        return Step(work, lambda: replies.append(http.send(request).raise_for_status()), "" if about else ROUTES)

    city = "/v1/cities/{city}"
    yield step("PATCH", city, json={"takes_offers": True})
    yield step("POST", f"{city}/landmarks", json={"id": "new"})
    ids["landmark"] = "new"
    yield step("PATCH", f"{city}/landmarks/{{landmark}}", json={"name": "Newer"})
    yield step("POST", f"{city}/landmarks/{{landmark}}/photos", content=next(photos))
    yield step("POST", f"{city}/photos", params={"background": True}, content=next(photos))
    ids["photo"] = replies[-1].json()["photo"]["id"]
    yield step("PATCH", f"{city}/photos/{{photo}}", json={"landmark": "new", "hidden": True})
    yield step("DELETE", f"{city}/photos/{{photo}}")
    yield step("POST", "/v1/explain", params={"city": CITY}, content=next(photos))
    signature = guide._service.searches.sign(CITY, open_photo(files[0]), DEFAULT_BYTES)[0].signature
    for method, ending, parts in ("POST", "/accept", {"json": {"landmark": "new"}}), ("DELETE", "", {}):
        yield step("POST", "/v1/search", params={"city": CITY}, content=next(photos))
        yield step("POST", f"{city}/search", content=signature)
        ids["query"] = replies[-1].json()["query"]
        yield step("POST", f"{city}/queries/{{query}}/feedback", json={"right": False})
        yield step("POST", f"{city}/queries/{{query}}/offer", content=next(photos))
        ids["offer"] = guide.offers(CITY)[0].id
        yield step(method, f"{city}/offers/{{offer}}{ending}", **parts)
    chosen = {"photo": _newest(guide, times)}
    edit = {"landmark": "new", "hidden": True}
    yield step("PATCH", f"{city}/photos", f", moving and hiding {CHOSEN}", params=chosen, json=edit)
    guide.edit_photos(chosen["photo"], city=CITY, hidden=False)  # or their copies would stay out of the pack
    yield step("DELETE", f"{city}/photos", f" of {CHOSEN}", params=chosen)
    yield step("DELETE", f"{city}/landmarks/{{landmark}}")
    yield step("POST", f"{city}/boost", ", with the longer log")
    yield step("POST", "/v1/cities", json={"id": "new"})
    ids["city"] = "new"
    yield step("DELETE", city, params={"confirm": "new"})
    assert not left, f"not timed: {left}"


def commands(home: Home, server: str, guide: Sightmark, files: list[Path], times: int) -> Iterator[Step]:
    """Each in a new process. `files` are photos that the city lacks."""

    def step(command: str, *words: object, about: str = "") -> Step:
        job = partial(home.run, *command.split(), *words)
        return Step(f"`{command}`{about}", job, "" if about else COMMANDS)

    city, service = ("--city", CITY), guide._service
    yield from map(step, ("token", "key", "city list"))
    yield step("pair", "https://guide.example.org")
    yield step("city add", "other")
    yield step("city edit", CITY, "--offers")
    yield step("landmark list", *city)
    yield step("landmark add", "other", *city)
    yield step("landmark edit", "other", *city, "--name", "Another")
    for file, (verb, *words) in zip(files, (("accept", "--landmark", "other"), ("decline",)), strict=False):
        query = service.searches.by_photo(CITY, open_photo(file)).query
        service.offers.add(CITY, query, file.read_bytes())
        yield step("offer list", *city)
        yield step(f"offer {verb}", guide.offers(CITY)[0].id, *city, *words)
    asking = "--server", server, *city
    yield step("download", *asking)
    yield step("query --offline", files[0], *asking)
    yield step("query", files[0], *asking)
    yield step("sign", files[0], *asking, "--output", home.folder / "signature")
    chosen = _newest(guide, times)
    yield step("photo edit", *chosen, *city, "--landmark", "other", "--hide", about=f" of {CHOSEN}, with its start")
    yield step("photo delete", *chosen, *city, about=f" of {CHOSEN}, with its start")
    yield step("landmark delete", "other", *city)


def _newest(guide: Sightmark, times: int) -> list[str]:
    return [photo.id for photo in guide.photos(CITY)[-times * CHOSEN :]]
