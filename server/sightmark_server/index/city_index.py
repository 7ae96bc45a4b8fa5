"""One immutable view of a city's index. Its photos are numbered through all segments, in order: their places."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.learned_code import DIMENSIONS
from sightmark.vocabulary import Vocabulary
from sightmark_server.index.graph import Graph, graph_of
from sightmark_server.index.links import Links
from sightmark_server.index.segment import BACKGROUND, Row, Segment, SegmentDamageError

Measure = Literal["chi-square", "cosine"]
NOWHERE = -1


class CityIndex:
    def __init__(
        self,
        vocabulary: Vocabulary,
        parts: Sequence[tuple[Segment, Collection[int]]],
        *,
        links: Links | None = None,
        model_id: str | None = None,
        measure: Measure = "chi-square",
    ) -> None:
        """`parts` are segments, each with the ids of its deleted photos. `measure` ranks the two printed schemes."""
        self.vocabulary = vocabulary
        self.links = links or Links.empty()
        self.model_id = model_id
        self.measure = measure
        self._parts = [part for part in parts if len(part[0].photo_ids)]
        self.segments = [segment for segment, _ in self._parts]
        self.starts = np.cumsum([0, *(len(segment.photo_ids) for segment in self.segments)])
        for segment in self.segments:
            if segment.vocabulary_id != vocabulary.id:
                raise SegmentDamageError(segment.path, "was built with another vocabulary")

    @cached_property
    def photo_ids(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.photo_ids for segment in self.segments)])

    @cached_property
    def landmark_ids(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.landmark_ids for segment in self.segments)])

    @cached_property
    def live(self) -> Bools:
        alive = (~np.isin(segment.photo_ids, list(deleted)) for segment, deleted in self._parts)
        return np.concatenate([np.empty(0, bool), *alive])

    @cached_property
    def coded(self) -> Bools:
        """Which photos have a code from the city's model."""
        own = (segment.has_code & (segment.model_id == self.model_id) for segment in self.segments)
        coded: Bools = np.concatenate([np.empty(0, bool), *own]) & self.live
        return coded

    @cached_property
    def labelled(self) -> Ints:
        """The places of the photos that show a landmark."""
        return np.flatnonzero(self.live & (self.landmark_ids != BACKGROUND))

    @cached_property
    def photo_counts(self) -> dict[int, int]:
        """For each landmark."""
        landmarks, counts = np.unique(self.landmark_ids[self.labelled], return_counts=True)
        return dict(zip(landmarks.tolist(), counts.tolist(), strict=True))

    @cached_property
    def photo_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def graph(self) -> Graph:
        links = self.links
        sources, targets = self.places_of(links.sources), self.places_of(links.targets)
        kept = (sources != NOWHERE) & (targets != NOWHERE)
        return graph_of(sources[kept], targets[kept], links.strengths[kept], len(self.live))

    def live_without(self, place: int | None) -> Bools:
        """Leave one out: a reference that serves as a query may not find itself."""
        others = self.live.copy()
        if place is not None:
            others[place] = False
        return others

    def places_of(self, photo_ids: Ints) -> Ints:
        """NOWHERE for a photo that is not in the city."""
        if not len(photo_ids) or not self.photo_count:
            return np.full(len(photo_ids), NOWHERE)
        places, ids = self._by_id
        at = np.minimum(np.searchsorted(ids, photo_ids), len(ids) - 1)
        return np.where(ids[at] == photo_ids, places[at], NOWHERE)

    def row_at(self, place: int) -> Row:
        number = int(np.searchsorted(self.starts, place, side="right")) - 1
        row = self.segments[number].row_at(place - int(self.starts[number]))
        return row if self.coded[place] else row._replace(entry=row.entry.with_code(None))

    def codes_at(self, places: Ints) -> Floats:
        """(places, DIMENSIONS) for places in rising order; zeros for a photo that has no code."""
        codes = np.zeros((len(places), DIMENSIONS), np.float32)
        for segment, rows, share in self.by_segment(places):
            if segment.model_id == self.model_id:
                codes[share] = segment.codes(rows)
        return codes

    def by_segment(self, places: Ints) -> Iterator[tuple[Segment, Ints, slice]]:
        """For places in rising order: each segment that holds some, their rows in it, and which of them they are."""
        bounds = np.searchsorted(places, self.starts).tolist()
        for number, segment in enumerate(self.segments):
            if bounds[number] < bounds[number + 1]:
                share = slice(bounds[number], bounds[number + 1])
                yield segment, places[share] - self.starts[number], share

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        places = np.flatnonzero(self.live)
        places = places[np.argsort(self.photo_ids[places], kind="stable")]
        return places, self.photo_ids[places]
