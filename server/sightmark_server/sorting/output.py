"""Writing the sorted folders, in the layout that an import reads."""

import csv
import os
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sightmark.geo import Position
from sightmark.photos.xmp import sidecar_with
from sightmark_server.importing.folders.scan import CONTACT_SHEET, TABLE, UNSORTED, Source
from sightmark_server.sorting.contact_sheet import Strip, write_contact_sheet
from sightmark_server.sorting.heap import Shot
from sightmark_server.store.catalogue.names import storable
from sightmark_server.store.extent import SAMPLE, site_of

_NAME_BYTES = 200  # of 255, which leaves room for a number and a sidecar's extension


@dataclass(frozen=True)
class Group:
    folder: str
    shots: list[Shot]  # the most typical first

    @cached_property
    def position(self) -> Position | None:
        """As an import would derive it, unless the photos dispute it."""
        positions = [shot.position for shot in self.shots if shot.position][:SAMPLE]
        return site.position if positions and (site := site_of(positions, near=None)).witnesses else None


def write_output(
    output: Path,
    groups: Sequence[Group],
    alone: Sequence[Shot],
    unusable: Sequence[Source],
    advance: Callable[[int], None],
) -> None:
    folders = {group.folder: [shot.source for shot in group.shots] for group in groups}
    folders[UNSORTED] = [*(shot.source for shot in alone), *unusable]
    names = _file_names([source for sources in folders.values() for source in sources])
    for folder, sources in folders.items():
        (output / folder).mkdir()
        for source in sources:
            _copy(source, output / folder / names[source])
            advance(1)

    def strip(folder: str, shots: Sequence[Shot], position: Position | None) -> Strip:
        return Strip(folder, position, [(names[shot.source], shot.jpeg) for shot in shots])

    strips = [strip(group.folder, group.shots, group.position) for group in groups]
    write_contact_sheet(output / CONTACT_SHEET, strips, strip(UNSORTED, alone, None))
    with (output / TABLE).open("x", encoding="utf-8-sig", newline="") as file:  # by its mark, Excel knows UTF-8
        table = csv.writer(file)
        table.writerow(["folder", "name", "description", "link", "latitude", "longitude", "example_photo"])
        for group in groups:
            degrees = (group.position.lat, group.position.lon) if group.position else ("", "")
            # With its folder, so that no file's name starts a cell, where it could be taken for a formula.
            table.writerow([group.folder, "", "", "", *degrees, f"{group.folder}/{names[group.shots[0].source]}"])


def _file_names(sources: Sequence[Source]) -> dict[Source, str]:
    """Their own, as far as that leaves all different, so that folders can be merged on any file system."""
    wanted = {source: _portable(source.path) for source in sorted(sources, key=lambda source: source.name)}
    taken, repeats = {name.casefold() for name in wanted.values()}, Counter[str]()
    for source, name in wanted.items():
        key = name.casefold()
        repeats[key] += 1
        if repeats[key] > 1:
            while (numbered := f"{Path(name).stem} ({repeats[key]}){Path(name).suffix}").casefold() in taken:
                repeats[key] += 1
            wanted[source] = numbered
            taken.add(numbered.casefold())
    return wanted


def _portable(path: Path) -> str:
    """A name that Windows and a table's cell can hold. A long one loses its start, which seldom tells it apart."""
    name = storable(path.name).translate(dict.fromkeys(b'<>:"\\|?*\t\r\n', "_"))
    return name.encode()[-_NAME_BYTES:].decode(errors="ignore").strip().lstrip(".") or "_"


def _copy(source: Source, target: Path) -> None:
    """With its date, but not its permissions: the copy of a locked file has to be moved and deleted."""
    status = source.path.stat()
    shutil.copyfile(source.path, target)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    if source.position:
        target.with_name(f"{target.name}.xmp").write_text(sidecar_with(source.position), "utf-8")
