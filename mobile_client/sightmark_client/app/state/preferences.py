"""What the user has set, kept between runs."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from sightmark_client import Pairing
from sightmark_client.files import read_checked, write_checked


@dataclass
class Preferences:
    path: Path
    pairing: Pairing | None = None
    plain_http_allowed: list[str] = field(default_factory=list)  # Servers, each allowed by the user.
    city: str | None = None
    data_saver: bool = False
    use_position: bool = True  # The device's and those in photos.
    declined_model: str | None = None
    declined_packs: list[str] = field(default_factory=list)  # Cities of this server.

    @classmethod
    def load(cls, path: Path) -> "Preferences":
        """A missing or damaged file is a first run."""
        stored = json.loads(read_checked(path) or "{}")
        pairing = stored.pop("pairing", None)
        known = {name: value for name, value in stored.items() if name in {each.name for each in fields(cls)}}
        return cls(path, pairing and Pairing(**pairing), **known)

    def save(self) -> None:
        stored = {name: value for name, value in asdict(self).items() if name != "path"}
        write_checked(self.path, json.dumps(stored).encode())
