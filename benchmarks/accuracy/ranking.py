"""What the baselines share. They only rank photos: they name no landmark, and never say "not known"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.accuracy.samples import Sample
from sightmark.arrays import Floats
from sightmark_server.evaluation.outcomes import Outcome


def ranked(query: Sample[Any], indexed: Sequence[Sample[Any]], scores: Floats, size: int) -> Outcome:
    """Higher scores come first. A tie goes against the right photo, so that no order of the files can help."""
    right = np.array([sample.landmark == query.landmark for sample in indexed])
    ranks = np.flatnonzero(right[np.lexsort((right, -scores))]) + 1
    return Outcome(query.landmark, size, int(right.sum()), tuple(ranks.tolist()))
