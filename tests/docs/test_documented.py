"""A command, option, setting, extra, route or call that the manual lacks fails here."""

import inspect
import re
import tomllib

import pytest
from typer.main import get_command

from sightmark_client import Client
from sightmark_server import Sightmark
from sightmark_server.cli.commands import commands
from sightmark_server.settings import PREFIX, Settings
from tests.api.talking import connect
from tests.docs.pages import ROOT, blocks_of, text_of


def leaves(command, name):
    if members := getattr(command, "commands", None):
        for word, member in members.items():
            yield from leaves(member, f"{name} {word}")
    else:
        yield name, command


COMMANDS = dict(leaves(get_command(commands), "sightmark"))


def synopses():
    """In the manual, each command starts a line, and its options may run on in indented ones."""
    found = re.findall(r"^sightmark .*(?:\n +.*)*", text_of("docs/commands.md"), re.MULTILINE)
    return [" ".join(synopsis.split()) + " " for synopsis in found]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_synopsis_has_exactly_its_options(name):
    documented = [synopsis for synopsis in synopses() if synopsis.startswith(f"{name} ")]
    assert documented, "docs/commands.md lacks it"
    options = {option for parameter in COMMANDS[name].params for option in parameter.opts if option.startswith("--")}
    assert set(re.findall(r"--[a-z-]+", documented[0])) == options


def test_the_settings_page_lists_exactly_the_variables_that_are_read():
    sources = (path for part in ("shared", "mobile_client", "server") for path in (ROOT / part).rglob("*.py"))
    read = {name for path in sources for name in re.findall(rf'"({PREFIX}[A-Z0-9_]+)"', path.read_text("utf-8"))}
    read |= {PREFIX + name.upper() for name in Settings.model_fields}
    assert set(re.findall(rf"`({PREFIX}\w+)`", text_of("docs/settings.md"))) == read


def test_the_first_page_names_exactly_the_extras():
    named = re.search(r"The extras are (.*?)\. ", text_of("docs/start.md"), re.DOTALL)[1]
    extras = tomllib.loads(text_of("pyproject.toml"))["project"]["optional-dependencies"]
    assert set(re.findall(r"`(\w+)`", named)) == set(extras)


def test_the_manual_lists_exactly_the_routes(server):
    with connect(server) as http:
        paths = http.get("/openapi.json").json()["paths"]
    tables = "".join(text for _, text in blocks_of("docs/api.md", "text"))
    rows = re.findall(r"^([A-Z ]+)(/\S+)", tables, re.MULTILINE)
    listed = {(method.lower(), path) for methods, path in rows for method in methods.split()}
    assert listed == {(method, path) for path, methods in paths.items() for method in methods}


@pytest.mark.parametrize(("public", "page"), [(Client, "docs/client.md"), (Sightmark, "docs/library.md")])
def test_a_page_names_every_method_and_option_of_its_class(public, page):
    names = {name for name in vars(public) if not name.startswith("_")}
    options = inspect.signature(public).parameters.values()
    names |= {option.name for option in options if option.kind is option.KEYWORD_ONLY}
    assert names <= set(re.findall(r"[`.](\w+)[`(=]", text_of(page)))
