"""Finds the photos in an operator's folder, and says why it leaves out the rest."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sightmark.errors import InputError
from sightmark.photos import Photo
from sightmark_server.importing.files import open_photo, read_file
from sightmark_server.service.names import clean_id
from sightmark_server.service.records import Progress

TABLE = "landmarks.csv"

# What operating systems, network drives and spreadsheets leave behind. Nobody wants to hear of these.
_LITTER = re.compile(
    r"\.DS_Store|\._.*|\.localized|\.directory|\.Spotlight-V100|\.Trash.*|\.fseventsd|__MACOSX|Icon\r|(eh)?Thumbs\.db"
    r"|desktop\.ini|\$RECYCLE\.BIN|System Volume Information|@eaDir|\.?picasa\.ini|\.~lock\..*|~\$.*",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """A photo's file. `name` is its path below the scanned folder; `landmark` is None for the background."""

    path: Path
    landmark: str | None
    name: str


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass
class Scan:
    files: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    table: Path | None = None


def scan_landmarks(folder: Path, *, avoid: Path | None = None) -> Scan:
    """`folder/LANDMARK/**`: a photo belongs to the first folder below `folder`, however deep it lies."""
    walk = _Walk(folder, avoid)
    for path in walk.children(folder):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
            walk.add_landmark(path)
        elif path.name.lower() == TABLE:
            walk.scan.table = path
        elif path.name.lower().startswith("landmark") and walk.refusal(path):
            walk.skip(path, f"only a file named {TABLE} is read: save it under that name, as CSV")
        else:
            walk.skip(path, walk.refusal(path) or "not in a landmark's folder")
    return walk.scan


def scan_flat(folder: Path, *, avoid: Path | None = None) -> Scan:
    """Every photo below `folder`, with no landmark."""
    walk = _Walk(folder, avoid)
    walk.scan.files.extend(walk.photos(folder, None, frozenset()))
    return walk.scan


def read_photos(scan: Scan, progress: Progress) -> Iterator[tuple[Source, Photo]]:
    """The scan's photos, decoded one at a time. Those that turn out to be damaged join `scan.skipped`."""
    for done, source in enumerate(scan.files, 1):
        try:
            photo = open_photo(source.path)
        except InputError as error:
            scan.skipped.append(Skipped(source.name, str(error)))
        else:
            yield source, photo
        progress(done, len(scan.files))


class _Walk:
    """Follows links, but never in a circle and never into `avoid`, the server's own data."""

    def __init__(self, root: Path, avoid: Path | None) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder" if root.exists() else f"there is no folder {root}")
        self.root, self.avoid = root, avoid and avoid.resolve()
        self.scan = Scan()

    def skip(self, path: Path, reason: str) -> None:
        self.scan.skipped.append(Skipped(self._name(path), reason))

    def add_landmark(self, folder: Path) -> None:
        try:
            landmark = clean_id(folder.name, "landmark")
        except InputError as error:
            self.skip(folder, str(error))
            return
        skipped_before = len(self.scan.skipped)
        found = list(self.photos(folder, landmark, frozenset([self.root.resolve()])))
        self.scan.files += found
        parents = {source.path.parent for source in found}
        if not found and len(self.scan.skipped) == skipped_before:
            self.skip(folder, "the folder holds no photo")
        elif len(parents) > 1 and folder not in parents:
            self.scan.warnings.append(
                f'the {len(parents)} folders in "{folder.name}" all count as that one landmark; '
                "if each is a landmark, import the folder that holds them"
            )

    def photos(self, folder: Path, landmark: str | None, above: frozenset[Path]) -> Iterator[Source]:
        real = folder.resolve()
        if real in above or real == self.avoid:
            self.skip(folder, "Sightmark's own data" if real == self.avoid else "a link to a folder above itself")
            return
        for path in self.children(folder):
            if os.path.isdir(path):  # noqa: PTH112
                yield from self.photos(path, landmark, above | {real})
            elif reason := self.refusal(path):
                self.skip(path, reason)
            else:
                yield Source(path, landmark, self._name(path))

    def children(self, folder: Path) -> Iterator[Path]:
        try:
            paths = sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
        except OSError as error:
            self.skip(folder, f"cannot be read: {error.strerror}")
            return
        for path in paths:
            if path.name.startswith("."):
                self.skip(path, "hidden: its name starts with a dot")
            else:
                yield path

    @staticmethod
    def refusal(path: Path) -> str | None:
        try:
            read_file(path, most=0)
        except InputError as error:
            return str(error)
        return None

    def _name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()
