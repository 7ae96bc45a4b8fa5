"""Finds the photos in an operator's folder, and says why it leaves out the rest."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sightmark.errors import InputError, OutOfMemoryError
from sightmark.geo import Position
from sightmark.photos import Photo, open_photo, read_file
from sightmark_server.importing.folders.sidecars import Sidecars, is_metadata
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.store.catalogue.names import clean_id
from sightmark_server.store.folder_names import is_bin

TABLE = "landmarks.csv"
UNSORTED = "_unsorted"  # as `sort` writes them
CONTACT_SHEET = "contact_sheet.html"
LOOSE = "not in a landmark's folder"

# What operating systems, network drives and spreadsheets leave behind. Nobody wants to hear of these.
_LITTER = re.compile(
    r"\.DS_Store|\._.*|\.localized|\.directory|\.Spotlight-V100|\.Trash.*|\.fseventsd|__MACOSX|Icon\r|(eh)?Thumbs\.db"
    r"|desktop\.ini|\$RECYCLE\.BIN|System Volume Information|@eaDir|\.?picasa\.ini|\.~lock\..*|~\$.*"
    r"|RECYCLER|RECYCLED|lost\+found|\.@__thumb|.*\.\w+_original|archive_browser\.html",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """A photo's file. `name` is its path below the scanned folder; `landmark` is None for the background."""

    path: Path
    landmark: str | None
    name: str
    position: Position | None = None  # from a sidecar


class Skipped(NamedTuple):
    name: str
    reason: str


@dataclass
class Scan:
    files: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    tables: list[Path] = field(default_factory=list)


def scan_landmarks(folder: Path, *, avoid: Path | None = None, groups: Collection[str] = ()) -> Scan:
    """`folder/LANDMARK/**`: a photo belongs to the first folder below `folder`, however deep it lies.

    `groups` are the paths, below `folder`, of folders that hold landmarks' folders as `folder` itself does.
    """
    walk = _Walk(folder, avoid)
    walk.add_landmarks(folder, groups)
    return walk.scan


def scan_flat(folder: Path, *, avoid: Path | None = None) -> Scan:
    """Every photo below `folder`, with no landmark."""
    walk = _Walk(folder, avoid)
    walk.scan.files.extend(walk.photos(folder, None, frozenset()))
    return walk.scan


def scan_log(folder: Path, landmarks: Mapping[str, str]) -> Scan:
    """Past queries, in folders named after `landmarks`, which holds the ids by what they may be called."""
    scan = scan_landmarks(folder)
    unknown = {str(source.landmark) for source in scan.files} - landmarks.keys()
    scan.skipped += (Skipped(landmark, "the city has no such landmark") for landmark in unknown)
    scan.files = [each._replace(landmark=known) for each in scan.files if (known := landmarks.get(str(each.landmark)))]
    if not scan.files:
        raise InputError(f"{folder} holds no photos in folders that are named after the city's landmarks")
    return scan


def read_photos(scan: Scan, progress: Progress | None) -> Iterator[tuple[Source, Photo]]:
    """The scan's photos, decoded one at a time. Those that turn out to be damaged join `scan.skipped`."""
    advance = counter(progress, len(scan.files))
    for source in scan.files:
        try:
            photo = open_photo(source.path)
        except (InputError, OutOfMemoryError) as error:
            scan.skipped.append(Skipped(source.name, str(error)))
        else:
            yield source, photo
        advance(1)


class _Walk:
    """Follows links, but never in a circle and never into `avoid`, the server's own data."""

    def __init__(self, root: Path, avoid: Path | None) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder" if root.exists() else f"there is no folder {root}")
        self.root, self.avoid = root, avoid and avoid.resolve()
        self.scan = Scan()

    def skip(self, path: Path, reason: str) -> None:
        self.scan.skipped.append(Skipped(self._name(path), reason))

    def add_landmarks(self, folder: Path, groups: Collection[str]) -> None:
        for path in self.children(folder):
            if self._name(path) in groups:
                self.add_landmarks(path, groups)
            elif path.name == UNSORTED:
                if any(self.children(path)):
                    self.skip(
                        path, "photos that `sort` could not place: move those that you want into a landmark's folder"
                    )
            elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
                self.add_landmark(path)
            elif path.name.lower() == TABLE:
                self.scan.tables.append(path)
            elif path.name.lower().startswith("landmark") and self.refusal(path):
                self.skip(path, f"only a file named {TABLE} is read: save it under that name, as CSV")
            elif not is_metadata(path) and path.name != CONTACT_SHEET:
                self.skip(path, self.refusal(path) or LOOSE)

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
        sidecars = Sidecars(paths := list(self.children(folder)))
        for path in paths:
            if os.path.isdir(path):  # noqa: PTH112
                yield from self.photos(path, landmark, above | {real})
            elif is_metadata(path):
                continue
            elif reason := self.refusal(path):
                self.skip(path, reason)
            else:
                yield Source(path, landmark, self._name(path), sidecars.position_of(path))
        self.scan.skipped += (Skipped(self._name(path), reason) for path, reason in sidecars.unreadable.items())

    def children(self, folder: Path) -> Iterator[Path]:
        try:
            paths = sorted(path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
        except OSError as error:
            self.skip(folder, f"cannot be read: {error.strerror}")
            return
        for path in paths:
            if is_bin(path.name) and os.path.isdir(path):  # noqa: PTH112
                self.skip(path, "a recycle bin or a snapshot")
            elif path.name.startswith("."):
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
