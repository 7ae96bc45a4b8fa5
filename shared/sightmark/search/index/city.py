"""One immutable view of a city's index. Its photos are numbered through all segments, in order."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.errors import DamageError
from sightmark.features.model import DIMENSIONS
from sightmark.features.vocabulary import Vocabulary
from sightmark.geo import Position
from sightmark.hsbof.printed import scheme_named
from sightmark.hsbof.scheme import InvertedLists
from sightmark.scheme_names import Measure
from sightmark.search.correspondences import Correspondences, Probe, pair_up
from sightmark.search.index.copies import redundant_copies
from sightmark.search.index.entry import BACKGROUND, IndexedPhoto
from sightmark.search.index.graph import Graph, graph_of
from sightmark.search.index.links import SURE_EVIDENCE, Links
from sightmark.search.index.overlays import covered_blocks
from sightmark.search.index.positions import Positions, Strips
from sightmark.search.index.segment import Segment
from sightmark.signature.coding import Signature

ABSENT = -1  # in place of a photo's number


class CityIndex:
    shortlisted = 90  # photos that are verified, which takes most of a search's time; with fewer, hard queries miss

    def __init__(
        self,
        vocabulary: Vocabulary,
        parts: Sequence[tuple[Segment, Collection[int]]],
        *,
        links: Links | None = None,
        model_id: str | None = None,
        measure: Measure = "chi-square",
        collections: Collection[int] = (),
        positions: Positions | Callable[[], Positions] = Positions.empty,
    ) -> None:
        """`parts` are segments, each with the ids of its deleted photos. `measure` ranks the two printed schemes.

        `collections` are landmarks such as "Best of", which never take a photo from another. `positions` may be
        a function, which is called when they are first needed: a search without a position should not wait for them.
        """
        self._positions = positions
        self._collections = list(collections)
        self.vocabulary = vocabulary
        self.scheme = scheme_named(vocabulary.scheme, measure)
        self.kinds = self.scheme.kind, "code"  # of the calibrations, without and with a learned code
        self.links = links or Links.empty()
        self.model_id = model_id
        self._parts = [part for part in parts if len(part[0].photo_ids)]
        self.segments = [segment for segment, _ in self._parts]
        self.starts = np.cumsum([0, *(len(segment.photo_ids) for segment in self.segments)])
        if any(segment.vocabulary_id != vocabulary.id for segment in self.segments):
            raise DamageError("a part of the index was built with another vocabulary")

    @cached_property
    def photo_ids(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.photo_ids for segment in self.segments)])

    @cached_property
    def landmark_ids(self) -> Ints:
        return np.concatenate([np.empty(0, np.int64), *(segment.landmark_ids for segment in self.segments)])

    @cached_property
    def labels(self) -> Ints:
        """The landmark that each photo speaks for. Of a photo's copies under several landmarks, one landmark's do."""
        if not self.links.copies.any():
            return self.landmark_ids
        sources, targets, held = self._linked
        linked = sources, targets, self.links.strengths[held], self.links.copies[held]
        labels = self.landmark_ids.copy()
        speaking, collected = np.where(self.live, labels, BACKGROUND), np.isin(labels, self._collections)
        labels[redundant_copies(speaking, self.photo_ids, collected, *linked)] = BACKGROUND
        return labels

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
    def fully_coded(self) -> bool:
        return self.model_id is not None and np.array_equal(self.coded, self.live)

    @cached_property
    def labelled(self) -> Ints:
        """The numbers of the photos that speak for a landmark."""
        return np.flatnonzero(self.live & (self.labels != BACKGROUND))

    @cached_property
    def photo_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def positions(self) -> Positions:
        return self._positions() if callable(self._positions) else self._positions

    @cached_property
    def viewpoints(self) -> Floats:
        """(photos, 2): the lat and lon from which each was taken; NaN where that is not known."""
        return self.positions.viewpoints_of(self.photo_ids)

    @cached_property
    def sites(self) -> Floats:
        """(photos, 2): the lat and lon of each one's landmark; NaN where that is not known."""
        return self.positions.sites_of(self.landmark_ids)

    @cached_property
    def graph(self) -> Graph:
        sources, targets, held = self._linked
        return graph_of(sources, targets, self.links.strengths[held], len(self.live))

    @cached_property
    def strongest_links(self) -> Floats:
        """(2, photos): each one's strongest link to its own landmark, and to another. Copies do not count.

        The first is the evidence for each keypoint, and the second that of all.
        """
        sources, targets, held = self._linked
        pairs = np.minimum(sources, targets) * len(self.live) + np.maximum(sources, targets)
        told = ~np.isin(pairs, pairs[self.links.copies[held]]) & (self.labels[targets] != BACKGROUND)
        foreign, strongest = self.labels[sources] != self.labels[targets], np.zeros((2, len(self.live)), np.float32)
        values = np.where(foreign, SURE_EVIDENCE * np.sqrt(self.links.strengths[held]), self.links.rates[held])
        np.maximum.at(strongest, (foreign[told].astype(int), sources[told]), values[told])
        return strongest

    def votes(self, signature: Signature) -> Floats:
        """A first score for every photo, deleted ones too, from the inverted lists alone. Higher is better."""
        if not len(signature.words) or not self.segments:
            return np.zeros(len(self.live), np.float32)
        weighted = self.scheme.weights(signature.words, self.vocabulary)
        scores = [self.scheme.scores(lists, *weighted, self.vocabulary) for lists in self._inverted_lists()]
        return np.concatenate(scores, dtype=np.float32)

    def correspondences(self, signature: Signature, probe: Probe, numbers: Ints) -> Correspondences:
        """Between the signature, of which `probe` was made, and the photos with these rising numbers."""
        parts = []
        for segment, within, share in self.by_segment(numbers):
            with segment.records(within) as records:
                part = pair_up(probe, *records)
            parts.append(part._replace(reference=part.reference + share.start))
        return Correspondences._make(map(np.concatenate, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]

    def overlays_at(self, numbers: Ints) -> Bools | None:
        """(photos, blocks): where each is covered by an overlay. None if none is."""
        overlaid, covered = self._overlays
        if not len(overlaid):
            return None
        at = np.minimum(np.searchsorted(overlaid, numbers), len(overlaid) - 1)
        held = overlaid[at] == numbers
        return covered[at] & held[:, None] if held.any() else None

    def district_of(self, position: Position) -> Ints:
        """The numbers of the labelled photos that were taken, or whose landmarks stand, near a rounded position."""
        near = np.zeros(len(self.live), bool)
        for points in self._strips:
            near[points.near_to(position)] = True
        return np.flatnonzero(near)

    def live_without(self, number: int | None) -> Bools:
        """Leave one out: a reference that serves as a query may not find itself."""
        others = self.live.copy()
        if number is not None:
            others[number] = False
        return others

    def numbers_of(self, photo_ids: Ints) -> Ints:
        """ABSENT for a photo that is not in the city."""
        if not len(photo_ids) or not self.photo_count:
            return np.full(len(photo_ids), ABSENT)
        numbers, ids = self._by_id
        at = np.minimum(np.searchsorted(ids, photo_ids), len(ids) - 1)
        return np.where(ids[at] == photo_ids, numbers[at], ABSENT)

    def segment_at(self, number: int) -> tuple[Segment, int]:
        """And the photo's number within it."""
        part = int(np.searchsorted(self.starts, number, side="right")) - 1
        return self.segments[part], number - int(self.starts[part])

    def photo_at(self, number: int) -> IndexedPhoto:
        segment, within = self.segment_at(number)
        photo = segment.photo_at(within)
        return photo if self.coded[number] else photo._replace(entry=photo.entry.with_code(None))

    def codes_at(self, numbers: Ints) -> Floats:
        """(photos, DIMENSIONS) for rising numbers; zeros for a photo that has no code."""
        parts = [
            segment.codes(within) if segment.model_id == self.model_id else np.zeros((len(within), DIMENSIONS), "f4")
            for segment, within, _ in self.by_segment(numbers)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, DIMENSIONS), np.float32), *parts])

    def near_codes(self, vector: Floats, district: Ints) -> Ints:
        """Rising numbers that include those of the nearest codes, in the city and in a district of it."""
        parts = zip(self.segments, self.starts, strict=False)
        own = (start + segment.near_codes(vector) for segment, start in parts if segment.model_id == self.model_id)
        near = np.concatenate([np.empty(0, np.int64), *own])
        return np.union1d(near, self.near_codes_among(vector, district)) if len(district) else near

    def near_codes_among(self, vector: Floats, numbers: Ints) -> Ints:
        parts = (
            numbers[share.start] - within[0] + segment.near_codes(vector, within)
            for segment, within, share in self.by_segment(numbers)
            if segment.model_id == self.model_id
        )
        return np.concatenate([np.empty(0, np.int64), *parts])

    def by_segment(self, numbers: Ints) -> Iterator[tuple[Segment, Ints, slice]]:
        """For rising numbers: each segment that holds some, their numbers within it, and which of them they are."""
        bounds = np.searchsorted(numbers, self.starts).tolist()
        for part, segment in enumerate(self.segments):
            if bounds[part] < bounds[part + 1]:
                share = slice(bounds[part], bounds[part + 1])
                yield segment, numbers[share] - self.starts[part], share

    def _inverted_lists(self) -> Sequence[InvertedLists]:
        return self.segments

    @property
    def _linked(self) -> tuple[Ints, Ints, Bools]:
        """The numbers at both ends of the links whose photos are in the city, and which links those are."""
        sources, targets = self.numbers_of(self.links.sources), self.numbers_of(self.links.targets)
        held = (sources != ABSENT) & (targets != ABSENT)
        return sources[held], targets[held], held

    @cached_property
    def _overlays(self) -> tuple[Ints, Bools]:
        photos, others = map(self.numbers_of, self.links.overlaid.T)
        held = (photos != ABSENT) & (others != ABSENT)  # so deleting a collage frees the photo that it was made from
        return covered_blocks(photos[held], self.links.overlays[held])

    @cached_property
    def _strips(self) -> list[Strips]:
        return [Strips.of(self.labelled, points[self.labelled]) for points in (self.viewpoints, self.sites)]

    @cached_property
    def _by_id(self) -> tuple[Ints, Ints]:
        numbers = np.flatnonzero(self.live)
        numbers = numbers[np.argsort(self.photo_ids[numbers], kind="stable")]
        return numbers, self.photo_ids[numbers]
