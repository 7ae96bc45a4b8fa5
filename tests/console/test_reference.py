"""The API page, and the document that it shows."""

import re
import shlex
import subprocess

from playwright.sync_api import expect

from tests.console.operating import press
from tests.store.workshop import signature

REQUEST = re.compile(r"```sh\n(.*)\n```", re.DOTALL)


def operations_of(document):
    return [operation for methods in document["paths"].values() for operation in methods.values()]


def curl(request, site, folder):
    """Runs a request as it is written, but for the token. Returns the status and what was printed."""
    words = shlex.split(request.replace("\\\n", "").replace("$(sightmark token)", site.token))
    assert sum(word.startswith(f"{site.url}/") for word in words) == 1, request
    command = [*words, "--silent", "--noproxy", "*", "--write-out", "%{http_code}"]
    printed = subprocess.run(command, cwd=folder, capture_output=True, check=True, encoding="utf-8").stdout
    return int(printed[-3:]), printed[:-3]


def test_the_page_gives_a_request_that_runs_and_sends_one_itself(page, site, town, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/")
    page.get_by_role("link", name="API").click()
    search = page.locator("#operations-Search-search_by_photo")
    search.get_by_text("Search by photo").click()
    size = search.locator("tr[data-param-name=bytes]")
    expect(size).to_contain_text(re.compile("size limit.*Default value : 512", re.DOTALL))

    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    (tmp_path / "snapshot.jpg").write_bytes(town.views["old_fort"].read_bytes())
    request = search.locator(".opblock-description pre").inner_text().replace("oxford", town.city)
    assert '"name":"Old Fort"' in curl(request, site, tmp_path)[1]

    press(search, "Try it out")
    search.locator("tr[data-param-name=city] input").fill(town.city)
    search.locator("input[type=file]").set_input_files(town.views["old_fort"])
    press(search, "Execute")
    expect(search.locator(".live-responses-table")).to_contain_text('"Old Fort"')


def test_only_the_api_page_may_write_markup(operator):
    console, reference = (operator.get(path).headers["content-security-policy"].split("; ") for path in ("/", "/docs"))
    assert set(console) ^ set(reference) == {"require-trusted-types-for 'script'", "trusted-types 'none'"}
    assert {"default-src 'none'", "connect-src 'self'", "script-src 'self'"} <= set(reference)


def test_every_parameter_and_field_of_a_request_has_its_meaning(operator):
    document = operator.get("/openapi.json").json()
    for operation in operations_of(document):
        explained = {each["name"]: each for each in operation.get("parameters", ())}
        if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            explained |= document["components"]["schemas"][body["schema"]["$ref"].split("/")[-1]]["properties"]
        assert [name for name, each in explained.items() if not each.get("description")] == [], operation["summary"]


def test_every_request_to_copy_is_understood(site, operator, town, city, tmp_path):
    """Its photo, query and offer ids are made up, so some find nothing. The city is made first, and deleted last."""
    (tmp_path / "snapshot.jpg").write_bytes(town.unknown.read_bytes())
    (tmp_path / "snapshot.sig").write_bytes(signature(town.unknown))
    order = {"add_a_city": -2, "add_a_landmark": -1, "delete_a_landmark": 1, "delete_a_city": 2}
    statuses = {}
    for operation in sorted(
        operations_of(operator.get("/openapi.json").json()), key=lambda each: order.get(each["operationId"], 0)
    ):
        request = REQUEST.search(operation["description"])[1].replace("http://127.0.0.1:8000", site.url)
        status, printed = curl(request, site, tmp_path)
        is_made_up = re.search(r"/17|=17|/queries/|/offers/|/model|/vocabularies/", request)
        assert status < 300 or (is_made_up and status in (404, 409)), (request, printed)
        statuses[operation["operationId"]] = status
    assert (statuses["upload_a_photo"], statuses["search_by_signature"], statuses["delete_a_city"]) == (201, 200, 204)
