"""A private Sightmark, driven through the real command."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sightmark_server.demo.server_process import COMMAND, ServerProcess, running_server, start_command
from tests.support.forking import ForkedCommand, run_forked


class Installation:
    """A data folder and a client cache under `home`. Keywords are settings: `search_keys="k"`.

    Each command is a process of its own. Unless `forked`, it is also a new interpreter, which takes seconds.
    """

    def __init__(self, home, *, forked=True, **settings):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.data, self.cache = self.home / "data", self.home / "cache"
        self.forked, self.settings = forked, settings

    @property
    def environment(self):
        settings = {"data": self.data, "cache": self.cache} | self.settings
        return os.environ | {f"SIGHTMARK_{name.upper()}": str(value) for name, value in settings.items()}

    def copy(self, home, **settings):
        """Another installation that starts with this one's data. Nothing may be writing to it."""
        other = Installation(home, **settings)
        shutil.copytree(self.data, other.data)
        return other

    def run(self, *words, status=0, input=""):
        """Run `sightmark WORDS`. It must exit with `status` (None for any), and never with a traceback."""
        done = (run_forked if self.forked else _run_anew)([*map(str, words)], self.environment, input)
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def json(self, *words, status=0):
        """The lines that `sightmark WORDS --json` prints."""
        return [json.loads(line) for line in self.run(*words, "--json", status=status).stdout.splitlines()]

    @contextmanager
    def serving(self, *options, port=None):
        """Run `sightmark serve OPTIONS` on a free loopback port, or on `port`."""
        log, start = self.home / "server.log", ForkedCommand if self.forked else start_command
        with running_server(self.environment, log, options=[*map(str, options)], port=port, start=start) as server:
            yield Server(server.url, server.process, log, self)


def _run_anew(words, environment, input):
    return subprocess.run([*COMMAND, *words], env=environment, input=input, capture_output=True, encoding="utf-8")


@dataclass(frozen=True)
class Server(ServerProcess):
    installation: Installation

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    @property
    def token(self):
        return self.installation.settings.get("token") or (self.installation.data / "token").read_text().strip()
