"""One district of a large city, as an index of its own: a search of it costs what the district holds."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.geo import Position
from sightmark.search.correspondences import Correspondences, Probe
from sightmark.search.index.city import CityIndex
from sightmark.search.index.graph import Graph, subgraph
from sightmark.search.index.segment import Segment
from sightmark.signature.coding import Signature


class DistrictIndex(CityIndex):
    """Its photo n is the city's `numbers[n]`. What the city has learned of each holds here too.

    It serves a search, and nothing else: its photos lie in the city's segments, not in any of its own.
    """

    def __init__(self, city: CityIndex, numbers: Ints) -> None:
        super().__init__(city.vocabulary, [], links=city.links, model_id=city.model_id)
        self._city, self._numbers = city, numbers
        self.scheme, self.segments = city.scheme, city.segments
        self.live, self.coded = np.ones(len(numbers), bool), city.coded[numbers]
        self.photo_ids, self.labels = city.photo_ids[numbers], city.labels[numbers]
        self.landmark_ids, self.strongest_links = self.labels, city.strongest_links[:, numbers]
        self.viewpoints, self.sites = city.viewpoints.take(numbers, axis=0), city.sites.take(numbers, axis=0)

    @cached_property
    def graph(self) -> Graph:
        return subgraph(self._city.graph, self._numbers)

    def near_codes(self, vector: Floats, district: Ints) -> Ints:
        return np.searchsorted(self._numbers, self._city.near_codes_among(vector, self._numbers))

    def correspondences(self, signature: Signature, probe: Probe, numbers: Ints) -> Correspondences:
        return self._city.correspondences(signature, probe, self._numbers[numbers])

    def overlays_at(self, numbers: Ints) -> Bools | None:
        return self._city.overlays_at(self._numbers[numbers])

    def codes_at(self, numbers: Ints) -> Floats:
        return self._city.codes_at(self._numbers[numbers])

    def district_of(self, position: Position) -> Ints:
        return np.arange(len(self._numbers))

    def _inverted_lists(self) -> list["_Selection"]:
        return [_Selection(segment, within) for segment, within, _ in self._city.by_segment(self._numbers)]


class _Selection(NamedTuple):
    """The inverted lists of some of a segment's photos."""

    segment: Segment
    numbers: Ints

    @property
    def norms(self) -> Floats:
        return self.segment.norms.take(self.numbers, axis=0)

    def votes(self, words: Ints, weights: Floats, table: Floats, *, harmonic: bool = False) -> Floats:
        return self.segment.votes(words, weights, table, harmonic=harmonic, among=self.numbers)
