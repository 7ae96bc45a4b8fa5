"""An HTTP server that hands out one file as Hugging Face does: HEAD describes it, and GET sends it."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

from sightmark_server.model.weights import REVISION, SHA256


class Hub(HTTPServer):
    """Set `body`, `status` or `cut_at` to make it misbehave. `asked` lists each GET's path, `headers` all sent."""

    def __init__(self, body):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.body, self.status, self.cut_at, self.asked = body, 200, None, []
        self.headers = ""
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub = self.server
        hub.headers += str(self.headers)
        self.send_response(hub.status)
        for name, value in {"Content-Length": len(hub.body), "ETag": SHA256, "X-Repo-Commit": REVISION}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        hub = self.server
        hub.asked.append(self.path)
        self.do_HEAD()
        with suppress(ConnectionError):
            self.wfile.write(hub.body[: hub.cut_at])

    def log_message(self, *_):
        pass
