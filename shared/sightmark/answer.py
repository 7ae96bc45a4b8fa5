"""What a search gives: the same in the library, over HTTP and on the phone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeAlias

from sightmark.geo import Position

DEFAULT_TOP = 5  # the reference photos that an answer lists
Region: TypeAlias = tuple[float, float, float, float]


def _about(description: str | None = None, *, example: object = None) -> dict[str, Any]:
    """A field's entry in the API's OpenAPI document."""
    return {"description": description, "examples": None if example is None else [example]}


@dataclass(frozen=True)
class Match:
    landmark: str = field(metadata=_about(example="all_souls"))
    name: str = field(metadata=_about(example="All Souls"))
    confidence: float = field(metadata=_about("The probability that this is right.", example=0.99))
    photo: str = field(metadata=_about("The best reference photo.", example="17"))
    position: Position | None
    region: Region | None = field(
        metadata=_about(
            "What was recognised: left, top, right and bottom, as fractions of the photo's width and height.",
            example=[0.21, 0.1, 0.84, 0.77],
        )
    )
    log_odds: float | None = field(
        default=None, metadata=_about("By the photo alone. Only for a search with a position.", example=4.6)
    )
    viewpoint: Position | None = field(
        default=None,
        metadata=_about("Where `photo` was taken, to about 100 m, or null. Only for a search with a position."),
    )
    name_language: str | None = field(default=None, metadata=_about("Of `name`. Only where it is known.", example="en"))
    default_name: str | None = field(default=None, metadata=_about("Only where `name` is a translation of it."))


@dataclass(frozen=True)
class Reference:
    photo: str = field(metadata=_about(example="17"))
    landmark: str | None = field(metadata=_about("Null for a background photo.", example="all_souls"))
    score: float = field(metadata=_about("Comparable within one answer only.", example=41.2))


@dataclass(frozen=True)
class Answer:
    city: str = field(metadata=_about("The city that the answer comes from.", example="oxford"))
    query: str = field(metadata=_about("Names the query in feedback.", example="azeFvkY2v0aQx7LwR1cT9mPq"))
    # A client that sent several signatures for one photo gives their sum.
    bytes: int = field(metadata=_about("The size of the signature.", example=498))
    match: Match | None = field(metadata=_about("Null when the landmark is not known."))
    references: tuple[Reference, ...] = field(metadata=_about("The best reference photos, best first."))
    candidates: tuple[Match, ...] = field(
        default=(), metadata=_about("Other landmarks, best first. Only when asked for.")
    )
    threshold: float | None = field(
        default=None,
        metadata=_about(
            "The confidence from which a landmark is named. Only for a search with a position.", example=0.7
        ),
    )

    def with_regions(self, moved: Callable[[Region], Region]) -> "Answer":
        def of(match: Match) -> Match:
            return replace(match, region=match.region and moved(match.region))

        return replace(self, match=self.match and of(self.match), candidates=tuple(map(of, self.candidates)))

    def to_dict(self) -> dict[str, Any]:
        """The answer in the shape of the HTTP API."""
        data = asdict(self)
        data["references"], candidates = list(data["references"]), list(data.pop("candidates"))
        if self.threshold is None:
            del data["threshold"]
        for match in filter(None, [data["match"], *candidates]):
            if self.threshold is None:
                del match["log_odds"], match["viewpoint"]
            for key in "name_language", "default_name":
                if match[key] is None:
                    del match[key]
        return data | {"candidates": candidates} if candidates else data


class RivalryOptions:
    sure = 0.99  # a rival for a name this sure is the same building, or another in the same view
    named = 2 / 3  # twice as likely as all else together, which is about what a city asks of its own landmarks


def winner_of(answers: Sequence[Answer], *, candidates: int) -> Answer:
    """Of several cities' answers for one photo, the one with the most confident name, or else the first.

    Different names compete by their odds, as landmarks within a city do, and a doubtful winner is only a candidate.
    Answers to a search with a position stay fit to be weighed by the exact one.
    """
    best = max(answers, key=_claim)
    if (match := best.match) is None or match.confidence >= RivalryOptions.sure:
        return best
    named = [answer.match for answer in answers if answer.match]
    if not (rivals := [other for other in named if not _is_same(other, match)]):
        return best
    odds = [each.confidence / (1 - each.confidence) for each in (match, *rivals)]
    match = replace(match, confidence=round(odds[0] / (1 + sum(odds)), 3))
    if best.threshold is not None:  # the rivals are not listed, so they join "none of them"
        match, *others = (_against(each, sum(odds[1:])) for each in (match, *best.candidates))
        best = replace(best, candidates=tuple(others), threshold=max(best.threshold, RivalryOptions.named))
    if match.confidence >= RivalryOptions.named:
        return replace(best, match=match)
    return replace(best, match=None, candidates=(match, *best.candidates)[:candidates])


def _is_same(one: Match, other: Match) -> bool:
    """By the default names, so that the reader's language changes no answer."""
    return one.landmark == other.landmark or (one.default_name or one.name) == (other.default_name or other.name)


def _claim(answer: Answer) -> tuple[bool, float]:
    """Where no city gives a name, the exact position may yet make one of the likeliest candidate."""
    if answer.match:
        return True, answer.match.confidence
    return False, answer.candidates[0].confidence if answer.candidates and answer.threshold is not None else 0


def _against(match: Match, rival_odds: float) -> Match:
    return match if match.log_odds is None else replace(match, log_odds=match.log_odds - math.log1p(rival_odds))
