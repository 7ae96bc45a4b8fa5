"""One server's packs on disk."""

import threading
from collections.abc import Iterator
from pathlib import Path

from sightmark.errors import FormatError, SightmarkError
from sightmark_client.cache import Cache, unfinished
from sightmark_client.packs.pack import Pack
from sightmark_client.records import folded


class Shelf:
    """A pack is read and checked once, and again when its file has changed."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._read: dict[Path, tuple[tuple[int, ...], Pack]] = {}
        self._reading = threading.Lock()

    def get(self, city_id: str) -> Pack | None:
        return self._at(self._cache.pack_path(city_id))

    def all(self) -> tuple[list[Pack], list[SightmarkError]]:
        """The sound ones in order of id, and what is wrong with the others."""
        packs: list[Pack] = []
        faults = []
        for path in self._paths():
            try:
                packs += filter(None, [self._at(path)])
            except SightmarkError as fault:
                faults.append(fault)
        return sorted(packs, key=lambda pack: folded(pack.city.id)), faults

    def id_of(self, city: str) -> str:
        """Of the pack with this id or else, where that is unambiguous, with this name. If there is none, `city`."""
        if self._cache.pack_path(city).exists():
            return city
        named = [pack.city.id for pack in self.all()[0] if pack.city.is_named(city)]
        return named[0] if len(named) == 1 else city

    def remove(self, city: str) -> bool:
        path = self._cache.pack_path(self.id_of(city))
        self._read.pop(path, None)
        held = [each for each in (path, unfinished(path)) if each.exists()]
        for each in held:
            each.unlink(missing_ok=True)
        return bool(held)

    def _paths(self) -> Iterator[Path]:
        return (path for path in self._cache.pack_path("").parent.glob("[!.]*") if not path.suffix)

    def _at(self, path: Path) -> Pack | None:
        with self._reading:
            try:
                status = path.stat()
                stamp = status.st_ino, status.st_size, status.st_mtime_ns
                if path not in self._read or self._read[path][0] != stamp:
                    self._read[path] = stamp, self._checked(path)
            except FileNotFoundError:
                return None
            except OSError as error:
                raise SightmarkError(f"cannot read the pack {path}: {error.strerror}") from error
            return self._read[path][1]

    def _checked(self, path: Path) -> Pack:
        try:
            pack = Pack(path.read_bytes())
        except FormatError as error:
            raise FormatError(f"{error}: download the city again, which replaces {path}") from error
        if self._cache.pack_path(pack.city.id) != path:
            raise FormatError(
                f"the pack is another city's, {pack.city.id}: download the city again, which replaces {path}"
            )
        return pack
