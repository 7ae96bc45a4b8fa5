"""The evaluation of an operator's folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sightmark.errors import InputError, TooLargeError
from sightmark.features.model import Model
from sightmark.signature.limits import check_budget
from sightmark_server.evaluation.figures import Figures, summarise
from sightmark_server.evaluation.samples import Reader, Sample
from sightmark_server.evaluation.trials import Trial, cross_validation, run_trials
from sightmark_server.importing.folders.scan import Skipped, scan_flat, scan_landmarks
from sightmark_server.progress import counter
from sightmark_server.records import Progress

MAX_PHOTOS = 20_000  # in all folders together; each is held in memory, described


@dataclass(frozen=True)
class Evaluation:
    photos: int
    landmarks: int
    folds: int
    located: int  # queries that were asked with a position
    model: str | None
    budgets: dict[int, Figures]
    untested: list[str]  # landmarks with no photo to ask about
    skipped: list[Skipped]
    warnings: list[str]


def evaluate_folders(
    references: Path,
    queries: Path | None,
    background: Path | None,
    strangers: Path | None,
    budgets: Sequence[int],
    folds: int,
    model_file: Path | None,
    progress: Progress | None,
    *,
    use_position: bool,
) -> Evaluation:
    """Without `queries`, the references are held back in turn. Each stranger is asked about in one of the trials."""
    given = [folder for folder in (references, queries, background, strangers) if folder]
    if len({folder.resolve() for folder in given}) < len(given):
        raise InputError("one folder is given twice; references, queries, background and strangers must differ")
    if folds < 2 or not budgets:
        raise InputError("an evaluation takes at least 2 folds and 1 budget")
    for budget in budgets:
        check_budget(budget)
    scans = {folder: (scan_landmarks if folder in (references, queries) else scan_flat)(folder) for folder in given}
    if (total := sum(len(scan.files) for scan in scans.values())) > MAX_PHOTOS:
        raise TooLargeError(f"evaluation takes at most {MAX_PHOTOS:,} photos, not {total:,}: try a part")
    model, advance = Model.load(model_file) if model_file else None, counter(progress, 2 * total)
    reader = Reader(model, advance, use_position=use_position)

    def read(folder: Path | None, *, indexed: bool = False, asked: bool = False) -> list[Sample]:
        return reader.read(folder, scans[folder], indexed=indexed, asked=asked) if folder else []

    samples = read(references, indexed=True, asked=not queries)
    parts = [Trial(samples, read(queries, asked=True))] if queries else cross_validation(samples, folds)
    landmarks = {str(sample.landmark) for sample in samples}
    tested = {str(query.landmark) for part in parts for query in part.queries}
    if not parts:
        raise InputError("no landmark has two photos, so none can be held back: add photos, or give --queries")
    if not tested & landmarks:
        raise InputError(f"no folder in {queries} is named after a landmark in {references}")
    unnamed, unknown = read(background, indexed=True), read(strangers, asked=True)
    trials = [Trial(it.references, [*it.queries, *unknown[n :: len(parts)]], unnamed) for n, it in enumerate(parts)]
    # A query is put to both halves, so that it is once a listed landmark and once a neighbour.
    trials += [trial.halved(turn) for trial in trials for turn in range(min(2, len(landmarks)))]

    outcomes = run_trials(trials, budgets, model_file, lambda: advance(total // len(trials) + 1))

    warnings = [warning for scan in scans.values() for warning in scan.warnings]
    warnings += (f'"{name}" has no references, so it counts as a neighbour' for name in sorted(tested - landmarks))
    return Evaluation(
        photos=len(samples),
        landmarks=len(landmarks),
        folds=len(parts),
        located=sum(query.fix is not None for part in parts for query in part.queries),
        model=model.id if model else None,
        budgets={budget: summarise(each) for budget, each in outcomes.items()},
        untested=sorted(landmarks - tested),
        skipped=reader.skipped,
        warnings=warnings,
    )
