"""Which certificates a connection accepts."""

import hashlib
import re
import ssl
from pathlib import Path

import httpx

from sightmark.errors import InputError


def tls_contexts(url: httpx.URL, *, authority: Path | None, fingerprint: str | None) -> list[ssl.SSLContext]:
    """The ways in which a server may prove itself, in the order to try them.

    One is to show the certificate with `fingerprint`. The other is a certificate signed by `authority`, or by default
    a public one, so that a paired server can renew its certificate.
    """
    if url.scheme == "http":
        return [ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)]  # Never used, so spare it the slow loading of authorities.
    return [_signed_by(authority)] if fingerprint is None else [_pinned(fingerprint), _signed_by(authority)]


def certificate_fault(error: BaseException | None) -> str | None:
    """Why the certificate was refused, if that is what lies behind an error."""
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return None if error is None else str(getattr(error, "verify_message", error.strerror))


def _signed_by(authority: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authority) if authority else httpx.create_ssl_context()
    except OSError as error:
        source = authority or "the file that SSL_CERT_FILE names"
        raise InputError(f"cannot read a certificate from {source}: {error.strerror}") from None


def _pinned(fingerprint: str) -> ssl.SSLContext:
    expected = fingerprint.replace(":", "").lower()
    if not re.fullmatch(r"[0-9a-f]{64}", expected):
        raise InputError("a certificate's fingerprint has 64 hexadecimal digits: copy all of it")

    class PinnedSocket(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            if hashlib.sha256(self.getpeercert(binary_form=True) or b"").hexdigest() != expected:
                raise ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, "it is not the one that was paired")

    # The handshake proves that the server holds the certificate's key. The pin stands in for chain and name.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    context.sslsocket_class = PinnedSocket
    return context
