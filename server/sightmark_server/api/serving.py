"""Runs the app under uvicorn."""

import ipaddress
import logging
import os
import socket
import ssl
import sys
import tempfile
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from sightmark.errors import InputError
from sightmark_server.api.app import create_app
from sightmark_server.api.monitoring import SHARED_FOLDER_VARIABLE
from sightmark_server.api.pairing import certificate_pin
from sightmark_server.index.compiler import warm_up
from sightmark_server.service.service import Service
from sightmark_server.settings import Settings

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 1800  # a phone connects on arrival, and may take its first photo much later
SHUTDOWN_S = 3  # an idle phone never answers TLS's goodbye, so all of this is often spent
BACKLOG = 2048
OPEN_FILES = 65_536  # every idle connection holds one

_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"sightmark_server": {"level": "INFO"}},
}


def serve(
    settings: Settings,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    certificate: Path | None = None,
    private_key: Path | None = None,
    waiting: AbstractContextManager[object] | None = None,
) -> None:
    """Serve until interrupted; with a certificate, over HTTPS. Without `private_key`, its file holds the key too.

    `waiting` is entered while the kernels are compiled or loaded.
    """
    pin = _checked_pin(certificate, private_key) if certificate else None
    with _listen(host, port) as listener:
        config = _configure(settings, listener, certificate, private_key, pin)
        _announce(settings, listener, encrypted=pin is not None)
        with waiting or nullcontext():
            warm_up()
        _allow_many_connections()
        if settings.workers == 1:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
        else:
            with tempfile.TemporaryDirectory(prefix="sightmark-metrics-") as folder:
                os.environ[SHARED_FOLDER_VARIABLE] = folder
                Multiprocess(config, [listener]).run()


def _configure(
    settings: Settings, listener: socket.socket, certificate: Path | None, private_key: Path | None, pin: str | None
) -> uvicorn.Config:
    return uvicorn.Config(
        partial(create_app, settings, pin=pin, listening=listener.getsockname()[0]),
        factory=True,
        workers=settings.workers,
        ssl_certfile=certificate,
        ssl_keyfile=private_key,
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=SHUTDOWN_S,
        timeout_worker_healthcheck=120,  # a first start compiles the search loops
        backlog=BACKLOG,
        lifespan="on",
        ws="none",
        log_config=_LOGGING,
        access_log=False,  # it would hold addresses, and the positions in query strings
        server_header=False,
        date_header=False,
    )


def _checked_pin(certificate: Path, private_key: Path | None) -> str:
    def no_password() -> str:
        raise InputError("the private key is encrypted: write it out without a password, with `openssl pkey`")

    try:
        pin = certificate_pin(certificate)
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, private_key, no_password)
    except ssl.SSLError as error:
        key = private_key or certificate
        raise InputError(f"{key} holds no PEM private key that belongs to the certificate {certificate}") from error
    except OSError as error:
        raise InputError(f"cannot read the certificate or its private key: {error}") from error
    return pin


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        with suppress(ValueError, OSError):  # macOS has a lower ceiling than it reports
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=host == "::")
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _announce(settings: Settings, listener: socket.socket, *, encrypted: bool) -> None:
    """Say where the pages and the token are. Data that cannot be opened fails here, once, not in each worker."""
    with Service(settings) as service:
        _ = service.access.token  # made at first start
        token = service.access.token_path or "SIGHTMARK_TOKEN"
    host, port = listener.getsockname()[:2]
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    scheme, authority = "https" if encrypted else "http", f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
    log.info("serving %s; the console is at %s://%s/", settings.data, scheme, authority)
    public = str(settings.public_url or f"{scheme}://{authority}").rstrip("/")
    key = "#key=KEY, with a search key as KEY" if settings.search_keys else ""  # a log is no place for one
    log.info("the visitors' guide is at %s/guide/%s", public, key)
    log.info("the operator's token is in %s", token)
    if not encrypted and not ipaddress.ip_address(host).is_loopback:
        log.warning("other machines can connect over plain HTTP, which hides neither the token nor search keys")
