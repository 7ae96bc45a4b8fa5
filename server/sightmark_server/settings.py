"""The server's settings, read from `SIGHTMARK_*` environment variables."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import AnyUrl, Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from sightmark.errors import InputError

PREFIX = "SIGHTMARK_"


class Settings(BaseSettings):
    """The defaults suit one machine: SQLite and plain files, all in the data folder."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Field(
        default_factory=lambda: user_data_path("sightmark", appauthor=False), description="The server's folder."
    )
    database_url: SecretStr | None = Field(
        default=None, description="A `postgresql://` URL for the catalogue, in place of SQLite."
    )
    storage_url: str | None = Field(
        default=None, description="An `s3://BUCKET/PREFIX` URL for photos and index files, in place of the folder."
    )
    s3_endpoint: str | None = Field(default=None, description="The address of an S3 store other than Amazon's.")
    s3_region: str | None = Field(default=None, description="The bucket's region.")
    s3_access_key: str | None = Field(default=None, description="The S3 access key id.")
    s3_secret_key: SecretStr | None = Field(default=None, description="The S3 secret key.")

    token: SecretStr | None = Field(
        default=None, min_length=16, description="The operator's token, in place of the one made at first start."
    )
    search_keys: Annotated[tuple[SecretStr, ...], NoDecode] = Field(
        default=(), description="Keys, separated by commas. With any set, a search needs one of them."
    )
    max_photo_bytes: int = Field(default=100_000_000, gt=0, description="The largest photo that may be uploaded.")
    waiting_bytes: int = Field(
        default=200_000_000, gt=0, description="What photos that arrive or wait may fill: searches, and again uploads."
    )
    rate_limit: float = Field(default=100, ge=0, description="Requests a second from one address; 0 for no limit.")
    rate_burst: int = Field(default=5000, gt=0, description="Requests that one address may send in a burst.")
    public_url: HttpUrl | None = Field(default=None, description="The address that phones reach the server at.")
    allowed_hosts: str = Field(
        default="", description="More public names of the server, separated by commas; `*` for any."
    )
    allowed_origins: Annotated[tuple[str, ...], NoDecode] = Field(
        default=(), description="Sites whose pages may use the routes for clients, separated by commas."
    )
    trusted_proxies: str = Field(
        default="127.0.0.1,::1", description="Addresses or networks whose `X-Forwarded-For` is believed."
    )
    workers: int = Field(default=1, ge=1, le=256, description="Server processes that share the port.")

    log_days: float = Field(default=30, ge=0, le=36_500, description="Days that a query is logged for; 0 logs none.")
    log_queries: int = Field(default=100_000, gt=0, description="The most queries logged for one city.")
    offers_waiting: int = Field(default=200, gt=0, description="The most offered photos that may wait in one city.")
    offers_per_hour: int = Field(default=20, gt=0, description="Photos that one address may offer in an hour.")
    idle_seconds: float = Field(default=900, gt=0, description="A city not searched for this long leaves memory.")
    open_cities: int = Field(default=200, gt=0, description="The most cities held in memory at once.")

    @field_validator("data")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("search_keys", mode="before")
    @classmethod
    def _split(cls, keys: object) -> object:
        if not isinstance(keys, str):
            return keys
        if not (listed := keys.replace(",", " ").split()):
            raise ValueError("it holds no key; unset it to let everyone search")
        return listed

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _origins(cls, value: str | Iterable[str]) -> list[str]:
        entries = re.findall(r"""[^\s,;"']+""", value) if isinstance(value, str) else value
        return [_origin(entry, number) for number, entry in enumerate(entries, 1)]


def _origin(entry: str, number: int) -> str:
    """As a browser spells it: in lower case and ASCII, with no default port or final slash."""
    try:
        url = AnyUrl(entry)
    except ValidationError:
        url = None
    if "*" in entry:
        fault = "has a wildcard, but each site must be named"
    elif url is None or not url.host or "://" not in entry:
        fault = "lacks a scheme or a host, or has a bad port"
    elif url.scheme not in ("http", "https", "capacitor", "ionic", "tauri"):  # the last are apps made of web pages
        fault = "starts with neither https:// nor http://"
    elif url.path not in (None, "/") or url.query or url.fragment or url.username or url.password:
        fault = "has a path or a user, but only a whole site can be allowed"
    else:
        return "/".join(str(url).split("/")[:3]).rstrip("?#")
    raise ValueError(f"entry {number} {fault}: write such as https://www.example.org,http://localhost:3000")


def load_settings(**overrides: Any) -> Settings:
    """The settings of this environment. A bad value is named by its variable, and never shown: it may be a secret."""
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError("; ".join(faults)) from None
