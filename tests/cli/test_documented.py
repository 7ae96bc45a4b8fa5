"""A command, option or setting that the manual lacks fails here."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from sightmark_server.cli.commands import commands
from sightmark_server.settings import PREFIX, Settings

ROOT = Path(__file__).resolve().parents[2]


def leaves(command, name):
    if members := getattr(command, "commands", None):
        for word, member in members.items():
            yield from leaves(member, f"{name} {word}")
    else:
        yield name, command


COMMANDS = dict(leaves(get_command(commands), "sightmark"))


def synopses():
    """In the manual, each command starts an indented line, and its options may run on below."""
    found = re.findall(
        r"^    (sightmark .*(?:\n {6,}.*)*)", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE
    )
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
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert set(re.findall(rf"^\| `({PREFIX}\w+)`", page, re.MULTILINE)) == read
