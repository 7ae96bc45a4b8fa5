"""An HTTP server that hands out one file as Hugging Face does: by a redirect."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer


class Hub(HTTPServer):
    """Set `body`, `status` or `cut_at` to make it misbehave. `asked` lists the paths that were redirected."""

    def __init__(self, body):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.body, self.status, self.cut_at, self.asked = body, 200, None, []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path != "/file":
            hub.asked.append(self.path)
            self.send_response(302)
            self.send_header("Location", "/file")
            self.end_headers()
            return
        self.send_response(hub.status)
        self.send_header("Content-Length", str(len(hub.body)))
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(hub.body[: hub.cut_at])

    def log_message(self, *_):
        pass
