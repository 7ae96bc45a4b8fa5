"""PostgreSQL, SeaweedFS and nginx as real processes on loopback. `.ci/cluster` installs them."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import trustme

from tests.store.workshop import eventually

ROOT = Path(__file__).resolve().parents[2]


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


@contextmanager
def seaweedfs():
    """Yields the settings that reach it."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports, secret = dict(zip(names, free_ports(len(names)), strict=True)), secrets.token_hex(16)
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{endpoint}/healthz", trust_env=False).is_success

    with tempfile.TemporaryDirectory() as home:
        command = [program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-s3", "-s3.port.iceberg=0"]
        command += ["-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=32"]
        command += ["-volume.minFreeSpace=100MiB", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
        command += [f"-{name}={port}" for name, port in ports.items()]
        environment = {"HOME": home, "AWS_ACCESS_KEY_ID": "sightmark", "AWS_SECRET_ACCESS_KEY": secret}
        with running(command, ready, cwd=home, env=environment):
            yield {"s3_endpoint": endpoint, "s3_access_key": "sightmark", "s3_secret_key": secret}


@contextmanager
def nginx(home, server_ports):
    """The shipped configuration, with only its addresses and paths changed. Yields its URL and its authority."""
    [port], authority = free_ports(1), trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(home / "certificate.pem")
    issued.private_key_pem.write_to_path(home / "key.pem")
    site = (ROOT / "deploy" / "nginx.conf").read_text()
    places = {"listen 443": f"listen 127.0.0.1:{port}", "/etc/nginx/tls": str(home)}
    places |= {f"server-{n}:8000": f"127.0.0.1:{server}" for n, server in enumerate(server_ports, 1)}
    for shipped, local in places.items():
        assert shipped in site
        site = site.replace(shipped, local)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch}\n{site} }}"
    (home / "nginx.conf").write_text(main)
    with running([program("nginx"), "-p", home, "-c", "nginx.conf", "-e", "stderr"], lambda: listening(port)):
        yield f"https://127.0.0.1:{port}", authority
