"""Which landmark a query shows, if any, and how surely."""

from dataclasses import dataclass

import numpy as np

from sightmark.answer import Region
from sightmark.arrays import Floats
from sightmark.geo import Position
from sightmark.search.calibration import calibrations, is_calibrated, probabilities
from sightmark.search.candidates import candidates_of
from sightmark.search.index.city import CityIndex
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
    kind, best, features, prior = candidates_of(index, signature, found, trust_code=is_calibrated(index.model_id))
    calibration = calibrations(index.model_id)[kind]
    if not best:
        return None, [], calibration.threshold
    log_odds = calibration.log_odds(features) + prior
    ranked = sorted(zip(probabilities(log_odds).tolist(), best, log_odds.tolist(), strict=True), reverse=True)
    candidates = [
        Candidate(
            int(index.labels[found.numbers[rank]]),
            confidence,
            int(index.photo_ids[found.numbers[rank]]),
            _region(signature, found.verified.evidence[rank]),
            odds,
            _viewpoint(index, int(found.numbers[rank])) if near else None,
        )
        for confidence, rank, odds in ranked
    ]
    match = candidates[0] if candidates[0].confidence >= calibration.threshold else None
    return match, candidates, calibration.threshold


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
