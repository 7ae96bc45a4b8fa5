"""What a backup says of itself: `backup.json`, and a hash of every file in the form that `sha256sum --check` reads."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sightmark.errors import DamageError
from sightmark_server.store.extraction import digest_of
from sightmark_server.store.files.storage import Folder, disk_errors

MANIFEST = "backup.json"  # written last, so a backup without it is incomplete
HASHES = "SHA256SUMS"


class Manifest(BaseModel, extra="forbid", frozen=True):
    format: Literal[1, 2] = 1  # 1 has no hashes
    cities: int
    photos: int
    bytes: int  # of the stored files
    left_out: list[str] = []  # the keys of the files that were damaged when the backup was made


def write_manifest(folder: Path, manifest: Manifest, hashes: dict[str, str]) -> None:
    """`hashes` is by path within the folder."""
    text = manifest.model_dump_json().encode()
    Folder(folder).write(HASHES, _listing([*hashes.items(), (MANIFEST, digest_of(text))]))
    Folder(folder).write(MANIFEST, text)


def read_manifest(folder: Path) -> tuple[Manifest, dict[str, str] | None]:
    """With the hashes, unless the backup is of a format that has none."""
    try:
        manifest = Manifest.model_validate_json(Folder(folder).read(MANIFEST))
    except ValidationError as error:
        raise DamageError(f"{MANIFEST} cannot be read") from error
    if manifest.format == 1 and not (folder / HASHES).exists():
        return manifest, None
    listing = Folder(folder).read(HASHES)
    hashes = {line[66:]: line[:64] for line in listing.decode(errors="replace").splitlines()}
    if _listing(hashes.items()) != listing or hashes.pop(MANIFEST, None) != hash_of(folder / MANIFEST):
        raise DamageError(f"{MANIFEST} or {HASHES} has changed")
    return manifest, hashes


def hash_of(path: Path) -> str:
    with disk_errors(), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listing(hashes: Iterable[tuple[str, str]]) -> bytes:
    return "".join(f"{digest}  {path}\n" for path, digest in hashes).encode()
