"""Which photos are indexed, and which are asked about."""

from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.accuracy.samples import Sample
from sightmark.search.index.entry import Entry
from sightmark.signing import Query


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
