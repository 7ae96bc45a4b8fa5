"""Imports a folder into a city. Photos are known by their bytes, so a repeat does only what is left to do."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from sightmark.errors import ConflictError, InputError
from sightmark.geo import Position
from sightmark.vocabulary import Vocabulary
from sightmark_server.importing.cores import ahead, core_count
from sightmark_server.importing.files import read_file
from sightmark_server.importing.folders import Scan, Skipped, Source, scan_flat, scan_landmarks
from sightmark_server.importing.listing import landmark_ids, landmarks_of
from sightmark_server.importing.report import ImportReport
from sightmark_server.importing.workers import Pending, Workers, local_workers
from sightmark_server.service import Service
from sightmark_server.service.extraction import Extracted, digest_of
from sightmark_server.service.imports import ImportJob, Offer
from sightmark_server.service.records import Progress, Standing

# A batch is one commit: the most work that an interruption can lose.
_BATCH_PHOTOS = 256
_BATCH_BYTES = 200_000_000
_FAR_KM = 50  # a landmark farther from the centre more likely has a wrong sign, or its coordinates swapped


class _Started(NamedTuple):
    source: Source
    data: bytes
    extraction: Pending


def import_folder(
    service: Service,
    folder: Path,
    city: str,
    *,
    centre: Position | None = None,
    background: bool = False,
    vocabulary: Vocabulary | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    progress: Progress | None = None,
) -> ImportReport:
    """Copy the folder's photos into the city, which is made if it is new. The folder is only read."""
    scan = (scan_flat if background else scan_landmarks)(folder, avoid=service.settings.data)
    if not scan.files and not scan.table:
        raise InputError(_why_empty(folder, scan, background))
    if vocabulary:
        with suppress(ConflictError):
            service.cities.add(city)
        if service.cities.vocabulary(city).id != vocabulary.id:
            service.schemes.use_vocabulary(city, vocabulary)
    with service.imports.begin(city, centre=centre) as job:
        report = ImportReport(job.city, len(scan.files), skipped=list(scan.skipped), warnings=list(scan.warnings))
        with _workers_for(job, len(scan.files), workers, ray_address) as pool:
            started = _start(_counted(scan.files, progress), job, pool, report)
            _commit(ahead(started, 3 * pool.count), job, report)
        if scan.table:
            _describe(scan, scan.table, service, job, report)
        job.finish()
    report.warnings += _doubts_on_positions(service, report.city)
    report.skipped.sort()
    return report


def _why_empty(folder: Path, scan: Scan, background: bool) -> str:
    example = f" ({scan.skipped[0].name}: {scan.skipped[0].reason})" if scan.skipped else ""
    advice = "" if background else f"; put each landmark's photos in a folder of its own: {folder / 'LANDMARK'}/"
    return f"{folder} holds no photo to import{example}{advice}"


def _workers_for(
    job: ImportJob, photos: int, count: int | None, ray_address: str | None
) -> AbstractContextManager[Workers]:
    if ray_address is None:
        return local_workers(job.vocabulary, job.model_path, count=count or core_count(), photos=photos)
    from sightmark_server.importing.ray_workers import ray_workers

    return ray_workers(ray_address, job.vocabulary, job.model_path, count=count)


def _counted(sources: list[Source], progress: Progress | None) -> Iterator[Source]:
    for done, source in enumerate(sources, 1):
        yield source
        if progress:
            progress(done, len(sources))


def _start(sources: Iterable[Source], job: ImportJob, pool: Workers, report: ImportReport) -> Iterator[_Started]:
    """Start the extraction of each photo that is new to the city."""
    for source in sources:
        try:
            data = read_file(source.path)
        except InputError as error:
            report.skipped.append(Skipped(source.name, str(error)))
            continue
        digest = digest_of(data)
        outcome = job.standing(digest, source.landmark)
        if outcome.standing is not Standing.NEW:
            report.note(source, outcome)
        elif known := job.reuse(digest):
            yield _Started(source, data, _ready(known))
        else:
            yield _Started(source, data, pool.submit(data))


def _ready(extracted: Extracted) -> Pending:
    return lambda: extracted


def _commit(started: Iterable[_Started], job: ImportJob, report: ImportReport) -> None:
    for batch in _batches(started, report):
        outcomes = job.add([offer for _, offer in batch])
        for (source, _), outcome in zip(batch, outcomes, strict=True):
            report.note(source, outcome)


def _batches(started: Iterable[_Started], report: ImportReport) -> Iterator[list[tuple[Source, Offer]]]:
    batch: list[tuple[Source, Offer]] = []
    size = 0
    for source, data, extraction in started:
        extracted = extraction()
        if isinstance(extracted, str):
            report.skipped.append(Skipped(source.name, extracted))
            continue
        batch.append((source, Offer(source.landmark, source.name, data, extracted)))
        size += len(data)
        if len(batch) >= _BATCH_PHOTOS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _describe(scan: Scan, path: Path, service: Service, job: ImportJob, report: ImportReport) -> None:
    from sightmark_server.importing.landmark_table import read_landmark_table

    ids = {source.landmark for source in scan.files if source.landmark is not None}
    ids |= landmark_ids(service, job.city)
    try:
        table = read_landmark_table(path, ids)
    except InputError as error:
        report.skipped.append(Skipped(path.name, str(error)))
        return
    job.describe(table.landmarks)
    report.warnings += (f"{path.name}: {problem}" for problem in table.problems)


def _doubts_on_positions(service: Service, city: str) -> Iterator[str]:
    imported = service.cities.get(city)
    if imported.centre is None:
        if imported.landmarks:
            yield f"{imported.name} has no position, so GPS cannot find it: import again with --at LAT,LON"
        return
    distances = {
        landmark.id: landmark.position.km_to(imported.centre)
        for landmark in landmarks_of(service, city)
        if landmark.position
    }
    if far := sorted((km, landmark) for landmark, km in distances.items() if km > _FAR_KM):
        km, farthest = far[-1]
        others = f", and {len(far) - 1:,} more lie over {_FAR_KM} km away" if len(far) > 1 else ""
        yield f'"{farthest}" lies {km:,.0f} km from the centre of {imported.name}{others}: check the positions'
