"""One server's word lists, vocabularies and model on disk. A damaged file counts as missing, so it is fetched again."""

import hashlib
import json
import logging
import os
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from sightmark.errors import FormatError
from sightmark.vocabulary import Vocabulary
from sightmark.word_list import WordList
from sightmark_client.files import read_checked, write_checked
from sightmark_client.records import City
from sightmark_client.replies import MALFORMED

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedCity:
    details: City
    word_list: WordList
    model_id: str | None


def default_cache_folder() -> Path:
    """SIGHTMARK_CACHE, or the platform's usual place. (The phone cannot import platformdirs.)"""
    if folder := os.environ.get("SIGHTMARK_CACHE"):
        return Path(folder).expanduser()
    usual = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}
    return Path(usual.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "sightmark"


class Cache:
    def __init__(self, root: Path, server: str) -> None:
        self.folder = root / _file_name(server)

    def city(self, city_id: str) -> SavedCity | None:
        return _read_city(self.folder / "cities" / _file_name(city_id))

    def cities(self) -> list[SavedCity]:
        return [saved for path in self.folder.glob("cities/[!.]*") if (saved := _read_city(path))]

    def save_city(self, city_id: str, saved: SavedCity) -> None:
        heading = json.dumps({"city": asdict(saved.details), "model": saved.model_id}).encode()
        _save(self.folder / "cities" / _file_name(city_id), heading + b"\n" + saved.word_list.to_bytes())

    def forget_city(self, city_id: str) -> None:
        (self.folder / "cities" / _file_name(city_id)).unlink(missing_ok=True)

    def vocabulary(self, vocabulary_id: str) -> Vocabulary | None:
        data = read_checked(self.folder / "vocabularies" / _file_name(vocabulary_id))
        try:
            return Vocabulary.from_bytes(data) if data else None
        except FormatError:
            return None

    def save_vocabulary(self, vocabulary: Vocabulary) -> None:
        _save(self.folder / "vocabularies" / _file_name(vocabulary.id), vocabulary.to_bytes())

    def model_path(self, model_id: str) -> Path:
        return self.folder / "models" / model_id


def _file_name(text: str) -> str:
    """Ids and addresses are other people's text, and never become paths."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def _read_city(path: Path) -> SavedCity | None:
    heading, _, word_list = (read_checked(path) or b"").partition(b"\n")
    try:
        fields = json.loads(heading)
        return SavedCity(City.from_dict(fields["city"]), WordList.from_bytes(word_list), fields["model"])
    except MALFORMED:
        return None


def _save(path: Path, data: bytes) -> None:
    try:
        write_checked(path, data)
    except OSError as error:  # A full or read-only disk costs a download next time, not this answer.
        log.warning("cannot write to the cache at %s: %s", path.parent, error.strerror)
