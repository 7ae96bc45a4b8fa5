"""Fit the confidence and its thresholds, and write them into the core's calibration.json.

It prints what they give on the tuning photos, and what they give on each city when fitted to the others alone.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial

import numpy as np

from benchmarks.accuracy.photo_sets import Describer, PhotoSets
from benchmarks.accuracy.product import learned_model
from sightmark.arrays import Bools, Floats
from sightmark.features.vocabulary import Vocabulary, default_vocabulary
from sightmark.search.calibration import WEIGHTS_FILE, Calibration
from sightmark.search.index.entry import describe_reference
from sightmark_server.cores import on_all_cores
from sightmark_server.learning.training import train_vocabulary
from tuning.cases import Case, cases_of
from tuning.fitting import GROUP_SHARES, fit, table_of
from tuning.layouts import City, layouts
from tuning.options import parser_for, photos_of
from tuning.twins import twins

# A threshold is the lowest that names no more than these: half of what other cities may have, as a few hundred photos
# tell little of such rare events. Strangers are fewer still, since the same ones are asked of every city.
MAX_NEIGHBOURS = {"easy": 0.015, "hard": 0.015, "one style": 0.045}  # of a city with half of its landmarks
MAX_MISNAMED, MAX_STRANGERS = 0.005, 0.0025
BUDGETS = {
    "words": (32, 64, 128, 512, 1024, 4096, 12000),
    "code": (32, 64, 128, 512, 1024, 4096, 12000),
    "packed words": (0,),
    "packed code": (0,),
    "regions": (128, 512, 4096),
}
FEW_LANDMARKS = 5  # a hard city with no more is hard because they are of one style


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("kinds", nargs="*", default=list(BUDGETS), help=f"any of {', '.join(BUDGETS)}")
    options = parser.parse_args()
    cases = list(_cases(photos_of(options), options.kinds))
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    for kind in options.kinds:
        own = ([case for case in cases if (case.candidates.kind, case.budget) == (kind, at)] for at in BUDGETS[kind])
        kinds = (
            stored["by model id"].setdefault(learned_model().id, {})
            if kind.endswith("code")
            else stored["without a model"]
        )
        kinds[kind] = list(map(asdict, _without_dips(list(on_all_cores(_calibration, own)))))
    WEIGHTS_FILE.write_text(json.dumps(stored) + "\n")


def _cases(photos: PhotoSets, kinds: Sequence[str]) -> Iterator[Case]:
    if usual := {kind: BUDGETS[kind] for kind in kinds if kind != "regions"}:
        yield from _asked(photos, "default", default_vocabulary(), usual)
    if "regions" in kinds:
        vocabulary = photos.trained("multi-layer", "world/vocabulary", train_vocabulary, scheme="multi-layer")
        yield from _asked(photos, "multi-layer", vocabulary, {"regions": BUDGETS["regions"]})


def _asked(photos: PhotoSets, name: str, vocabulary: Vocabulary, budgets: dict[str, Sequence[int]]) -> list[Case]:
    model = learned_model() if any(kind.endswith("code") for kind in budgets) else None
    describer = Describer(
        f"{name}/with-code" if model else f"{name}/as-reference",
        partial(describe_reference, vocabulary=vocabulary, model=model),
    )
    cities = [twins(describer.describe)]
    for folder in sorted([*photos.root.glob("cities/*"), *photos.root.glob("hard/cities/*")]):
        relative = folder.relative_to(photos.root)
        references, log = (
            photos.described(f"{relative}/{part}", describer) if (folder / part).is_dir() else []
            for part in ("reference", "log")
        )
        few = len({photo.landmark for photo in references}) <= FEW_LANDMARKS
        group = "easy" if relative.parts[0] == "cities" else "one style" if few else "hard"
        cities.append(City(group, folder.name, references, log))
    ask = partial(cases_of, vocabulary=vocabulary, budgets=budgets)
    world = photos.described("world/distractors", describer)
    return [case for cases in on_all_cores(ask, layouts(cities, world)) for case in cases]


def _calibration(cases: Sequence[Case]) -> Calibration:
    table, cities = table_of(cases), np.array([case.city for case in cases])
    size, weights = round(float(np.median([case.candidates.size for case in cases]))), fit(table)
    shares = table.probabilities(Calibration(size, 1, weights))
    threshold = _threshold(cases, shares, table.right)
    lines = [f"{cases[0].candidates.kind}, {cases[0].budget} bytes: threshold {threshold}", str(weights)]
    lines += _report("fitted", cases, shares, table.right, threshold)
    for city in set(cities) - {"twins"}:  # no real city has any to learn from
        others = Calibration(size, 1, fit(table.where(cities != city)))
        shares[cities == city] = table.where(cities == city).probabilities(others)
    print("\n".join([*lines, *_report("left out", cases, shares, table.right, threshold), ""]))
    return Calibration(size, threshold, weights)


def _without_dips(fitted: list[Calibration]) -> Iterator[Calibration]:
    """A threshold rests on a handful of photos, so one that lies below both of its neighbours is taken for luck."""
    thresholds = np.pad([each.threshold for each in fitted], 1).tolist()
    for each, before, after in zip(fitted, thresholds, thresholds[2:], strict=False):
        yield replace(each, threshold=max(each.threshold, min(before, after)))


def _among(cases: Sequence[Case], **wanted: object) -> Bools:
    return np.array([all(getattr(case, name) == value for name, value in wanted.items()) for case in cases])


def _threshold(cases: Sequence[Case], shares: Floats, right: Bools) -> float:
    wrong = np.where(right, 0, shares).max(axis=1)
    limits = [(_among(cases, role="stranger", shape=shape), MAX_STRANGERS) for shape in ("half", "whole")]
    limits += [(_among(cases, role="known", group=group), MAX_MISNAMED) for group in ("easy", "hard")]
    limits += [(_among(cases, role="neighbour", shape="half", group=g), most) for g, most in MAX_NEIGHBOURS.items()]
    needed = max(np.quantile(wrong[chosen], 1 - most) for chosen, most in limits)
    return max(0.5, float(np.ceil(100 * needed)) / 100)


def _report(title: str, cases: Sequence[Case], shares: Floats, right: Bools, threshold: float) -> Iterator[str]:
    named, wrong = ((np.where(side, shares, 0).max(axis=1) >= threshold) for side in (right, ~right))
    yield f"{title:10} named misnamed neighbours | small towns: named neighbours | strangers"
    for group in GROUP_SHARES:
        among = partial(_among, cases, group=group)
        whole, small = (among(role="known", shape=shape) for shape in ("whole", "small"))
        halved, next_door = (among(role="neighbour", shape=shape) for shape in ("half", "small"))
        columns = (
            named[whole],
            wrong[whole],
            wrong[halved],
            named[small],
            wrong[next_door],
            wrong[among(role="stranger")],
        )
        yield f"{group:10}" + "".join(f"{each.mean():9.3f}" for each in columns)


if __name__ == "__main__":
    main()
