"""Sorts a heap of photos into a folder for each thing that they show. The heap is only read."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sightmark.errors import ConflictError
from sightmark.features.vocabulary import default_vocabulary
from sightmark.geo import Position
from sightmark_server.cores import core_count
from sightmark_server.importing.folders.scan import Skipped, scan_flat
from sightmark_server.importing.report import nothing_usable
from sightmark_server.importing.workers.local import local_workers
from sightmark_server.index.compiler import compile_kernels
from sightmark_server.learning.grouping import groups_of
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.sorting.comparing import ComparingOptions, compare, weigh
from sightmark_server.sorting.heap import Heap, Shot
from sightmark_server.sorting.output import Group, write_output
from sightmark_server.sorting.places import parted_by_place
from sightmark_server.store.files.storage import StorageError, disk_errors

_READING, _COMPARING, _COPYING = 14, 2, 1  # about how a photo's time is spent


@dataclass(frozen=True)
class SortedGroup:
    folder: str
    photos: list[str]  # their paths below the source, the most typical first
    position: Position | None


@dataclass(frozen=True)
class SortReport:
    groups: list[SortedGroup]  # the largest first
    unsorted: list[str]
    unusable: list[Skipped]  # among the unsorted: damaged, blank or panoramic
    skipped: list[Skipped]  # not copied, such as videos
    used_model: bool


def sort_folder(
    folder: Path,
    output: Path,
    *,
    model_path: Path | None = None,
    workers: int | None = None,
    avoid: Path | None = None,
    progress: Progress | None = None,
) -> SortReport:
    """`output` must be new or empty, and is left so if this fails. `avoid` is a folder that is not to be read."""
    scan = scan_flat(folder, avoid=avoid)
    if not scan.files:
        raise nothing_usable(folder, scan.skipped)
    advance = counter(progress, (_READING + _COMPARING + _COPYING) * len(scan.files))
    with _filling(output, folder) as unfinished:
        if (size := sum(each.path.stat().st_size for each in scan.files)) > shutil.disk_usage(output).free:
            raise StorageError(f"the copies take {size / 1e6:,.0f} MB, and the disk at {output} has less room")
        compile_kernels()
        with TemporaryDirectory(dir=unfinished, ignore_cleanup_errors=True) as scratch:
            count = workers or core_count()
            with local_workers(default_vocabulary(), model_path, count=count, photos=len(scan.files)) as pool:
                heap = Heap(scan.files, pool, Path(scratch), lambda done: advance(_READING * done))
            if not heap.shots:
                raise nothing_usable(folder, [*scan.skipped, *heap.unusable.values()])
            with closing(heap):
                groups, alone = _grouped(heap, lambda done: advance(_COMPARING * done))
        advance(_COMPARING * (len(scan.files) - len(heap.copies)))
        write_output(unfinished, groups, alone, list(heap.unusable), lambda done: advance(_COPYING * done))
    return SortReport(
        [SortedGroup(each.folder, [shot.source.name for shot in each.shots], each.position) for each in groups],
        sorted([*(shot.source.name for shot in alone), *(source.name for source in heap.unusable)]),
        sorted(heap.unusable.values()),
        sorted(scan.skipped),
        used_model=model_path is not None,
    )


def _grouped(heap: Heap, advance: Callable[[int], None]) -> tuple[list[Group], list[Shot]]:
    """The groups, of two pictures or more, and the shots that are in none."""
    pairs = weigh(compare(heap.index(), advance), [shot.position for shot in heap.shots])
    together: list[list[Shot]] = []
    alone: list[Shot] = []
    for pictures in groups_of(len(heap.shots), pairs, ComparingOptions.weakest):
        members = [(picture, heap.shots[copy]) for picture in pictures for copy in heap.copies.get(picture, ())]
        for place in parted_by_place([shot.position for _, shot in members]):
            shots = [members[at][1] for at in place]
            if len({members[at][0] for at in place}) > 1:
                together.append(shots)
            else:
                alone.extend(shots)
    together.sort(key=len, reverse=True)
    digits = max(3, len(str(len(together))))
    groups = [Group(f"group_{number:0{digits}}", shots) for number, shots in enumerate(together, 1)]
    return groups, sorted(alone, key=lambda shot: shot.source.name)


@contextmanager
def _filling(output: Path, source: Path) -> Iterator[Path]:
    """A hidden folder, whose content becomes that of `output` if the block succeeds."""
    with disk_errors():
        if output.resolve().is_relative_to(source.resolve()):
            raise ConflictError(f"{output} lies within {source}, which is only read: choose a folder outside it")
        if (existed := output.exists()) and (not output.is_dir() or any(output.iterdir())):
            raise ConflictError(f"{output} already exists, and nothing is overwritten: give a new or empty folder")
        output.mkdir(parents=True, exist_ok=True)
        try:
            with TemporaryDirectory(dir=output, prefix=".unfinished-", ignore_cleanup_errors=True) as unfinished:
                yield Path(unfinished)
                for path in sorted(Path(unfinished).iterdir()):
                    path.rename(output / path.name)
        finally:
            if not existed:
                with suppress(OSError):  # unless it holds the result
                    output.rmdir()
