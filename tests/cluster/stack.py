"""PostgreSQL, SeaweedFS and nginx as real processes on loopback. `.ci/cluster` installs them."""

import json
import os
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import trustme

from tests.store.workshop import eventually

ROOT = Path(__file__).resolve().parents[2]
# SeaweedFS's image has su-exec, and Debian has setpriv.
SU_EXEC = '#!/bin/sh\nids=$1; shift; exec setpriv --reuid="${ids%:*}" --regid="${ids#*:}" --keep-groups "$@"\n'


def program(name):
    found = shutil.which(name)
    assert found, f"{name} is not on the PATH: run these tests with .ci/cluster"
    return found


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def running(command, ready, *, stop=signal.SIGKILL, **options):
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stdout=log, stderr=log, **options) as process:
        try:
            eventually(lambda: process.poll() is not None or ready())
            log.seek(0)
            assert process.poll() is None, log.read()
            yield process
        finally:
            process.send_signal(stop)


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@contextmanager
def postgres():
    """Yields its URL. No test kills it, so it need not wait for the disk."""
    [port], password = free_ports(1), secrets.token_hex(8)
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as home:
        Path(home, "password").write_text(password)
        if user:
            shutil.chown(home, user)
        options = {"user": user, "cwd": home}
        make = [program("initdb"), "data", "-Usightmark", "--pwfile=password", "-Ascram-sha-256", "-EUTF8", "-N"]
        subprocess.run([*make, "--locale=C"], check=True, capture_output=True, **options)
        serve = [program("postgres"), "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", home]
        probe = [program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
        with running(serve, lambda: subprocess.run(probe).returncode == 0, stop=signal.SIGQUIT, **options):
            yield f"postgresql://sightmark:{password}@127.0.0.1:{port}/postgres"


def composed(*options):
    """The services of docker-compose.yml, with no variable set."""
    command = [program("docker-compose"), "--env-file=/dev/null", *options, "config", "--format=json"]
    return json.loads(subprocess.run(command, cwd=ROOT, env={}, capture_output=True, check=True).stdout)["services"]


def relocated(text, places):
    for shipped, local in places.items():
        assert shipped in text
        text = text.replace(shipped, str(local))
    return text


@dataclass
class ObjectStore:
    settings: dict
    data: Path
    seaweedfs: subprocess.Popen
    gateway: subprocess.Popen


@contextmanager
def seaweedfs(*, synced=True):
    """The services `s3` and `s3-gateway` by their own commands, with other ports and paths.

    Unless `synced`, its `chattr` does nothing, so that writes do not wait for the disk.
    """
    services = composed("--profile=full")
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    (port, *ports), secret = free_ports(1 + len(names)), secrets.token_hex(16)
    endpoint = f"http://127.0.0.1:{port}"

    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{endpoint}/healthz", trust_env=False).is_success

    shipped_ids = services["s3-gateway"]["user"]
    ids = shipped_ids if os.geteuid() == 0 else f"{os.geteuid()}:{os.getegid()}"  # only root can become another
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, ExitStack() as started:  # /tmp may be no disk
        home = Path(name)
        home.chmod(0o755)
        for folder in ("bin", "data", "socket", "tmp"):
            (home / folder).mkdir()
        shutil.copy(program("weed"), home / "bin")  # where any user can run it
        (home / "bin/su-exec").write_text(SU_EXEC)
        (home / "bin/su-exec").chmod(0o755)
        if not synced:
            (home / "bin/chattr").symlink_to(program("true"))
        shipped = shlex.join(services["s3"]["entrypoint"] + services["s3"]["command"]).replace("$$", "$")
        command = shlex.split(
            relocated(shipped, {"/data": home / "data", "/socket": home / "socket", shipped_ids: ids})
        )
        command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
        # Quick to start, and content with a nearly full disk.
        command += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=100MiB"]
        command += [f"-filer.localSocket={home}/socket/filer"]
        environment = services["s3"]["environment"] | {"AWS_SECRET_ACCESS_KEY": secret}
        environment["PATH"] = f"{home}/bin:{os.environ['PATH']}"
        weed = started.enter_context(running(command, (home / "socket/s3").exists, cwd=home / "data", env=environment))

        user, group = map(int, ids.split(":"))
        os.chown(home / "tmp", user, group)
        places = {"/tmp/": f"{home}/tmp/", "/socket": home / "socket", "listen 8333": f"listen 127.0.0.1:{port}"}
        (home / "nginx.conf").write_text(relocated((ROOT / "deploy/s3-gateway.conf").read_text(), places))
        command = [program("nginx"), "-c", home / "nginx.conf", "-e", "stderr", "-g", "daemon off; master_process off;"]
        gateway = started.enter_context(running(command, ready, user=user, group=group))
        settings = {"s3_endpoint": endpoint, "s3_access_key": environment["AWS_ACCESS_KEY_ID"], "s3_secret_key": secret}
        yield ObjectStore(settings, home / "data", weed, gateway)


@contextmanager
def nginx(home, server_ports, *, sub_path=""):
    """The shipped configuration, with only its addresses and paths changed. Yields its URL and its authority."""
    [port], authority = free_ports(1), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(home / "certificate.pem")
    issued.private_key_pem.write_to_path(home / "key.pem")
    places = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/nginx/tls": home,
        '"~^(?<below>': f'"~^{sub_path}(?<below>',
    }
    places |= {f"server-{n}:8000": f"127.0.0.1:{server}" for n, server in enumerate(server_ports, 1)}
    site = relocated((ROOT / "deploy" / "nginx.conf").read_text(), places)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{site} }}"
    (home / "nginx.conf").write_text(main)
    with running([program("nginx"), "-p", home, "-c", "nginx.conf", "-e", "stderr"], lambda: listening(port)):
        yield f"https://127.0.0.1:{port}{sub_path}", authority
