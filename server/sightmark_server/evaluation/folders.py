"""The evaluation of an operator's folders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sightmark.errors import InputError
from sightmark.features.model import Model
from sightmark.features.vocabulary import default_vocabulary
from sightmark_server.evaluation.figures import Figures, summarise
from sightmark_server.evaluation.reader import Reader
from sightmark_server.evaluation.splits import Split, cross_validation
from sightmark_server.evaluation.trials import Method, run_trials
from sightmark_server.importing.folders.scan import Scan, Skipped, scan_flat, scan_landmarks
from sightmark_server.records import Progress
from sightmark_server.service import Service
from sightmark_server.settings import Settings
from sightmark_server.store.catalogue.database import SQLITE_FILE


@dataclass(frozen=True)
class Folders:
    references: Path
    queries: Path | None = None  # without them, references are held back in turn
    background: Path | None = None
    strangers: Path | None = None

    def scan(self) -> dict[Path, Scan]:
        given = [
            folder.resolve() for folder in (self.references, self.queries, self.background, self.strangers) if folder
        ]
        if len(set(given)) < len(given):
            raise InputError("one folder is given twice; references, queries, background and strangers must differ")
        labelled = {folder: scan_landmarks(folder) for folder in (self.references, self.queries) if folder}
        return labelled | {folder: scan_flat(folder) for folder in (self.background, self.strangers) if folder}


@dataclass(frozen=True)
class Evaluation:
    photos: int
    landmarks: int
    folds: int
    model: str | None
    budgets: dict[int, Figures]
    untested: list[str]  # landmarks with no photo to ask about
    skipped: list[Skipped]
    warnings: list[str]


def installed_model(settings: Settings) -> Model | None:
    if settings.database_url is None and not (settings.data / SQLITE_FILE).exists():
        return None  # opening the service would make a data folder
    with Service(settings) as service:
        current = service.models.current()
        return Model.load(service.models.path(current.id)) if current else None


def evaluate_folders(
    folders: Folders,
    budgets: Sequence[int],
    *,
    model_file: Path | None = None,
    folds: int = 5,
    progress: Progress | None = None,
) -> Evaluation:
    model = Model.load(model_file) if model_file else None
    scans, method = folders.scan(), Method(default_vocabulary(), model.id if model else None)
    reader = Reader(scans, method.vocabulary, model, progress)
    photos, splits = _read_splits(folders, reader, folds)

    trials = splits + [split.halved(turn) for turn, split in enumerate(splits)]
    outcomes = run_trials(trials, method, budgets, after_each=lambda: reader.advance(reader.photos // len(trials)))

    landmarks = splits[0].landmarks
    asked = {str(query.landmark) for split in splits for query in split.queries}
    warnings = [warning for scan in scans.values() for warning in scan.warnings]
    warnings += (f'"{name}" has no references, so it counts as a neighbour' for name in sorted(asked - set(landmarks)))
    return Evaluation(
        photos=photos,
        landmarks=len(landmarks),
        folds=len(splits),
        model=method.model_id,
        budgets={budget: summarise(each) for budget, each in outcomes.items()},
        untested=[name for name in landmarks if name not in asked],
        skipped=reader.skipped,
        warnings=warnings,
    )


def _read_splits(folders: Folders, reader: Reader, folds: int) -> tuple[int, list[Split]]:
    """The number of references, and the splits. Each stranger is asked about in one of them."""
    if folders.queries:
        references = reader.read(folders.references, reader.as_reference)
        photos, splits = len(references), [Split(references, reader.read(folders.queries, reader.as_query))]
        if not any(query.landmark in splits[0].landmarks for query in splits[0].queries):
            raise InputError(f"no folder in {folders.queries} is named after a landmark in {folders.references}")
    else:
        samples = reader.read(folders.references, reader.as_both)
        photos, splits = len(samples), cross_validation(samples, folds)
        if not splits:
            raise InputError("no landmark has two photos, so none can be held back: add photos, or give --queries")
    background = reader.read(folders.background, reader.as_reference)
    strangers = reader.read(folders.strangers, reader.as_query)
    return photos, [
        replace(split, background=background, strangers=strangers[turn :: len(splits)])
        for turn, split in enumerate(splits)
    ]
