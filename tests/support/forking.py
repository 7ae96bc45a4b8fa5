"""The `sightmark` command in a process of its own, forked from one that has already imported it."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.support.preloaded"])


class ForkedCommand:
    """Stands in for the `Popen` of `sightmark WORDS`. Its streams are paths, and errors join the output by default."""

    def __init__(self, words, environment, output, errors=None, input=os.devnull):
        Path(output).touch()
        streams = input, output, errors or output
        self._process = FORKS.Process(target=_command, args=(words, dict(environment), streams))
        self._process.start()
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("sightmark", timeout)
        return self.returncode


def run_forked(words, environment, input):
    """As `subprocess.run` would, capturing text."""
    with TemporaryDirectory() as folder:
        output, errors, typed = (Path(folder, name) for name in ("output", "errors", "input"))
        typed.write_text(input, "utf-8")
        command = ForkedCommand(words, environment, output, errors, typed)
        try:
            status = command.wait()
        finally:
            command.kill()
        return subprocess.CompletedProcess(words, status, output.read_text("utf-8"), errors.read_text("utf-8"))


def _command(words, environment, streams):
    from sightmark_server.cli import main

    os.environ.clear()
    os.environ.update(environment)
    for number, (path, mode) in enumerate(zip(streams, ("rb", "ab", "ab"), strict=True)):
        with Path(path).open(mode) as file:
            os.dup2(file.fileno(), number)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv = ["sightmark", *words]
    main()
