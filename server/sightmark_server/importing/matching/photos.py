"""What each file is to the city: a photo that it has, perhaps edited or moved; one that was removed; or a new one."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from sightmark.geo import Position
from sightmark_server.importing.folders.scan import Skipped, Source
from sightmark_server.importing.matching.landmarks import FolderMatch
from sightmark_server.importing.matching.survey import Pictures, Seen
from sightmark_server.importing.report import ImportReport
from sightmark_server.records import Holdings, KnownPhoto, Outcome, Standing
from sightmark_server.service.imports import ImportJob
from sightmark_server.store.catalogue.names import storable


class New(NamedTuple):
    source: Source  # with its landmark's id, in place of its folder's name
    also_under: tuple[str, ...] = ()  # other landmarks that have the picture
    replaces: str | None = None


def reconcile(
    seen: Sequence[Seen],
    holdings: Holdings,
    pictures: Pictures,
    folders: FolderMatch,
    job: ImportJob,
    report: ImportReport,
) -> list[New]:
    """Bring the city's photos into line with their files, and return the files that are to be added."""
    files = [
        (each, each.source._replace(landmark=folders.landmarks.get(each.source.landmark or "")))
        for each in seen
        if each.source.landmark not in folders.passed_over
    ]
    unchanged = {(source.landmark, each.digest) for each, source in files}
    labels: dict[int, set[str]] = defaultdict(set)
    new, moves, positions, removed = [], dict[str, str](), dict[str, Position](), []
    recorded = {photo.landmark for photo in holdings.photos}
    for each, source in files:
        landmark, picture, copies = source.landmark, pictures[each], pictures.known_copies(each)
        outcome = job.standing(each.digest, landmark)
        stored = sorted((copy for copy in copies if copy.id), key=lambda copy: _unlike(copy, each))
        photo = None
        if outcome.standing is Standing.PRESENT:
            photo = next((copy for copy in stored if (copy.landmark, copy.digest) == (landmark, each.digest)), None)
        elif outcome.standing is Standing.NEW:
            # An edit of a file stands for the photo that came from it.
            photo = next((c for c in stored if c.landmark == landmark and (landmark, c.digest) not in unchanged), None)
            if photo is None and len(stored) < len(copies):
                outcome = Outcome(Standing.REMOVED, None)
        elif (outcome.standing is Standing.LANDMARK_REMOVED and landmark not in recorded) or any(
            copy.digest == each.digest and not (copy.id or copy.fingerprint) for copy in copies
        ):
            removed.append(KnownPhoto(None, landmark, each.digest, each.fingerprint))

        if outcome.standing is not Standing.NEW:
            report.note(source, outcome)
        elif photo and pictures.is_turned(each, photo):
            new.append(New(source, replaces=photo.id if _same_name(photo, each) else None))
            continue
        elif photo:
            report.present += 1
        elif landmark is None and any(copy.landmark for copy in stored):
            report.skipped.append(Skipped(source.name, "a photo of a landmark, which the background must not repeat"))
        elif landmark and (photo := _moved(stored, landmark, picture, folders, moves)):
            moves[str(photo.id)] = landmark
            report.present += 1
        else:
            others = labels[picture] | {copy.landmark for copy in stored if copy.landmark}
            new.append(New(source, tuple(sorted(others - {landmark}))))
            labels[picture] |= {landmark} if landmark else set()
        if photo and (position := source.position or each.position):
            positions.setdefault(str(photo.id), position)

    positions = {p.id: positions[p.id] for p in holdings.photos if p.id in positions and positions[p.id] != p.position}
    report.moved, report.positioned = len(moves), len(positions)
    job.move(moves)
    if positions:
        job.place(positions)
    if removed:
        job.remember(removed)
    return new


def _moved(
    stored: Sequence[KnownPhoto], landmark: str, picture: int, folders: FolderMatch, moves: dict[str, str]
) -> KnownPhoto | None:
    """The photo whose file this is, if that has left another landmark's folder. An uploaded photo was never in one."""
    if any(copy.landmark == landmark for copy in stored):
        return None
    for copy in stored:
        imported, free = "/" in copy.name, moves.get(str(copy.id), landmark) == landmark
        if copy.landmark and imported and free and folders.gives_up(copy.landmark, picture):
            return copy
    return None


def _same_name(photo: KnownPhoto, seen: Seen) -> bool:
    return PurePosixPath(photo.name).name == storable(seen.source.path.name)


def _unlike(photo: KnownPhoto, seen: Seen) -> tuple[bool, bool]:
    return photo.digest != seen.digest, not _same_name(photo, seen)
