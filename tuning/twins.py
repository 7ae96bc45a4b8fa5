"""Twins: drawn buildings of the same parts on the same grid. They are drawn afresh, and none is the demo's own."""

from collections.abc import Callable
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from benchmarks.accuracy.samples import Sample
from sightmark.photos import Photo
from sightmark.search.index.entry import Entry
from sightmark_server.demo.buildings import LANDMARKS
from sightmark_server.demo.facade import draw_facade
from sightmark_server.demo.views import NEW_VIEW, REFERENCE_VIEWS, photograph
from tuning.layouts import City

_BUILDINGS = 16
_QUERIES = 2  # of each


def twins(describe: Callable[[Photo], Entry]) -> City:
    rng, references, log = np.random.default_rng(100), [], []
    for number in range(_BUILDINGS):
        parts = {part: getattr(LANDMARKS[rng.integers(6)], part) for part in ("colours", "roof", "window", "bays")}
        name = "".join(rng.choice(list(ascii_uppercase), 9))
        facade = draw_facade(replace(LANDMARKS[0], name=name, floors=2 + number % 2, **parts), rng)
        views = [replace(NEW_VIEW, yaw=rng.uniform(-35, 35), fill=rng.uniform(0.7, 0.9)) for _ in range(_QUERIES)]
        for turn, view in enumerate([*views, *REFERENCE_VIEWS.values()]):
            picture = photograph(facade, view, rng)
            sample = Sample(f"{name}/{turn}", name, "", describe(Photo(np.asarray(picture), None, picture.size)))
            (log if turn < _QUERIES else references).append(sample)
    return City("twins", "twins", references, log)
