"""Plain HTTP to a test's server, with none of the client's help."""

import socket
import ssl
from http.client import HTTPResponse

import httpx

_TRUST = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # in nobody: httpx would read its authorities again for each client


def connect(server, secret=None, **options):
    headers = {"Authorization": f"Bearer {secret}"} if secret else {}
    options.setdefault("verify", _TRUST)
    return httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60, **options)


def refusal(response, status, code):
    """The message of a response that must have this status and code, in the one error shape."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/json"
    message = response.json()["error"]["message"]
    assert response.json() == {"error": {"code": code, "message": message}}
    return message


def begin(server, target, *headers, body=b""):
    """A socket on which a POST has begun, for a request that is not to be completed."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=20)
    connection.sendall("\r\n".join([f"POST {target} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body)
    return connection


def reply_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return httpx.Response(response.status, headers=response.getheaders(), content=response.read())
