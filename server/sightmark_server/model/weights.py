"""The published weights of facebook/dinov2-small. Wherever they come from, only their hash is trusted."""

import hashlib
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
from platformdirs import user_cache_path

from sightmark.errors import FormatError, InputError, SightmarkError
from sightmark.proxies import through_proxy, with_proxies
from sightmark_server.records import Progress

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
SIZE = 88_249_960


def read_weights(source: Path) -> bytes:
    """The weights from a copy of the repository, or from the file itself."""
    path = source / FILE_NAME if source.is_dir() else source
    try:
        with path.open("rb") as file:
            data = file.read(SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read the weights from {path}: {error.strerror}") from error
    if data.startswith(b"version https://git-lfs"):
        raise FormatError(f"{path} is a Git LFS pointer, not the weights: run `git lfs pull` in that folder")
    _check(data, str(path))
    return data


def fetch_weights(progress: Progress | None = None) -> bytes:
    """The weights from the user's cache, or else from Hugging Face. `progress` counts bytes."""
    cached = user_cache_path("sightmark", appauthor=False) / "weights" / REVISION / FILE_NAME
    with suppress(InputError):
        return read_weights(cached)
    data = _download(progress)
    _check(data, "the download")
    with suppress(OSError):  # The cache only saves time, and one left half written fails its check.
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(data)
    return data


def _download(progress: Progress | None) -> bytes:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{FILE_NAME}"
    data = bytearray()
    try:
        client = with_proxies(partial(httpx.Client, verify=httpx.create_ssl_context(), follow_redirects=True))
        # Generous on reads: a mirror may fetch the whole file before it sends the first byte.
        with client, client.stream("GET", url, timeout=httpx.Timeout(20, read=300)) as response:
            if not response.is_success:
                raise _failure(f"the hub answered {response.status_code} {response.reason_phrase}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > SIZE:
                    break
                if progress:
                    progress(len(data), SIZE)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, UnicodeError) as error:
        raise _failure(f"no connection{through_proxy(url)} ({error})") from error
    except (httpx.HTTPError, httpx.InvalidURL, InputError) as error:
        raise _failure(str(error) or type(error).__name__) from error
    return bytes(data)


def _failure(cause: str) -> SightmarkError:
    return SightmarkError(
        f"cannot download {REPOSITORY}: {cause}. Try again, or put its {FILE_NAME} in a folder and use --from"
    )


def _check(data: bytes, what: str) -> None:
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise FormatError(
            f"{what} does not match the checksum of {REPOSITORY} at revision {REVISION[:7]}: "
            "it is incomplete, altered or another model, and was not used"
        )
