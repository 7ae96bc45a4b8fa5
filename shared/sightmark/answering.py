"""From a search's result to an answer with names, alike on a server and from a pack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from sightmark.answer import Answer, Match, Reference
from sightmark.geo import Fix, Position
from sightmark.languages import choose_text
from sightmark.positioning import PositioningOptions, candidates_to_weigh, is_in_reach, weighed
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.naming import Candidate
from sightmark.search.search import search
from sightmark.signature.coding import Signature

# Where a query was taken. A position counts only as rounded. A fix is then applied exactly too, as a client would.
Taken: TypeAlias = Position | Fix | None


class Label(NamedTuple):
    id: str
    name: str
    position: Position | None
    names: dict[str, str]  # by language


class Answered(NamedTuple):
    answer: Answer  # with no query id and no size
    ranked: list[Match]  # at least the two likeliest landmarks, before a fix was applied
    near: Position | None  # the rounded position, if it counts in this city


@dataclass(frozen=True)
class SearchableCity:
    id: str
    language: str | None  # of the default names
    centre: Position | None
    radius_km: float
    labels: Mapping[int, Label]  # by the index's landmark ids
    index: CityIndex

    def answer(
        self, signature: Signature, taken: Taken, top: int, candidates: int, languages: Sequence[str]
    ) -> Answered:
        position = taken.position if isinstance(taken, Fix) else taken
        near = position.rounded() if position and is_in_reach(position, self.centre, self.radius_km) else None
        fix = taken if near and isinstance(taken, Fix) else None
        wanted = candidates_to_weigh(candidates) if fix else max(2, candidates)
        rough = self._answer(signature, near, top, wanted, languages)
        answer = (
            weighed(rough, fix, candidates=candidates)
            if fix
            else replace(rough, candidates=rough.candidates[:candidates])
        )
        return Answered(answer, [each for each in (rough.match, *rough.candidates) if each], near)

    def _answer(
        self, signature: Signature, near: Position | None, top: int, candidates: int, languages: Sequence[str]
    ) -> Answer:
        result = search(self.index, signature, top=top, near=near)
        match = self._match(result.match, near, languages) if result.match else None
        others = [each for each in result.candidates if each != result.match][:candidates]
        references = tuple(
            Reference(str(photo), None if landmark == BACKGROUND else self.labels[landmark].id, score)
            for photo, landmark, score in result.references
        )
        listed = tuple(self._match(each, near, languages) for each in others)
        return Answer(self.id, "", 0, match, references, listed, float(result.threshold) if near else None)

    def _match(self, candidate: Candidate, near: Position | None, languages: Sequence[str]) -> Match:
        label = self.labels[candidate.landmark_id]
        name, language = choose_text(languages, label.name, self.language, label.names)
        match = Match(
            label.id,
            name,
            candidate.confidence,
            str(candidate.photo_id),
            label.position,
            candidate.region,
            name_language=language,
            default_name=None if name == label.name else label.name,
        )
        if near is None:
            return match
        return replace(
            match, log_odds=candidate.log_odds, viewpoint=public_viewpoint(candidate.viewpoint, label.position)
        )


def public_viewpoint(viewpoint: Position | None, site: Position | None) -> Position | None:
    """From farther off, it may be a print that was photographed at home, and where that is is nobody's business."""
    return viewpoint if viewpoint and site and viewpoint.km_to(site) <= PositioningOptions.viewpoint_km else None
