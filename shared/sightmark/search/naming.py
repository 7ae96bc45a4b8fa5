"""Which landmark a query shows, if any, and how surely."""

from dataclasses import dataclass

import numpy as np

from sightmark.answer import Region
from sightmark.arrays import Floats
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


def name(index: CityIndex, signature: Signature, found: Shortlist) -> tuple[Candidate | None, list[Candidate]]:
    """The match, if there is one, and all the candidates, best first."""
    kind, best, features, prior = candidates_of(index, signature, found, trust_code=is_calibrated(index.model_id))
    if not best:
        return None, []
    calibration = calibrations(index.model_id)[kind]
    confidences = probabilities(calibration.log_odds(features) + prior).tolist()
    candidates = [
        Candidate(
            int(index.labels[found.numbers[rank]]),
            confidence,
            int(index.photo_ids[found.numbers[rank]]),
            _region(signature, found.verified.evidence[rank]),
        )
        for confidence, rank in sorted(zip(confidences, best, strict=True), reverse=True)
    ]
    return candidates[0] if candidates[0].confidence >= calibration.threshold else None, candidates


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
