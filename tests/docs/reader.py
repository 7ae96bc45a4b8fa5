"""Someone who types a page's examples, one after another, with the demo town for photos."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from sightmark_server.demo.server_process import running_server
from tests.docs.pages import blocks_of

# Commands that install, build or take long. `.ci/installed` tries installing, and `.ci/run` the tests' command.
NOT_RUN = ("sudo ", "mobile_client/apk/", "apt-get ", "pip ", "uv ", "docker ", "buildozer ", "python -m benchmarks.")


def steps_of(page):
    """The language and text of each Python block, and of each shell command that can run here."""
    steps = []
    for language, text in blocks_of(page, "sh", "python"):
        parts = [text] if language == "python" else text.replace("\\\n", "").splitlines()
        steps += [(language, part) for part in parts if part and not part.startswith(NOT_RUN)]
    return steps


class Reader(ExitStack):
    """Works in `installation.home`, which gets the examples' `photos/` and `snapshot.jpg`."""

    def __init__(self, installation, town):
        super().__init__()
        self.folder = installation.home
        shutil.copytree(town.references, self.folder / "photos")
        shutil.copy(town.views["town_hall"], self.folder / "snapshot.jpg")
        (self.folder / ".curlrc").write_text("fail\nnoproxy = *\n")  # or curl would exit with 0 on a refusal
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._server = self.enter_context(ExitStack())
        self._environment = installation.environment | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SIGHTMARK_SERVER": f"http://127.0.0.1:{self._port}",
            "CURL_HOME": str(self.folder),
        }
        # All that changes in an example: it stays on loopback, on a free port, and Oxford is where the town is.
        self._stand_ins = {
            r"https://guide\.example\.org": "http://127.0.0.1:8000",
            r"0\.0\.0\.0|192\.168\.1\.20": "127.0.0.1",
            r":8000": f":{self._port}",
            r"51\.752, ?-1\.258": f"{town.centre.lat},{town.centre.lon}",
        }

    def follow(self, page):
        """All that the page's examples print."""
        return "".join(self.type(text, language) for language, text in steps_of(page))

    def localised(self, text):
        for written, meant in self._stand_ins.items():
            text = re.sub(written, meant, text)
        return text

    def type(self, text, language="sh"):
        text = self.localised(text)
        if language == "python":
            (self.folder / "example.py").write_text(text, "utf-8")
            return self._run(sys.executable, "example.py")
        if text.startswith("sightmark serve"):
            self._serve(shlex.split(text, comments=True)[2:])
        elif exported := re.fullmatch(r"export (\w+)=(.*)", text):
            self._environment[exported[1]] = self._run("bash", "-ec", f'{text}; printf %s "${exported[1]}"')
        else:
            return self._run("bash", "-ec", text)
        return ""

    def _serve(self, options):
        self._server.close()
        options = [str(self.folder / word) if (self.folder / word).is_file() else word for word in options]
        server = running_server(self._environment, self.folder / "server.log", options=options, port=self._port)
        self._server.enter_context(server)

    def _run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self._environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\n{done.stderr}"
        return done.stdout
