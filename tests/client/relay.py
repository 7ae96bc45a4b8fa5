"""The network between a client and a real server: it records every request, and can fail on demand."""

import contextlib
import http.client
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: bytes
    connection: int


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes
    cut_at: int | None = None  # Hang up after so many bytes of the body.


class Relay:
    """`meddle(request, reply)` may change a reply, or return another. `upstream` may be changed at any time."""

    def __init__(self, upstream):
        self.upstream = upstream
        self.requests = []
        self.meddle = lambda request, reply: reply
        self._sockets = []
        self._port = 0
        self._listener = None

    def __enter__(self):
        self.go_online()
        return self

    def __exit__(self, *_):
        self.go_offline()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}"

    @property
    def bodies(self):
        """Of the searches."""
        return [request.body for request in self.asked_for("/search")]

    def asked_for(self, text):
        return [request for request in self.requests if text in request.path]

    def once(self, text, change):
        """Apply `change(reply)` to the next reply to a path that holds `text`."""
        changes = [change]
        self.meddle = lambda request, reply: changes.pop()(reply) if changes and text in request.path else reply

    def go_online(self):
        self._listener = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._listener.relay, self._port = self, self._listener.server_port
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def go_offline(self):
        if self._listener:
            self._listener.shutdown()
            self._listener.server_close()
            self._listener = None
        for connection in self._sockets:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def forward(self, request):
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self.upstream).netloc)) as upstream:
            headers = {name: value for name, value in request.headers.items() if name != "accept-encoding"}
            upstream.request(request.method, request.path, request.body or None, headers)
            response = upstream.getresponse()
            return Reply(response.status, dict(response.getheaders()), response.read())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.relay._sockets.append(self.connection)
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        relay, headers = self.server.relay, {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body, self.client_address[1])
        relay.requests.append(request)
        reply = relay.meddle(request, relay.forward(request))
        self.close_connection = reply.cut_at is not None
        self.send_response_only(reply.status)
        for name, value in (reply.headers | {"content-length": len(reply.body)}).items():
            if name != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut_at])

    def do_POST(self):
        self.do_GET()
