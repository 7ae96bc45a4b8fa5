"""Which photos are indexed, and which are asked about."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sightmark.search.index.entry import Entry
from sightmark.signing import Query
from sightmark_server.evaluation.samples import Sample


@dataclass(frozen=True)
class Split:
    references: Sequence[Sample[Entry]]
    queries: Sequence[Sample[Query]]
    background: Sequence[Sample[Entry]] = ()
    strangers: Sequence[Sample[Query]] = ()
    log: Sequence[Sample[Query]] = ()  # past queries, for boosting
    half: bool = False

    @property
    def landmarks(self) -> list[str]:
        return sorted({sample.landmark for sample in self.references if sample.landmark is not None})

    def halved(self, turn: int = 0) -> "Split":
        """The way a small operator starts: every other landmark, with no background and no log.

        The queries stay, so those of the landmarks left out show what becomes of an unlisted building next door.
        """
        kept = set(self.landmarks[turn % 2 :: 2] or self.landmarks)
        references = [sample for sample in self.references if sample.landmark in kept]
        return Split(references, self.queries, strangers=self.strangers, half=True)


def cross_validation(samples: Sequence[Sample[tuple[Entry, Query]]], folds: int) -> list[Split]:
    """Up to `folds` splits, each of which asks about some of the photos and indexes the rest."""
    references = [sample.described_as(sample.description[0]) for sample in samples]
    queries = [sample.described_as(sample.description[1]) for sample in samples]
    return [
        Split(
            [each for number, each in enumerate(references) if number not in held], [queries[n] for n in sorted(held)]
        )
        for held in held_back([sample.landmark for sample in samples], folds)
    ]


def held_back(landmarks: Sequence[str | None], folds: int) -> list[set[int]]:
    """For photos of these landmarks, the numbers of those that each fold holds back. No fold is empty.

    Every photo is held back once, unless it is its landmark's only one, and every landmark stays in every index.
    Files that sort together were often taken together, and would find each other too easily, so they share a fold.
    """
    photos_of = defaultdict(list)
    for number, landmark in enumerate(landmarks):
        photos_of[landmark].append(number)
    parts: dict[int, set[int]] = defaultdict(set)
    turn = 0
    for photos in photos_of.values():
        if len(photos) > 1:
            runs = min(folds, len(photos))
            for place, number in enumerate(photos):
                parts[(turn + place * runs // len(photos)) % folds].add(number)
            turn += runs
    return list(parts.values())
