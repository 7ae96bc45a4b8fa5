"""A real `sightmark serve`, in a process of its own, for as long as a `with` block lasts."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from sightmark.errors import SightmarkError

COMMAND = (sys.executable, "-m", "sightmark_server.cli")
_START_SECONDS = 180  # a first start compiles the search loops
_STOP_SECONDS = 15


@dataclass(frozen=True)
class ServerProcess:
    url: str
    process: subprocess.Popen[bytes]
    log: Path


def start_command(words: Sequence[str], environment: Mapping[str, str], log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as out:
        return subprocess.Popen([*COMMAND, *words], env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=out)


@contextmanager
def running_server(
    environment: Mapping[str, str],
    log: Path,
    *,
    options: Sequence[str] = (),
    port: int | None = None,
    start: Callable[[Sequence[str], Mapping[str, str], Path], subprocess.Popen[bytes]] = start_command,
) -> Iterator[ServerProcess]:
    """Serve on a loopback port, a free one by default. The block starts once searches can be answered."""
    port = port or _free_port()
    process = start(["serve", "--port", str(port), *options], environment, log)
    try:
        scheme = "https" if "--certificate" in options else "http"
        server = ServerProcess(f"{scheme}://127.0.0.1:{port}", process, log)
        _await_health(server)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _await_health(server: ServerProcess) -> None:
    deadline = time.monotonic() + _START_SECONDS
    # Our own child on loopback is only asked whether it is up, so its certificate does not matter.
    with httpx.Client(verify=False, trust_env=False, timeout=2) as http:
        while server.process.poll() is None and time.monotonic() < deadline:
            try:
                http.get(f"{server.url}/health").raise_for_status()
            except httpx.HTTPError:
                time.sleep(0.05)
            else:
                return
    raise SightmarkError(f"the server did not start: {server.log.read_text('utf-8', 'replace')[-2000:].strip()}")
