"""Trying a photo in each orientation."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from sightmark.answer import Answer, Region
from sightmark.photos import Photo

QUARTER_TURNS = (0, 1, 3, 2)  # Likeliest first: hardly any photo is upside down.


def orientations_of(photo: Photo, count: int) -> Iterator[tuple[Photo, Callable[[Answer], Answer]]]:
    """Each with what brings its answer into the frame of the photo as it came."""
    for turns in QUARTER_TURNS[:count]:
        turned = photo.turned(turns) if turns else photo
        yield turned, partial(_in_own_frame, turned, turns)


def surest(answers: Iterable[Answer]) -> Answer:
    """The first, if none has a name."""
    return max(answers, key=lambda answer: answer.match.confidence if answer.match else 0)


def _in_own_frame(turned: Photo, turns: int, answer: Answer) -> Answer:
    return answer.with_regions(turned.unlevelled_box).with_regions(partial(_turned_back, turns))


def _turned_back(turns: int, region: Region) -> Region:
    """In the frame of the photo as it came, undoing quarter turns to the left."""
    left, top, right, bottom = region
    for _ in range(turns):
        left, top, right, bottom = round(1 - bottom, 4), left, round(1 - top, 4), right
    return left, top, right, bottom
