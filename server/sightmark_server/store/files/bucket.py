"""Storage in an S3 bucket. Files that are mapped into memory are cached on the local disk."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import S3Store

from sightmark.errors import InputError
from sightmark_server.settings import Settings
from sightmark_server.store.files.storage import Folder, MissingFileError, Storage, StorageError

if TYPE_CHECKING:
    from obstore.store import S3Config

# What S3 or obstore says, and what that means for the operator. The first that matches counts.
CAUSES = {
    "NoSuchBucket|InvalidBucketName": "it has no such bucket: check SIGHTMARK_STORAGE_URL, or create the bucket",
    "AuthorizationHeaderMalformed|InvalidRegion|IllegalLocationConstraint|PermanentRedirect|configured region": (
        "the bucket is in another region: check SIGHTMARK_S3_REGION"
    ),
    "InvalidAccessKeyId": "it does not know the access key: check SIGHTMARK_S3_ACCESS_KEY",
    "SignatureDoesNotMatch": "the signature is wrong: check SIGHTMARK_S3_SECRET_KEY and SIGHTMARK_S3_REGION",
    "RequestTimeTooSkewed": "this machine's clock is wrong",
    "code: 40[13]": "access is denied: check the bucket's name, the keys, and what the keys may do",
    "error sending request": "it does not answer: check SIGHTMARK_S3_ENDPOINT (on Amazon, SIGHTMARK_S3_REGION)",
    "code: (40[45]|501)|Header missing": "it does not answer like S3: check SIGHTMARK_S3_ENDPOINT",
}


class Bucket(Storage):
    def __init__(self, url: str, settings: Settings) -> None:
        for name, value, pattern, form in [  # obstore panics on what cannot go into an address or a header
            ("STORAGE_URL", url, r"s3://[\w.-]+(/.*)?", "s3://BUCKET or s3://BUCKET/PREFIX"),
            ("S3_ENDPOINT", settings.s3_endpoint, r"https?://[\w.:\[\]-]+(/[!-~]*)?", "https://HOST or http://HOST"),
            ("S3_REGION", settings.s3_region, r"[\w.-]+", "of a region's code, such as eu-west-1"),
            ("S3_ACCESS_KEY", settings.s3_access_key, r"[ -~]+", "of one line of plain text"),
        ]:
            if value and not re.fullmatch(pattern, value, re.ASCII):
                raise InputError(f"SIGHTMARK_{name} must have the form {form}")
        config: S3Config = {"disable_bulk_delete": True}  # some providers lack it, and files go one at a time
        if settings.s3_endpoint:
            config["endpoint"] = settings.s3_endpoint
        if settings.s3_region:
            config["region"] = settings.s3_region
        if settings.s3_access_key and settings.s3_secret_key:
            config["access_key_id"] = settings.s3_access_key
            config["secret_access_key"] = settings.s3_secret_key.get_secret_value()
        elif settings.s3_access_key or settings.s3_secret_key or settings.s3_endpoint:
            raise InputError("set both SIGHTMARK_S3_ACCESS_KEY and SIGHTMARK_S3_SECRET_KEY")
        self._url = url
        with self._errors():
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
        with self._errors(missing=key):
            return bytes(self._store.get(key).bytes())

    def write(self, key: str, data: bytes) -> None:
        with self._errors():
            self._store.put(key, data)

    def path(self, key: str) -> Path:
        try:
            return self._cache.path(key)
        except MissingFileError:
            with self._cache.writing(key) as partial, self._errors(missing=key), partial.open("wb") as file:
                file.writelines(self._store.get(key).stream())
            return self._cache.path(key)

    @contextmanager
    def writing(self, key: str) -> Iterator[Path]:
        with self._cache.writing(key) as partial:
            yield partial
            with self._errors():
                self._store.put(key, partial)

    def delete(self, key: str) -> None:
        with self._errors(), suppress(FileNotFoundError):  # some providers mind that a file is gone already
            self._store.delete(key)
        self.uncache(key)

    def keys(self, folder: str) -> Iterator[str]:
        with self._errors():
            for page in self._store.list(folder, chunk_size=1000):
                yield from (item["path"] for item in page)

    def cached(self) -> list[str]:
        return list(self._cache.keys(""))

    def uncache(self, key: str) -> None:
        self._cache.delete(key)

    @contextmanager
    def _errors(self, *, missing: str | None = None) -> Iterator[None]:
        """`missing` is the key that "not found" is about. Without one, the bucket itself was not found."""
        try:
            yield
        except (FileNotFoundError, BaseError) as error:
            if missing and isinstance(error, FileNotFoundError):
                raise MissingFileError(missing) from error
            said = str(error)
            cause = next((cause for sign, cause in CAUSES.items() if re.search(sign, said)), said.splitlines()[0])
            raise StorageError(f"the object store cannot be used for {self._url}: {cause}") from error
