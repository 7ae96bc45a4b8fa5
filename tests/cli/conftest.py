import json
import sys
from dataclasses import dataclass

import pytest

from sightmark_server.cli import main
from tests.support.remembering import remember_extractions


@dataclass
class Printed:
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def sightmark(installation, monkeypatch, capsys):
    """The command's own entry point on the `installation`, without the second that a new process takes."""
    monkeypatch.setenv("SIGHTMARK_DATA", str(installation.data))
    monkeypatch.setenv("SIGHTMARK_CACHE", str(installation.cache))
    remember_extractions(monkeypatch)

    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["sightmark", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = Printed(*capsys.readouterr())
        assert (ended.value.code or 0) == status, printed
        assert "error: unexpected" not in printed.err
        return printed

    return run


@pytest.fixture
def in_town(sightmark, own_town, monkeypatch):
    """As `sightmark`, on a private copy of the imported town."""
    monkeypatch.setenv("SIGHTMARK_DATA", str(own_town.data))
    return sightmark
