"""Which landmark a query shows, if any, and how surely."""

from dataclasses import dataclass

import numpy as np

from sightmark.arrays import Floats
from sightmark.signature import Signature
from sightmark_server.index.city_index import CityIndex
from sightmark_server.ranking.calibration import calibration_for, probabilities
from sightmark_server.ranking.cues import suspects
from sightmark_server.ranking.shortlist import Shortlist

MATCHED = 1.0  # the evidence from which a keypoint is shown as matched
_MIN_REGION_KEYPOINTS = 5  # fewer line up by chance

Region = tuple[float, float, float, float]  # left, top, right, bottom, as fractions of the photo's width and height


@dataclass(frozen=True)
class Candidate:
    landmark_id: int
    confidence: float  # the probability that the photo shows this landmark
    photo_id: int  # its best reference
    region: Region | None  # where keypoints matched


def name(index: CityIndex, signature: Signature, found: Shortlist) -> tuple[Candidate | None, list[Candidate]]:
    """The match, if there is one, and all the candidates, best first."""
    kind, rows, cues, prior = suspects(index, signature, found)
    if not rows:
        return None, []
    calibration = calibration_for(kind)
    confidences = probabilities(calibration.log_odds(cues) + prior).tolist()
    candidates = [
        Candidate(
            int(index.landmark_ids[found.places[row]]),
            confidence,
            int(index.photo_ids[found.places[row]]),
            _region(signature, found.checked.evidence[row]),
        )
        for confidence, row in sorted(zip(confidences, rows, strict=True), reverse=True)
    ]
    return candidates[0] if candidates[0].confidence >= calibration.threshold else None, candidates


def _region(signature: Signature, evidence: Floats) -> Region | None:
    """Round the matched keypoints, less the outermost few, which may have lined up by chance."""
    cells = np.sort(signature.cells[evidence > MATCHED], axis=0)
    if len(cells) < _MIN_REGION_KEYPOINTS:
        return None
    (left, top), (right, bottom) = cells[len(cells) // 25].tolist(), cells[-1 - len(cells) // 25].tolist()
    columns, rows = signature.grid
    return left / columns, top / rows, (right + 1) / columns, (bottom + 1) / rows
