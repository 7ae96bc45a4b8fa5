"""Cities of many shapes, made from the tuning photos: whole, halved, with roles reversed, and as small towns."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from benchmarks.accuracy.samples import Sample
from sightmark.search.index.entry import Entry

T = TypeVar("T")
Photos = Sequence[Sample[Entry]]

_STRANGERS = 20  # asked of each large layout
_TOWNS = (1, 2, 3, 5, 1, 2, 3, 5)  # the landmarks of each small town
_TOWN_QUERIES = 14  # of its own landmarks, and as many of others
_REVERSED_QUERIES = 120


class City(NamedTuple):
    group: str  # of cities that are alike, and whose ceilings hold together
    name: str
    references: Photos
    log: Photos


@dataclass(frozen=True)
class Layout:
    group: str
    city: str
    shape: str
    references: Photos
    asked: Photos


def layouts(cities: Sequence[City], world: Photos) -> Iterator[Layout]:
    """Half of the world's photos are background, and the others strangers."""
    rng = random.Random(0)
    for city in cities:
        for shape, references, asked in _shapes(city if city.log else _with_log(city), world[::2], rng):
            strangers = rng.sample(world[1::2], 3 if shape == "small" else _STRANGERS)
            yield Layout(city.group, city.name, shape, references, [*asked, *strangers])


def _shapes(city: City, background: Photos, rng: random.Random) -> Iterator[tuple[str, Photos, Photos]]:
    references, log, landmarks = city.references, city.log, _landmarks(city.references)
    yield "whole", [*references, *background], log
    halves = [landmarks[::2], landmarks[1::2]]
    if len(landmarks) == 3:  # each pair, since which of so few is left out decides all
        halves += [landmarks[:2], landmarks[1:]]
    asked = _some(references, _REVERSED_QUERIES, rng)
    for half in halves:
        yield "half", _of(half, references), log
        if listed := _of(half, log):
            yield "half", listed, asked
    for turn, count in enumerate(_TOWNS):
        known = [landmark for landmark in _landmarks(log) if landmark in landmarks]
        listed_here = _some(known, min(count, len(landmarks) - 1), rng)
        most = rng.randint(1, 4) if turn % 2 else len(references)
        town = [photo for landmark in listed_here for photo in _some(_of([landmark], references), most, rng)]
        others = [photo for photo in log if photo.landmark not in listed_here]
        yield "small", town, [*_some(_of(listed_here, log), _TOWN_QUERIES, rng), *_some(others, _TOWN_QUERIES, rng)]


def _with_log(city: City) -> City:
    """Each landmark that has several photos gives up its first."""
    groups = [_of([landmark], city.references) for landmark in _landmarks(city.references)]
    references = [photo for group in groups for photo in group[len(group) > 1 :]]
    return city._replace(references=references, log=[group[0] for group in groups if len(group) > 1])


def _landmarks(photos: Photos) -> list[str]:
    return sorted({str(photo.landmark) for photo in photos})


def _of(landmarks: Collection[str], photos: Photos) -> Photos:
    return [photo for photo in photos if photo.landmark in landmarks]


def _some(items: Sequence[T], most: int, rng: random.Random) -> list[T]:
    return rng.sample(items, min(most, len(items)))
