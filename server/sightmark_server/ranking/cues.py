"""What speaks for and against each landmark that a query may show, as numbers for the confidence to weigh.

The cues are few on purpose. Others (the second-best photo, evidence pooled over photos, a mirrored query as a measure
of chance, the best rival's score) fit the cities that they were tuned on and gained nothing on the rest.
"""

from typing import Literal, NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.learned_code import code_fidelity
from sightmark.signature import Signature
from sightmark_server.index.city_index import CityIndex
from sightmark_server.index.segment import BACKGROUND
from sightmark_server.ranking.ordering import geometry_as_likeness
from sightmark_server.ranking.shortlist import Shortlist

Kind = Literal["words", "residuals", "regions", "code", "fused"]  # of evidence; each has its own calibration
MAX_SUSPECTS = 4
EVIDENCE_CUES = 3  # the first cues measure the evidence; the rest are its circumstances
_MIN_FUSED_KEYPOINTS = 16  # fewer beside a code say next to nothing
_USUAL_COSINE = 0.7  # between two views of a landmark


class Suspects(NamedTuple):
    kind: Kind
    rows: list[int]  # each landmark's best photo, in the shortlist
    cues: Floats  # (landmarks, cues)
    prior: float  # the log-odds that each starts with


def suspects(index: CityIndex, signature: Signature, found: Shortlist) -> Suspects:
    """Background photos are no rivals: they may well show the landmark too."""
    strength = found.geometry
    if found.likeness is not None:
        strength = found.likeness[found.places] + geometry_as_likeness(found.geometry)
    order = np.argsort(-strength, kind="stable")
    landmarks = index.landmark_ids[found.places[order]]
    chosen = [landmark for landmark in dict.fromkeys(landmarks.tolist()) if landmark != BACKGROUND][:MAX_SUSPECTS]
    groups = [order[landmarks == landmark] for landmark in chosen]
    rows = [int(group[0]) for group in groups]

    kind: Kind = "regions" if index.vocabulary.scheme != "keypoints" else "words"
    kind = "residuals" if signature.residual_bits else kind
    if found.vector is not None and signature.code and index.coded[found.places[rows[:1]]].all():
        vector = found.vector / np.float32(code_fidelity(len(signature.code.data)))
        keypoints = 0 if kind == "regions" else len(signature.words)
        kind = "fused" if keypoints >= _MIN_FUSED_KEYPOINTS else "code"
        # Residual bits raise the evidence for look-alikes too, so it counts for less with them.
        geometry = found.geometry / (1 + signature.residual_bits / 64) * bool(keypoints)
        evidence = [_code_cues(index, found.places[group], vector, geometry[group].max()) for group in groups]
        cues = np.array([[*each, np.log1p(keypoints)] for each in evidence])
    else:
        cues = _geometry_cues(signature, found, rows)
    # The more photos there are to resemble, the likelier it is that one does by chance.
    return Suspects(kind, rows, cues, -float(np.log1p(len(index.labelled) / 300)))


def _geometry_cues(signature: Signature, found: Shortlist, rows: list[int]) -> Floats:
    """The evidence and what it is out of; how far it spreads each way, as chance favours a row or a cluster."""
    points, geometry = signature.cells / max(signature.grid), found.geometry[rows]
    shares = found.checked.evidence[rows] / (geometry[:, None] + 1e-6)
    spread = np.sqrt(np.maximum(shares @ points**2 - (shares @ points) ** 2, 0))
    votes = np.maximum(found.votes[found.places[rows]], 0)
    sent = np.tile([len(signature.words), signature.residual_bits], (len(rows), 1))
    cues: Floats = np.log1p(np.column_stack([geometry, votes, found.checked.offered[rows], 100 * spread, sent]))
    return cues


def _code_cues(index: CityIndex, places: Ints, vector: Floats, geometry: float) -> list[float]:
    """The cosine with the landmark's nearest photo, and with the nearest blend of its photos (a ridge regression).

    Then the geometry; and how alike that photo and its nearest fellow are, which shows what to expect of a true view.
    """
    codes = index.codes_at(np.sort(places))
    cosines, among = codes @ vector, codes @ codes.T
    fellow = np.sort(among[cosines.argmax()])[-2] if len(codes) > 1 else _USUAL_COSINE
    mixture = np.linalg.solve(among + np.eye(len(codes)), cosines)
    blended = mixture @ cosines / (np.linalg.norm(mixture @ codes) + 1e-9) * np.sign(mixture.sum())
    return [max(cosines.max(), 0), max(blended, 0), np.log1p(np.square(geometry / 25)), max(fellow, 0.5)]
