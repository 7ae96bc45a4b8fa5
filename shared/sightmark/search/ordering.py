"""The order of a city's photos for a query. Labels choose the first photo at most, and never group the others."""

import numpy as np

from sightmark.arrays import Floats
from sightmark.search.calibration import is_calibrated
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.index.graph import diffuse
from sightmark.search.index.whitening import whitened_cosines
from sightmark.search.shortlist import Learned, Shortlist, best_of, compare_codes


class OrderingOptions:
    """Chosen for mean average precision on the tuning photos."""

    sharpness = 6  # a seed is a photo's share of the best score, to this power: only the few best pass theirs on
    onward = 0.95  # of its score that a photo passes on: links are all that reaches a landmark's far side
    onward_with_code = 0.8  # less, as the code itself finds other sides
    votes = 0.2  # their weight in a seed, beside geometry's 1; they part photos that geometry leaves at chance
    tie_votes = 1e-4  # and outside the seeds, where they only order what diffusion does not reach
    similarity = 0.7  # the weight of a photo's own cosine, beside what diffusion brings it
    expansion = 4  # a photo lends its code by its share of the best geometry, to this power
    whitened = 200  # photos whose codes are compared again in the city's own metric
    unwhitened = 0.1  # what is left of the others' cosines, which are far from the query in any metric
    background = 0.15  # the strength by which a background photo must beat the likeliest landmark's, to stay first


def order_scores(index: CityIndex, found: Shortlist, *, expand: bool = False) -> Floats:
    """(photos,), higher for a better one. Scores compare the photos of one answer, and mean nothing across answers.

    `expand` is for a query whose best matches can be trusted; see `_expanded`.
    """
    options = OrderingOptions
    if learned := found.learned or (expand and _expanded(index, found)):
        coded, similarity = learned.numbers, _in_the_citys_metric(index, found, learned)
        seeded, fused = np.union1d(coded, found.numbers), np.zeros_like(found.votes)  # few, in a large city
        fused[coded] = np.maximum(similarity, 0)
        fused[found.numbers] += found.above_chance
        fused[seeded] = _shares(fused[seeded]) ** options.sharpness
        scores = diffuse(index.graph, fused, onward=options.onward_with_code)
        scores[coded] += options.similarity * similarity
        return 10 * scores
    if not index.scheme.verified:
        return found.votes
    votes, seeds = np.maximum(found.votes[found.numbers], 0), np.zeros_like(found.votes)
    seeds[found.numbers] = _shares(_shares(found.geometry) + options.votes * _shares(votes)) ** options.sharpness
    return 10 * diffuse(index.graph, seeds, onward=options.onward) + np.float32(10 * options.tie_votes) * found.votes


def lead_with(index: CityIndex, found: Shortlist, scores: Floats, rank: int) -> None:
    """Put the likeliest landmark's best photo first, as the confidence weighs more than the order does.

    `rank` is that photo's on the shortlist.
    """
    number, [first] = found.numbers[rank], best_of(scores, found.allowed, 1)
    weighs_all = is_calibrated(index.model_id) if found.learned else index.scheme.verified
    if index.landmark_ids[first] == index.landmark_ids[number] or not weighs_all:
        return
    strength = found.strength[found.numbers == first].max(initial=0)
    if index.landmark_ids[first] != BACKGROUND or strength < found.strength[rank] + OrderingOptions.background:
        scores[number] = scores[first] + 0.01 * (1 + abs(scores[first]))


def _expanded(index: CityIndex, found: Shortlist) -> Learned | None:
    """Query expansion (Chum et al., 2007): a query with no code borrows those of its best matches."""
    if not (index.scheme.verified and index.fully_coded):
        return None
    vector = _shares(found.geometry) ** OrderingOptions.expansion @ index.codes_at(found.numbers)
    return compare_codes(index, vector / (np.linalg.norm(vector) + np.float32(1e-9)), 1, np.empty(0, np.int64))


def _shares(values: Floats) -> Floats:
    shares: Floats = values / (values.max(initial=0) + np.float32(1e-9))
    return shares


def _in_the_citys_metric(index: CityIndex, found: Shortlist, learned: Learned) -> Floats:
    """The cosines with the codes that were compared."""
    plain = learned.cosines
    if index.links.model_id != index.model_id:
        return plain
    nearest = best_of(plain, found.allowed[learned.numbers], OrderingOptions.whitened)
    own: Floats = np.minimum(plain, 0) + np.float32(OrderingOptions.unwhitened) * plain
    own[nearest] = whitened_cosines(learned.codes[nearest], learned.vector, index.links.whitening)
    return own
