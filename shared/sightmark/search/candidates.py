"""The landmarks that a query may show, and the features that the confidence weighs for and against each."""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Floats, Ints
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.ordering import OrderingOptions, above_chance
from sightmark.search.shortlist import Shortlist
from sightmark.signature.coding import Signature

EVIDENCE = ("geometry", "votes", "offered", "cosine", "blend")  # the other features are its circumstances


class CandidateOptions:
    """The calibration was fitted with these."""

    landmarks = 4  # that compete
    fused_keypoints = 16  # fewer beside a code say next to nothing
    residual_discount = 64  # bits that would halve the geometry beside a code: they raise it for look-alikes too
    usual_cosine = 0.7  # between two views of a landmark; assumed where it has one photo
    least_cosine = 0.5  # below which two photos of a landmark show different sides, and so tell nothing
    usual_photos = 300  # the more there are to resemble, the likelier one does by chance: so many halve the odds


class Candidates(NamedTuple):
    kind: str  # of evidence; each has its own calibration
    best: list[int]  # each landmark's best photo, by its rank in `Shortlist.numbers`
    features: dict[str, Floats]  # each (landmarks,)
    prior: float  # the log-odds that each starts with


def candidates_of(index: CityIndex, signature: Signature, found: Shortlist, *, trust_code: bool) -> Candidates:
    """Background photos are no rivals: they may well show the landmark too."""
    options, learned, strength = CandidateOptions, found.learned if trust_code else None, found.geometry
    if learned:
        strength = learned.similarity[found.numbers] + OrderingOptions.geometry * above_chance(found.geometry)
    order = np.argsort(-strength, kind="stable")
    labels = index.labels[found.numbers[order]]
    chosen = [label for label in dict.fromkeys(labels.tolist()) if label != BACKGROUND][: options.landmarks]
    groups = [order[labels == label] for label in chosen]
    best = [int(group[0]) for group in groups]
    prior = -float(np.log1p(len(index.labelled) / options.usual_photos))
    if not (learned and best and index.coded[found.numbers[best[0]]]):
        kind = "residuals" if signature.residual_bits else index.scheme.kind
        return Candidates(kind, best, _geometry_features(signature, found, best), prior)

    keypoints = len(signature.words) if index.scheme.verified else 0
    geometry = found.geometry / (1 + signature.residual_bits / options.residual_discount) * bool(keypoints)
    vector = learned.vector / np.float32(learned.fidelity)
    cosine, blend, fellow = np.array([_code_features(index, found.numbers[group], vector) for group in groups]).T
    features = {
        "cosine": cosine,
        "blend": blend,
        "fellow": fellow,
        "geometry": above_chance(np.array([geometry[group].max() for group in groups])),
        "keypoints": np.full(len(best), np.log1p(keypoints)),
    }
    return Candidates("fused" if keypoints >= options.fused_keypoints else "code", best, features, prior)


def _geometry_features(signature: Signature, found: Shortlist, best: list[int]) -> dict[str, Floats]:
    """The evidence and what it is out of; how far it reaches each way, as chance favours a row or a cluster."""
    points, geometry = 100 * signature.cells / max(signature.grid), found.geometry[best]
    shares = found.verified.evidence[best] / (geometry[:, None] + 1e-6)
    width, height = np.sqrt(np.maximum(shares @ points**2 - (shares @ points) ** 2, 0)).T
    features = {
        "geometry": geometry,
        "votes": np.maximum(found.votes[found.numbers[best]], 0),
        "offered": found.verified.offered[best],
        "width": width,
        "height": height,
        "keypoints": np.full(len(best), len(signature.words)),
        "residual_bits": np.full(len(best), signature.residual_bits),
    }
    return {name: np.log1p(values) for name, values in features.items()}


def _code_features(index: CityIndex, numbers: Ints, vector: Floats) -> tuple[float, float, float]:
    """The cosine with a landmark's nearest photo, and with the nearest blend of its photos (a ridge regression).

    Then how alike that photo and its nearest fellow are, which shows what to expect of a true view. These are
    plain cosines: the city's own metric would draw unlisted buildings towards listed ones.
    """
    codes = index.codes_at(np.sort(numbers))
    cosines, among = codes @ vector, codes @ codes.T
    fellow = np.sort(among[cosines.argmax()])[-2] if len(codes) > 1 else CandidateOptions.usual_cosine
    mixture = np.linalg.solve(among + np.eye(len(codes)), cosines)
    blend = mixture @ cosines / (np.linalg.norm(mixture @ codes) + 1e-9) * np.sign(mixture.sum())
    return max(cosines.max(), 0), max(blend, 0), max(fellow, CandidateOptions.least_cosine)
