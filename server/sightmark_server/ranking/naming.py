"""From the evidence for photos to the probability of each landmark."""

from dataclasses import dataclass

import numpy as np

from sightmark.signature import Signature
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.ranking.shortlist import Shortlist

THRESHOLD = 0.8


@dataclass(frozen=True)
class Candidate:
    landmark_id: int
    confidence: float  # the probability that the photo shows this landmark
    photo_id: int  # its best reference
    region: tuple[float, float, float, float] | None  # left, top, right, bottom, as fractions of width and height


def candidates(index: CityIndex, signature: Signature, found: Shortlist) -> list[Candidate]:
    """Best first."""
    result: dict[int, Candidate] = {}
    for row in np.argsort(-found.geometry)[:20].tolist():
        landmark, photo = int(index.landmark_ids[found.places[row]]), int(index.photo_ids[found.places[row]])
        if landmark != BACKGROUND and landmark not in result:
            cells = signature.cells[found.checked.evidence[row] > 0]
            box = np.append(cells.min(axis=0), cells.max(axis=0) + 1) / (signature.grid * 2) if len(cells) else None
            chance = 20 + 0.1 * found.checked.offered[row] * (1 + signature.residual_bits / 10)
            confidence = 1 / (1 + np.exp(8 - 8 * found.geometry[row] / chance))
            result[landmark] = Candidate(
                landmark, float(confidence), photo, None if box is None else tuple(box.tolist())
            )
    return sorted(result.values(), key=lambda candidate: -candidate.confidence)
