"""The server's learned model: fetched once, resumably, and checked by hash before it is ever used."""

import hashlib
import threading
from pathlib import Path

from sightmark.errors import NotFoundError, SightmarkError
from sightmark.features.model import Model
from sightmark_client.cache import Cache
from sightmark_client.connection import Connection, api_path
from sightmark_client.errors import DownloadError
from sightmark_client.ranges import Progress, RemoteFile
from sightmark_client.records import ModelOffer

MAX_MODEL_BYTES = 200 * 2**20


class Models:
    def __init__(self, connection: Connection, cache: Cache) -> None:
        self._connection = connection
        self._cache = cache
        self._loaded: Model | None = None
        self._loading = threading.Lock()
        self._downloading = threading.Lock()

    def offer(self) -> ModelOffer | None:
        try:
            return self._connection.get(api_path("model")).parse(ModelOffer)
        except NotFoundError:
            return None

    def load(self, model_id: str) -> Model | None:
        """The model from the cache, or None if it is not there whole."""
        with self._loading:
            if self._loaded is None or self._loaded.id != model_id:
                path = self._cache.model_path(model_id)
                if not _has_hash(path, model_id):
                    return None
                self._loaded = Model.load(path)
            return self._loaded

    def download(self, offer: ModelOffer, progress: Progress | None = None) -> None:
        """Fetch what is still missing of the model. Until its hash is right, the cache keeps the model it had."""
        if offer.bytes > MAX_MODEL_BYTES:
            raise DownloadError(f"the server's model is over the limit of {MAX_MODEL_BYTES >> 20} MB")
        path = self._cache.model_path(offer.id)
        with self._downloading:
            try:
                if not _has_hash(path, offer.id):
                    self._fetch(offer, path, progress)
            except OSError as error:
                if not _has_hash(path, offer.id):  # Else another process finished the same download first.
                    raise SightmarkError(f"cannot save the model in {path.parent}: {error.strerror}") from error

    def _fetch(self, offer: ModelOffer, path: Path, progress: Progress | None) -> None:
        part = path.with_suffix(".part")
        part.parent.mkdir(parents=True, exist_ok=True)
        part.touch()
        # Writing by offset, not appending, lets two processes share the file: both put the same byte at each offset.
        try:
            with part.open("r+b") as file:
                file.seek(min(part.stat().st_size, offer.bytes))
                remote = RemoteFile(self._connection, "model", api_path("models", offer.id), offer.bytes)
                remote.read_into(file, offer.bytes, lambda done: progress(done, offer.bytes) if progress else None)
                file.truncate(offer.bytes)
            if not _has_hash(part, offer.id):
                raise DownloadError("the model that arrived does not match its checksum: try again")
        except DownloadError:
            part.unlink()
            raise
        part.replace(path)
        for older in set(path.parent.iterdir()) - {path}:
            older.unlink(missing_ok=True)


def _has_hash(path: Path, sha256: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return False
