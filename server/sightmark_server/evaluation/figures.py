"""From outcomes to figures. docs/evaluation.md says what each means. A share of no photos at all is None."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from sightmark_server.evaluation.outcomes import Outcome

RECALL_RANKS = (1, 5, 10, 20, 50, 100)
CONFIDENCE_EDGES = (0.0, 0.25, 0.5, 0.75, 0.9, 0.99, 1.0)
WEAK_BELOW = 2 / 3  # of a landmark's photos named


@dataclass(frozen=True)
class LandmarkFigures:
    landmark: str
    queries: int
    map: float
    named: float
    misnamed: float
    weak: bool


@dataclass(frozen=True)
class Confusion:
    landmark: str
    taken_for: str
    guessed: int  # times that the other was the best candidate
    misnamed: int  # times that it was also given as the answer


@dataclass(frozen=True)
class LookAlike:
    landmark: str  # that the index lacked
    taken_for: str
    misnamed: int  # times that the other was given as the answer


@dataclass(frozen=True)
class ConfidenceBand:
    low: float
    high: float
    guesses: int
    confidence: float  # their mean; close to `right` when confidence is a probability
    right: float


@dataclass(frozen=True)
class Figures:
    bytes: float | None  # sent, on average
    queries: int
    map: float | None
    top1: float | None
    named: float | None
    misnamed: float | None
    named_half: float | None
    neighbours: float | None
    strangers: float | None
    recall: dict[int, float | None]
    landmarks: list[LandmarkFigures]  # the weakest first
    confusions: list[Confusion]  # the worst first
    look_alikes: list[LookAlike]  # the worst first
    calibration: list[ConfidenceBand]


def summarise(outcomes: Sequence[Outcome]) -> Figures:
    known = [each for each in outcomes if each.known and not each.half]
    neighbours = [each for each in outcomes if each.truth is not None and not each.known]
    strangers = [
        _mean(each.answered for each in outcomes if each.truth is None and each.half == half) for half in (False, True)
    ]
    return Figures(
        bytes=_mean(each.size for each in known),
        queries=len(known),
        map=_mean(each.average_precision for each in known),
        top1=_mean(each.ranks[:1] == (1,) for each in known),
        named=_mean(each.named for each in known),
        misnamed=_mean(each.misnamed for each in known),
        named_half=_mean(each.named for each in outcomes if each.known and each.half),
        neighbours=_mean(each.answered for each in neighbours),
        strangers=max((share for share in strangers if share is not None), default=None),
        recall={top: _mean(each.recall(top) for each in known) for top in RECALL_RANKS},
        landmarks=_by_landmark(known),
        confusions=_confusions(known),
        look_alikes=_look_alikes(neighbours),
        calibration=_calibration(outcomes),
    )


def _by_landmark(known: Sequence[Outcome]) -> list[LandmarkFigures]:
    groups = defaultdict(list)
    for outcome in known:
        groups[str(outcome.truth)].append(outcome)
    found = []
    for landmark, group in groups.items():
        named, misnamed = fmean(each.named for each in group), fmean(each.misnamed for each in group)
        precision = fmean(each.average_precision for each in group)
        found.append(LandmarkFigures(landmark, len(group), precision, named, misnamed, weak=named < WEAK_BELOW))
    return sorted(found, key=lambda each: (each.named, each.map, each.landmark))


def _confusions(known: Sequence[Outcome]) -> list[Confusion]:
    """Pairs that gave a wrong answer, or a wrong guess twice. One doubtful guess is chance, not a similarity."""
    wrong = [((each.truth, each.guess), each) for each in known if each.truth and each.guess and not each.right]
    guessed = Counter(pair for pair, _ in wrong)
    misnamed = Counter(pair for pair, each in wrong if each.answered)
    found = [Confusion(*pair, times, misnamed[pair]) for pair, times in guessed.items() if misnamed[pair] or times > 1]
    return sorted(found, key=lambda each: (-each.misnamed, -each.guessed, each.landmark, each.taken_for))


def _look_alikes(neighbours: Sequence[Outcome]) -> list[LookAlike]:
    pairs = Counter((str(each.truth), str(each.guess)) for each in neighbours if each.answered)
    found = [LookAlike(*pair, times) for pair, times in pairs.items()]
    return sorted(found, key=lambda each: (-each.misnamed, each.landmark, each.taken_for))


def _calibration(outcomes: Sequence[Outcome]) -> list[ConfidenceBand]:
    bands = defaultdict(list)
    for outcome in outcomes:
        if outcome.guess is not None:
            bands[bisect_right(CONFIDENCE_EDGES[1:-1], outcome.confidence)].append(outcome)
    return [
        ConfidenceBand(
            low=CONFIDENCE_EDGES[band],
            high=CONFIDENCE_EDGES[band + 1],
            guesses=len(group),
            confidence=fmean(each.confidence for each in group),
            right=fmean(each.right for each in group),
        )
        for band, group in sorted(bands.items())
    ]


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
