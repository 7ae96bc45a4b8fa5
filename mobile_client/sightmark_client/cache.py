"""One server's word lists, vocabularies and model on disk. A damaged file counts as missing, so it is fetched again."""

import contextlib
import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from sightmark.errors import FormatError
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.json_records import MALFORMED, from_json
from sightmark.signature.word_list import WordList
from sightmark_client.files import file_name, read_checked, write_checked
from sightmark_client.records import City, folded

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SavedCity:
    details: City
    word_list: WordList
    model_id: str | None


class Cache:
    def __init__(self, root: Path, server: str) -> None:
        self.folder = root / file_name(server)

    def city(self, city_id: str) -> SavedCity | None:
        return _read_city(self._city_path(city_id))

    def cities(self) -> list[SavedCity]:
        return [saved for path in self.folder.glob("cities/[!.]*") if (saved := _read_city(path))]

    def save_city(self, saved: SavedCity) -> None:
        """Writes only what has changed."""
        heading = json.dumps({"city": asdict(saved.details), "model": saved.model_id}).encode()
        path, data = self._city_path(saved.details.id), heading + b"\n" + saved.word_list.to_bytes()
        if read_checked(path) != data:
            _save(path, data)

    def forget_city(self, city_id: str) -> None:
        """The server has no such city, so nothing of it may stay."""
        for path in self._city_path(city_id), self.pack_path(city_id), unfinished(self.pack_path(city_id)):
            with contextlib.suppress(OSError):
                path.unlink()

    def vocabulary(self, vocabulary_id: str) -> Vocabulary | None:
        if vocabulary_id == default_vocabulary().id:
            return default_vocabulary()
        data = read_checked(self.folder / "vocabularies" / file_name(vocabulary_id))
        try:
            return Vocabulary.from_bytes(data) if data else None
        except FormatError:
            return None

    def save_vocabulary(self, vocabulary: Vocabulary) -> None:
        _save(self.folder / "vocabularies" / file_name(vocabulary.id), vocabulary.to_bytes())

    def model_path(self, model_id: str) -> Path:
        return self.folder / "models" / model_id

    def pack_path(self, city_id: str) -> Path:
        return self.folder / "packs" / file_name(folded(city_id))

    def _city_path(self, city_id: str) -> Path:
        return self.folder / "cities" / file_name(folded(city_id))


def unfinished(pack: Path) -> Path:
    return pack.with_suffix(".part")


def _read_city(path: Path) -> SavedCity | None:
    heading, _, word_list = (read_checked(path) or b"").partition(b"\n")
    try:
        fields = json.loads(heading)
        return SavedCity(from_json(City, fields["city"]), WordList.from_bytes(word_list), fields["model"])
    except MALFORMED:
        return None


def _save(path: Path, data: bytes) -> None:
    try:
        write_checked(path, data)
    except OSError as error:  # A full or read-only disk costs a download next time, not this answer.
        log.warning("cannot write to the cache at %s: %s", path.parent, error.strerror)
