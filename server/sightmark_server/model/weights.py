"""The published weights of facebook/dinov2-small. Wherever they come from, only their hash is trusted."""

import hashlib
import os
from contextlib import nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import httpx
from huggingface_hub import close_session, constants, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from sightmark.errors import FormatError, InputError, SightmarkError
from sightmark.proxies import through_proxy, with_proxies
from sightmark_server.progress import counter
from sightmark_server.records import Progress

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
FILE_NAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
SIZE = 88_249_960
_WAIT_SECONDS = 300  # a mirror may fetch the whole file before it answers
# The library has no arguments for these. Without Xet, the file comes over plain HTTP from the one endpoint.
_HUB_OPTIONS = {"HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_DISABLE_XET": True, "HF_HUB_DOWNLOAD_TIMEOUT": _WAIT_SECONDS}


def read_weights(source: Path, what: str = "") -> bytes:
    """The weights from a copy of the repository, or from the file itself."""
    path = source / FILE_NAME if source.is_dir() else source
    try:
        with path.open("rb") as file:
            data = file.read(SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read the weights from {path}: {error.strerror}") from error
    if data.startswith(b"version https://git-lfs"):
        raise FormatError(f"{path} is a Git LFS pointer, not the weights: run `git lfs pull` in that folder")
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise FormatError(
            f"{what or path} does not match the checksum of {REPOSITORY} at revision {REVISION[:7]}: "
            "it is incomplete, altered or another model, and was not used"
        )
    return data


def fetch_weights(progress: Progress | None = None) -> bytes:
    """The weights from Hugging Face's cache, or else from its hub. `progress` counts bytes."""
    cache = Path(constants.HF_HUB_CACHE)
    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE_NAME, cache, REVISION), str):
        with suppress(InputError):
            return _read_or_evict(Path(cached))
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as spare:  # the cache only saves time
        writable = os.access(cache, os.W_OK) and cache.is_dir()
        return _read_or_evict(_download(cache if writable else Path(spare), progress))


def _read_or_evict(cached: Path) -> bytes:
    """Other programs share the cache, and would trust a bad file."""
    try:
        return read_weights(cached, "the download")
    except FormatError:
        with suppress(OSError):
            cached.resolve().unlink()
            cached.unlink()
        raise


def _download(cache: Path, progress: Progress | None) -> Path:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    options: dict[str, Any] = {"revision": REVISION, "endpoint": hub, "token": False, "etag_timeout": _WAIT_SECONDS}
    options["tqdm_class"] = lambda **_: nullcontext(SimpleNamespace(update=counter(progress, SIZE)))
    usual = {name: getattr(constants, name) for name in _HUB_OPTIONS}
    try:
        with_proxies(httpx.Client).close()
        vars(constants).update(_HUB_OPTIONS)
        return Path(hf_hub_download(REPOSITORY, FILE_NAME, cache_dir=cache, **options))
    except Exception as error:  # noqa: BLE001 (the hub's errors and its HTTP client's have no common base)
        cause = error.__cause__ if isinstance(error, LocalEntryNotFoundError) else error
        if isinstance(cause, HfHubHTTPError):
            reason = f"the hub answered {cause.response.status_code} {cause.response.reason_phrase}"
        else:
            reason = str(cause) or type(cause).__name__
        route = "" if isinstance(cause, InputError) else through_proxy(hub)
        advice = f"Try again, or put its {FILE_NAME} in a folder and use --from"
        raise SightmarkError(f"cannot download {REPOSITORY}{route}: {reason}. {advice}") from cause
    finally:
        vars(constants).update(usual)
        close_session()
