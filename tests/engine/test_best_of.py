"""In a large city the best scores are found through a sample, and must be those that sorting finds."""

import numpy as np
import pytest

from sightmark.search.shortlist import best_of


@pytest.mark.parametrize("count", [0, 5, 100, 3000])
@pytest.mark.parametrize("nonzero", [1, 0.001, 0])
@pytest.mark.parametrize("permitted", [1, 0.5, 0.0001])
def test_the_best_of_many_scores(count, nonzero, permitted):
    random = np.random.default_rng(0)
    scores = (random.standard_normal(100_000) * (random.random(100_000) < nonzero)).astype(np.float32)
    allowed = random.random(100_000) < permitted

    best = best_of(scores, allowed, count)

    assert allowed[best].all() and len(set(best)) == len(best)
    assert np.array_equal(np.sort(-scores[best]), np.sort(-scores[allowed])[:count])
