"""Storage in an S3 bucket. Files that are mapped into memory are cached on the local disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from sightmark.errors import InputError
from sightmark_server.settings import Settings
from sightmark_server.storage import Folder, MissingFileError, StorageError

if TYPE_CHECKING:
    from obstore.store import S3Config


class Bucket:
    def __init__(self, url: str, settings: Settings) -> None:
        if not url.startswith("s3://"):
            raise InputError("SIGHTMARK_STORAGE_URL must have the form s3://BUCKET or s3://BUCKET/PREFIX")
        config: S3Config = {}
        if settings.s3_endpoint:
            config["endpoint"] = settings.s3_endpoint
        if settings.s3_region:
            config["region"] = settings.s3_region
        if settings.s3_access_key and settings.s3_secret_key:
            config["access_key_id"] = settings.s3_access_key
            config["secret_access_key"] = settings.s3_secret_key.get_secret_value()
        elif settings.s3_access_key or settings.s3_secret_key or settings.s3_endpoint:
            raise InputError("set both SIGHTMARK_S3_ACCESS_KEY and SIGHTMARK_S3_SECRET_KEY")
        with _bucket_errors(url):
            self._store = S3Store.from_url(
                url,
                config=config,
                client_options={
                    "allow_http": (settings.s3_endpoint or "").startswith("http://"),
                    "timeout": timedelta(minutes=10),  # a full segment is hundreds of megabytes
                },
                retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=20)},
            )
        self._cache = Folder(settings.data / "cache")

    def read(self, key: str) -> bytes:
        with _bucket_errors(key):
            return bytes(self._store.get(key).bytes())

    def write(self, key: str, data: bytes) -> None:
        with _bucket_errors(key):
            self._store.put(key, data)

    def path(self, key: str) -> Path:
        try:
            return self._cache.path(key)
        except MissingFileError:
            with self._cache.writing(key) as partial, _bucket_errors(key), partial.open("wb") as file:
                file.writelines(self._store.get(key).stream())
            return self._cache.path(key)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        with self._cache.writing(key) as partial:
            yield partial
            with _bucket_errors(key):
                self._store.put(key, partial)

    def delete(self, key: str) -> None:
        with _bucket_errors(key):
            self._store.delete(key)
        self.uncache(key)

    def keys(self, folder: str) -> Iterator[str]:
        with _bucket_errors(folder):
            for page in self._store.list(folder, chunk_size=1000):
                yield from (item["path"] for item in page)

    def cached(self) -> list[str]:
        return list(self._cache.keys(""))

    def uncache(self, key: str) -> None:
        self._cache.delete(key)


@contextmanager
def _bucket_errors(key: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise MissingFileError(key) from error
    except BaseError as error:
        raise StorageError(f"the object store cannot be used: {str(error).splitlines()[0]}") from error
