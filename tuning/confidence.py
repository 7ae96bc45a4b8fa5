"""Fit the confidence and its threshold, and write them into the core's calibration.json.

The figures that it prints, and the threshold, come from fits that left each case's own city out.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

import numpy as np

from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.product import describers, learned_model
from benchmarks.accuracy.samples import Sample
from sightmark.arrays import Bools, Floats
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.search.calibration import WEIGHTS_FILE
from sightmark.search.index.entry import Entry
from sightmark_server.cores import on_all_cores
from sightmark_server.learning.training import train_vocabulary
from tuning.cases import Case, cases_of, layouts
from tuning.fitting import fit, table_of
from tuning.options import labelled_folders, parser_for, photos_of

# The threshold is the lowest that names no more than these, at any of BUDGETS. They leave a margin for other cities.
MAX_NAMED = {"stranger": 0.006, "neighbour": 0.04}
BUDGETS = {"words": (128, 512), "residuals": (4096,), "regions": (512,), "code": (64,), "fused": (512,)}
RARER_BUDGETS = (32, 48, 80, 200, 1024, 2048, 16384)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("kinds", nargs="*", default=list(BUDGETS), help=f"any of {', '.join(BUDGETS)}")
    options = parser.parse_args()
    for kind in options.kinds:
        cases = [case for case in _cases(photos_of(options), kind) if case.candidates.kind == kind]
        table, cities = table_of(cases), np.array([case.city for case in cases])
        shares = np.zeros(table.right.shape)
        for city in set(cities):
            shares[cities == city] = table.where(cities == city).probabilities(fit(table.where(cities != city)))
        confidence, right = shares.max(axis=1), table.right[np.arange(len(cases)), shares.argmax(axis=1)]
        threshold = _threshold(cases, confidence, BUDGETS[kind])
        _report(kind, cases, confidence, right, table.weights, threshold)

        stored = json.loads(WEIGHTS_FILE.read_bytes())
        with_code = kind in ("code", "fused")
        kinds = stored["by model id"].setdefault(learned_model().id, {}) if with_code else stored["without a model"]
        kinds[kind] = asdict(fit(table)) | {"threshold": threshold}
        WEIGHTS_FILE.write_text(json.dumps(stored) + "\n")


def _cases(photos: PhotoSets, kind: str) -> Iterator[Case]:
    vectors = Describer("model", learned_model().describe) if kind in ("code", "fused") else None
    for name, vocabulary, folds in _vocabularies(photos, kind):
        read = partial(_entries, photos, describers(name, vocabulary)[0], vectors)
        cities = {city: read(folders) for city, folders in labelled_folders(photos).items()}
        ask = partial(cases_of, vocabulary=vocabulary, budgets=BUDGETS[kind], rarer=RARER_BUDGETS)
        for cases in on_all_cores(ask, layouts(cities, read(["world/distractors"]), folds)):
            yield from cases


def _vocabularies(photos: PhotoSets, kind: str) -> list[tuple[str, Vocabulary, int]]:
    """Each with its name in the cache, and how many folds it is asked in."""
    if kind != "regions":
        return [("default", default_vocabulary(), 3)]
    trained = partial(photos.trained, folder="world/vocabulary", train=train_vocabulary)
    return [(scheme, trained(scheme, scheme=scheme), 1) for scheme in ("multi-layer", "multi-size")]


def _entries(
    photos: PhotoSets, entries: Describer[Entry], vectors: Describer[Floats] | None, folders: Sequence[str]
) -> list[Sample[Entry]]:
    samples = [sample for folder in folders for sample in photos.described(folder, entries)]
    if vectors is None:
        return samples
    codes = {each.digest: each.description for folder in folders for each in photos.described(folder, vectors)}
    return [each.described_as(each.description.with_code(codes[each.digest])) for each in samples]


def _among(cases: Sequence[Case], **wanted: object) -> Bools:
    return np.array([all(getattr(case, name) == value for name, value in wanted.items()) for case in cases])


def _threshold(cases: Sequence[Case], confidence: Floats, budgets: Sequence[int]) -> float:
    needed = (
        np.quantile(confidence[_among(cases, budget=budget, role=role, shape="half")], 1 - most)
        for budget in budgets
        for role, most in MAX_NAMED.items()
    )
    return max(0.5, float(np.ceil(100 * max(needed))) / 100)


def _report(kind: str, cases: Sequence[Case], confidence: Floats, right: Bools, weights: Floats, least: float) -> None:
    print(f"\n{kind}: threshold {least}\nbytes shape  named misnamed neighbours strangers")
    answered, shapes = confidence >= least, list(dict.fromkeys(case.shape for case in cases))
    for budget in BUDGETS[kind]:
        for shape in shapes:
            known, *others = (
                _among(cases, budget=budget, shape=shape, role=r) for r in ("known", "neighbour", "stranger")
            )
            columns = [(answered & right)[known], (answered & ~right)[known], *(answered[each] for each in others)]
            print(f"{budget:5} {shape:6}", *(f"{each.mean():8.3f}" if len(each) else " " * 8 for each in columns))
    print("shape  confidence: right (answers)")
    for shape in shapes:
        own, cells = _among(cases, shape=shape), []
        for low, high in ((0.4, 0.6), (0.6, 0.8), (0.85, 0.95), (0.95, 1)):
            if (band := own & (confidence > low) & (confidence <= high)).any():
                said, true = (np.average(each[band], weights=weights[band]) for each in (confidence, right))
                cells.append(f"{said:.3f}: {true:.3f} ({band.sum()})")
        print(f"{shape:6}", *cells, sep="  ")


if __name__ == "__main__":
    main()
