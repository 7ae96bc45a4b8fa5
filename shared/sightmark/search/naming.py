"""Which landmark a query shows, if any, and how surely."""

from dataclasses import dataclass

import numpy as np

from sightmark.answer import Region
from sightmark.arrays import Floats, Ints
from sightmark.geo import Position
from sightmark.search.calibration import calibration_for, is_calibrated, probabilities
from sightmark.search.candidates import candidates_of
from sightmark.search.index.city import CityIndex
from sightmark.search.proximity import ProximityOptions, log_ratios
from sightmark.search.shortlist import Shortlist
from sightmark.search.verification import MATCHED
from sightmark.signature.coding import Signature


class RegionOptions:
    keypoints = 5  # fewer line up by chance, and get no region
    outermost = 25  # one in so many is left out on each side, as it too may have lined up by chance


@dataclass(frozen=True)
class Candidate:
    landmark_id: int
    confidence: float  # the probability that the photo shows this landmark
    photo_id: int  # its best reference
    region: Region | None  # where keypoints matched
    log_odds: float  # against "none of them", before any position is applied
    viewpoint: Position | None  # where its best reference was taken; only for a search with a position


def name(
    index: CityIndex, signature: Signature, found: Shortlist, near: Position | None = None
) -> tuple[Candidate | None, list[Candidate], float]:
    """The match, if there is one; all the candidates, best first; and the confidence from which one is named."""
    kind, size, best, features = candidates_of(index, signature, found, trust_code=is_calibrated(index.model_id))
    calibration, numbers = calibration_for(kind, size, index.model_id), found.numbers[best]
    if not len(best):
        return None, [], calibration.threshold
    log_odds = calibration.log_odds(features)
    confidences = probabilities(log_odds + log_ratios(_weights(index, found, best)) if near else log_odds)
    candidates = [
        Candidate(
            int(index.labels[numbers[at]]),
            float(confidences[at]),
            int(index.photo_ids[numbers[at]]),
            _region(signature, found.verified.evidence[best[at]]),
            float(log_odds[at]),
            _viewpoint(index, int(numbers[at])) if near else None,
        )
        for at in np.argsort(-confidences, kind="stable")
    ]
    match = candidates[0] if candidates[0].confidence >= calibration.threshold else None
    return match, candidates, calibration.threshold


def _weights(index: CityIndex, found: Shortlist, best: Ints) -> Floats:
    """A landmark is in the district if any of its photos on the shortlist is."""
    labels, numbers = index.labels[found.numbers], found.numbers[best]
    placed = ~np.isnan(np.fmin(index.viewpoints[numbers, 0], index.sites[numbers, 0]))
    outside = np.where(placed, ProximityOptions.district_floor, np.nan)
    return np.where(np.isin(labels[best], labels[found.nearby]), 1, outside)


def _viewpoint(index: CityIndex, number: int) -> Position | None:
    lat, lon = index.viewpoints[number].tolist()
    return None if np.isnan(lat) else Position(lat, lon)


def _region(signature: Signature, evidence: Floats) -> Region | None:
    cells = np.sort(signature.cells[evidence > MATCHED], axis=0)
    if len(cells) < RegionOptions.keypoints:
        return None
    left_out = len(cells) // RegionOptions.outermost
    (left, top), (right, bottom), (columns, rows) = (
        cells[left_out].tolist(),
        cells[-1 - left_out].tolist(),
        signature.grid,
    )
    return left / columns, top / rows, (right + 1) / columns, (bottom + 1) / rows
