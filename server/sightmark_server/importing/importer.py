"""Imports a folder into a city. Photos are known by their pictures, so a repeat does only what is left to do."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from sightmark.errors import ConflictError, InputError, NotFoundError, OutOfMemoryError, SightmarkError
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.photos import read_file
from sightmark_server.cores import ahead, core_count
from sightmark_server.importing.folders.scan import LOOSE, Skipped, Source, scan_flat, scan_landmarks
from sightmark_server.importing.listing import every, landmarks_by_folder
from sightmark_server.importing.matching.groups import groups_in
from sightmark_server.importing.matching.landmarks import FolderMatch
from sightmark_server.importing.matching.photos import New, reconcile
from sightmark_server.importing.matching.survey import Pictures, Seen, survey
from sightmark_server.importing.report import ImportReport, by_cause, nothing_usable
from sightmark_server.importing.workers.local import Pending, Workers, local_workers
from sightmark_server.progress import counter
from sightmark_server.records import Progress
from sightmark_server.service import Service
from sightmark_server.service.imports import ImportJob, Offer
from sightmark_server.store.catalogue.languages import clean_language
from sightmark_server.store.catalogue.names import folded_city, storable
from sightmark_server.store.extent import FAR_KM
from sightmark_server.store.extraction import Extracted, digest_of

T = TypeVar("T")

# A batch is one commit: the most work that an interruption can lose.
_BATCH_PHOTOS = 256
_BATCH_BYTES = 200_000_000
_SURVEY_SHARE = 5  # the first look at a file takes about a fifth of the time of its import


def import_folder(
    service: Service,
    folder: Path,
    city: str,
    *,
    centre: Position | None = None,
    language: str | None = None,
    background: bool = False,
    vocabulary: Vocabulary | None = None,
    workers: int | None = None,
    ray_address: str | None = None,
    progress: Progress | None = None,
) -> ImportReport:
    """Copy the folder's photos into the city, which is made if it is new. The folder is only read.

    InputError, and no new city, if no photo can be used.
    """
    language = language and clean_language(language)
    scan = (scan_flat if background else scan_landmarks)(folder, avoid=service.settings.data)
    if not scan.files and (not scan.tables or any(reason == LOOSE for _, reason in scan.skipped)):
        raise nothing_usable(folder, scan.skipped)
    with _city_unless_empty(service, city):
        if vocabulary and service.cities.vocabulary(city).id != vocabulary.id:
            service.schemes.use_vocabulary(city, vocabulary)
        with service.imports.begin(city, centre, language) as job, ExitStack() as stack:
            report, holdings = ImportReport(job.city, len(scan.files)), job.holdings()
            if not scan.files and not holdings.folders:
                raise nothing_usable(folder, scan.skipped)
            recipe = job.vocabulary, job.model_path
            count = core_count() if ray_address is not None else workers or core_count()
            local = stack.enter_context(local_workers(*recipe, count=count, photos=len(scan.files)))
            pool: Workers = local
            if ray_address is not None:
                from sightmark_server.importing.workers.cluster import ray_workers

                pool = stack.enter_context(ray_workers(ray_address, *recipe, count=workers))

            advance = counter(progress, _SURVEY_SHARE * len(scan.files))
            looks = list(survey(_counted(scan.files, advance, 1), holdings.photos, local))
            seen = [each for each in looks if isinstance(each, Seen)]
            pictures = Pictures(holdings.photos, seen)
            if not background and (groups := groups_in(seen, holdings, pictures)):
                scan = scan_landmarks(folder, avoid=service.settings.data, groups=groups)
                sources = {source.name: source for source in scan.files}
                seen = [replace(each, source=sources[name]) for each in seen if (name := each.source.name) in sources]
            matched = FolderMatch(seen, holdings, pictures)
            report.skipped += [*scan.skipped, *(each for each in looks if isinstance(each, Skipped))]
            report.skipped += map(Skipped._make, matched.passed_over.items())
            report.warnings += scan.warnings + matched.warnings

            new = reconcile(seen, holdings, pictures, matched, job, report)
            _add(_counted(new, advance, _SURVEY_SHARE - 1), job, pool, report)
            stack.close()
            advance(_SURVEY_SHARE * report.found)
            repeated = any(pictures.known_copies(each) for each in seen)
            if scan.files and not (report.added or report.present or report.removed or repeated):
                raise nothing_usable(folder, report.skipped)
            if matched.renamed:
                job.follow(matched.renamed)
            for table in scan.tables:
                _describe(table, landmarks_by_folder(service, city) | matched.landmarks, scan.files, job, report)
            job.finish()
    report.close()
    report.warnings += _doubts_on_positions(service, report.city)
    report.warnings += _unnamed_groups(service, report.city)
    return report


@contextmanager
def _city_unless_empty(service: Service, city: str) -> Iterator[None]:
    """Make the city if it is new, and take it away again if the block fails before it has anything."""
    with suppress(NotFoundError):
        if folded_city((known := service.cities.called(city)).id) != folded_city(city):
            advice = f"import into {known.id!r}, or make another city of that name with `sightmark city add`"
            raise InputError(f"{city!r} is the name of the city {known.id!r}: {advice}")
    made = False
    with suppress(ConflictError):
        service.cities.add(city)
        made = True
    try:
        yield
    except BaseException:
        with suppress(SightmarkError):  # the first error is the one to tell
            if made and not ((left := service.cities.get(city)).photos or left.landmarks):
                service.cities.delete(city)
        raise


def _counted(items: Iterable[T], advance: Callable[[int], None], amount: int) -> Iterator[T]:
    for item in items:
        yield item
        advance(amount)


def _add(news: Iterable[New], job: ImportJob, pool: Workers, report: ImportReport) -> None:
    """Extraction runs a few photos ahead, and the results are committed in batches."""

    def start(new: New) -> tuple[New, bytes, Pending[Extracted]]:
        try:
            data = read_file(new.source.path)
        except (InputError, OutOfMemoryError) as error:
            return new, b"", partial(str, error)
        known = job.reuse(digest_of(data))
        return new, data, (lambda: known) if known else pool.submit(data)

    def commit() -> None:
        for (new, _), outcome in zip(batch, job.add([offer for _, offer in batch]), strict=True):
            report.note(new.source, replace(outcome, also_under=outcome.also_under or new.also_under))
        batch.clear()

    batch: list[tuple[New, Offer]] = []
    for new, data, extraction in ahead(map(start, news), 3 * pool.count):
        source, extracted = new.source, extraction()
        if isinstance(extracted, str):
            report.skipped.append(Skipped(source.name, extracted))
            continue
        extracted = replace(extracted, position=source.position or extracted.position)
        batch.append((new, Offer(source.landmark, source.name, data, extracted, new.replaces)))
        if len(batch) >= _BATCH_PHOTOS or sum(len(offer.data) for _, offer in batch) >= _BATCH_BYTES:
            commit()
    if batch:
        commit()


def _describe(
    path: Path, landmarks: Mapping[str, str], files: Iterable[Source], job: ImportJob, report: ImportReport
) -> None:
    """`landmarks` holds the ids by what a row may call them."""
    from sightmark_server.importing.table.landmarks import read_landmark_table
    from sightmark_server.importing.table.spreadsheet import loosely

    # A row under a landmark's old name must not make a row under the new one ambiguous.
    current = {loosely(name) for name, landmark in landmarks.items() if name != landmark}
    names = [name for name, landmark in landmarks.items() if name != landmark or loosely(name) not in current]
    folders = defaultdict(set)
    for source in files:
        folders[storable(source.path.name)].add(str(source.landmark))
    holders = {file: only for file, (only, *others) in folders.items() if not others and only in landmarks}
    try:
        table = read_landmark_table(path, names, job.language, holders)
    except InputError as error:
        report.skipped.append(Skipped(path.name, str(error)))
        return
    rows = sorted(table.landmarks.items(), key=lambda row: row[0] != landmarks[row[0]])  # the new name's row counts
    refused = job.describe({landmarks[name]: fields for name, fields in rows})
    problems = [*table.problems, *(f'"{landmark}": {reason}' for landmark, reason in refused.items())]
    lines = by_cause((where, what) for where, _, what in (problem.partition(": ") for problem in problems))
    report.warnings += (f"{path.name}: {line.removesuffix(': ')}" for line in lines)


def _doubts_on_positions(service: Service, city: str) -> Iterator[str]:
    imported = service.cities.get(city)
    if imported.centre is None:
        if imported.landmarks:
            yield f"{imported.name} has no position, so GPS cannot find it: import again with --at LAT,LON"
        return
    yield from service.cities.doubts_on_centre(city)
    landmarks = every(partial(service.landmarks.page, city))
    distances = ((each.position.km_to(imported.centre), each.id) for each in landmarks if each.position)
    if far := sorted(pair for pair in distances if pair[0] > FAR_KM):
        km, farthest = far[-1]
        others = f", and {len(far) - 1:,} more lie over {FAR_KM:.0f} km away" if len(far) > 1 else ""
        yield f'"{farthest}" lies {km:,.0f} km from the centre of {imported.name}{others}: check the positions'


def _unnamed_groups(service: Service, city: str) -> list[str]:
    landmarks = every(partial(service.landmarks.page, city, q="group"))
    advice = "visitors will see this name, which `sort` gave: write another in landmarks.csv, and import again"
    return by_cause((each.name, advice) for each in landmarks if re.fullmatch(r"Group \d{3,}", each.name))
