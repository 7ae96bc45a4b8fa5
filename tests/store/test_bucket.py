"""What S3 providers answer and SeaweedFS does not, from a stand-in on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sightmark.errors import InputError
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from sightmark_server.store.files.bucket import Bucket
from sightmark_server.store.files.storage import StorageError


class Provider(BaseHTTPRequestHandler):
    """Gives its server's `refusal` to everything or, without one, can only delete its `files` one by one."""

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.refusal:
            status, code = self.server.refusal
        elif self.command != "DELETE":
            status, code = 501, "NotImplemented"
        else:
            status, code = (204, None) if self.path in self.server.files else (404, "NoSuchKey")
            self.server.files.discard(self.path)
        self.send_response(status)
        self.end_headers()
        if code:
            self.wfile.write(f'<?xml version="1.0"?>\n<Error><Code>{code}</Code></Error>'.encode())

    do_GET = do_PUT = do_POST = do_DELETE = answer  # noqa: N815


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.refusal, server.files = None, set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def on_provider(provider, tmp_path):
    access = {"s3_endpoint": f"http://127.0.0.1:{provider.server_port}", "s3_access_key": "a", "s3_secret_key": "b"}
    return Settings(data=tmp_path, storage_url="s3://fotos/guide", **access)


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (404, "NoSuchBucket", "s3://fotos/guide: it has no such bucket"),
        (400, "AuthorizationHeaderMalformed", "another region"),
        (301, "PermanentRedirect", "another region"),
        (403, "InvalidAccessKeyId", "SIGHTMARK_S3_ACCESS_KEY"),
        (403, "SignatureDoesNotMatch", "SIGHTMARK_S3_SECRET_KEY"),
        (403, "RequestTimeTooSkewed", "clock"),
        (403, "AccessDenied", "access is denied"),
        (404, None, "SIGHTMARK_S3_ENDPOINT"),
        (200, None, "SIGHTMARK_S3_ENDPOINT"),
    ],
)
def test_a_refusal_names_the_setting_to_check(provider, on_provider, status, code, cause):
    provider.refusal = status, code
    with pytest.raises(StorageError, match=cause):
        Service(on_provider)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("storage_url", "fotos"),
        ("storage_url", "s3://my fotos"),
        ("s3_endpoint", "127.0.0.1:8333"),
        ("s3_endpoint", "http://127.0.0.1:8333 "),
        ("s3_region", "EU (Ireland)"),
        ("s3_access_key", "key\r"),
    ],
)
def test_a_malformed_setting_is_named(on_provider, name, value):
    with pytest.raises(InputError, match=f"SIGHTMARK_{name.upper()} must"):
        Service(on_provider.model_copy(update={name: value}))


def test_deleting_needs_no_bulk_delete_and_may_be_repeated(provider, on_provider):
    provider.files = {"/fotos/guide/one", "/fotos/guide/two"}
    for _ in range(2):
        Bucket(on_provider.storage_url, on_provider).delete("one")
    assert provider.files == {"/fotos/guide/two"}
