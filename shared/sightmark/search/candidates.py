"""The landmarks that a query may show, and the features that the confidence weighs for and against each.

What a look-alike can reach differs from town to town, so evidence is held against the city's other landmarks: how well
they match the query, and how well they match the candidate's own reference. Background photos are no rivals, as they
may well show the landmark too.
"""

from typing import NamedTuple

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.search.index.city import CityIndex
from sightmark.search.index.entry import BACKGROUND
from sightmark.search.shortlist import Learned, Shortlist
from sightmark.signature.coding import Signature
from sightmark.signature.limits import USUAL_GEOMETRY_BITS

# More of these must never lower a confidence, nor more of those raise it.
FOR = ("geometry", "distinct", "votes", "cosine", "centred", "contrast", "blend", "margin", "agreement")
AGAINST = ("offered", "rival", "confusion", "replica", "photos", "fellow")


class CandidateOptions:
    """The calibration was fitted with these. Evidence is that of bare words, unless it is a link's."""

    landmarks = 6  # that compete; and as many again of those nearby, where there is a position
    chance = 15.0  # what an unrelated photo reaches
    residual_bits = 12  # so many raise a keypoint's evidence by as much again, for look-alikes too
    blocks = 10  # along the long side; matches in one block come together, and count for the root of their number
    common = 0.15  # a keypoint that brings this much to the rivals' photos, on average, is worth half
    usual_common = 0.08  # what is assumed of it,
    assumed_photos = 3  # as if so many more rival photos had shown it
    usual_confusion = 60.0  # a photo's strongest link to another landmark, where it has none
    # From a link's evidence for each keypoint to the feature. Another view links so strongly only of a flat, bold and
    # unchanging thing. Beyond the last figure nothing more is asked, so that a strong match is always named.
    replica = (4, 5, 7), (0, 1, 1.5)
    code_bytes = 56  # beyond so many, a code gains little
    same_style = 0.6  # above this cosine, a look-alike is as likely as the landmark, and only a margin tells
    usual_cosine = 0.7  # between two views of a landmark; assumed where it has one photo
    least_cosine = 0.5  # below which two photos of a landmark show different sides, and so tell nothing
    enough_landmarks = 5  # with so many, the rivals show the town's style; with two, both may be odd ones
    centre_photos = 5  # the rivals' mean code is drawn towards the world's, as if by so many photos


class Candidates(NamedTuple):
    kind: str  # of evidence; each has its own calibrations
    size: float  # about the bytes of the signature that count, which chooses among them
    best: Ints  # each landmark's best photo, by its rank in `Shortlist.numbers`
    features: dict[str, Floats]  # each (landmarks,)


class _Groups(NamedTuple):
    """Which of the shortlist's photos speak for each candidate, and which against it: (landmarks, photos)."""

    own: Bools
    rival: Bools

    def best(self, values: Floats) -> Ints:
        """For each landmark, which of its own photos has the highest of (photos,) or (landmarks, photos) values."""
        best: Ints = np.where(self.own, values, -np.inf).argmax(axis=1)
        return best

    def best_rival(self, values: Floats, otherwise: float) -> Floats:
        return np.where(self.rival.any(axis=1), np.where(self.rival, values, -np.inf).max(axis=1), otherwise)


def candidates_of(index: CityIndex, signature: Signature, found: Shortlist, *, trust_code: bool) -> Candidates:
    options, learned = CandidateOptions, found.learned if trust_code else None
    labels = index.labels[found.numbers]
    strength = found.strength if learned else found.geometry
    order = np.argsort(-strength, kind="stable")
    chosen = _first_landmarks(labels[order], [])
    chosen += _first_landmarks(labels[order[found.nearby[order]]], chosen)
    size = len(signature.words) * (signature.word_bits + signature.residual_bits + USUAL_GEOMETRY_BITS) / 8
    if not chosen:
        return Candidates(index.kinds[0], size, np.empty(0, np.int64), {})

    own = labels == np.array(chosen)[:, None]
    groups = _Groups(own, ~own & (labels != BACKGROUND))
    best, evidence = groups.best(strength), found.verified.evidence
    if not (learned and signature.code and index.coded[found.numbers[best[0]]]):
        features, _ = _geometry_features(index, signature, found, evidence, groups)
        return Candidates(index.kinds[0], size, groups.best(found.geometry), features)
    if not index.scheme.verified:  # its regions say next to nothing beside a code
        size, evidence = 0, evidence[:, :0]
    features, distinct = _geometry_features(index, signature, found, evidence, groups)
    features |= _code_features(index.codes_at(found.numbers), learned, groups, distinct)
    return Candidates(index.kinds[1], size + min(len(signature.code.data), options.code_bytes), best, features)


def _first_landmarks(labels: Ints, taken: list[int]) -> list[int]:
    distinct = dict.fromkeys(labels.tolist())
    return [label for label in distinct if label != BACKGROUND and label not in taken][: CandidateOptions.landmarks]


def _geometry_features(
    index: CityIndex, signature: Signature, found: Shortlist, evidence: Floats, groups: _Groups
) -> tuple[dict[str, Floats], Floats]:
    """And (landmarks, photos): each photo's evidence that is distinct from the landmark's rivals', above chance.

    A keypoint that matches other landmarks too, as a road marking does, says little (Sattler et al., 2016).
    """
    options, unit = CandidateOptions, 1 + signature.residual_bits / CandidateOptions.residual_bits
    evidence, rivals = evidence / np.float32(unit), groups.rival.sum(axis=1, keepdims=True)
    seen = groups.rival.astype(np.float32) @ evidence + options.assumed_photos * options.usual_common
    worth = (options.common + options.usual_common) / (options.common + seen / (rivals + options.assumed_photos))
    distinct = np.log1p(np.square(worth.astype(np.float32) @ evidence.T / options.chance))
    spread = _by_blocks(evidence, signature)
    best = groups.best(spread)
    fellows, confusions = index.strongest_links[:, found.numbers]
    fellow, confusion = fellows[groups.best(fellows)], confusions[best]
    features = {
        "geometry": np.log1p(spread[best]),
        "distinct": np.where(groups.own, distinct, 0).max(axis=1),
        "votes": np.log1p(np.maximum(found.votes[found.numbers[best]], 0)),
        "offered": np.log1p(found.verified.offered[best] / unit),
        "rival": np.log1p(groups.best_rival(spread, options.chance)),
        "confusion": np.log1p(np.where(confusion > 0, confusion, options.usual_confusion)),
        # Where views match one another almost wholly, a weak match is a twin's, made of the same parts.
        "replica": np.interp(fellow, *options.replica),
        "photos": np.log(groups.own.sum(axis=1)),  # each is another chance to match by accident
        "alone": (rivals[:, 0] == 0).astype(float),
    }
    return features, distinct


def _by_blocks(evidence: Floats, signature: Signature) -> Floats:
    """(photos,) the sum of the evidence, less what only repeats that of the keypoints next to it."""
    side, held = CandidateOptions.blocks, np.flatnonzero(evidence.ravel() > 0)
    blocks = (2 * signature.cells + 1) * side // (2 * max(signature.grid)) @ (1, side)
    (photos, keypoints), values = np.divmod(held, max(evidence.shape[1], 1)), evidence.ravel()[held]
    bins = photos * side**2 + blocks[keypoints]
    counts = np.bincount(bins, np.minimum(values, 1))[bins]
    summed: Floats = np.bincount(photos, values / np.sqrt(np.maximum(counts, 1)), len(evidence)).astype(np.float32)
    return summed


def _code_features(codes: Floats, learned: Learned, groups: _Groups, distinct: Floats) -> dict[str, Floats]:
    """The code sees a town's style and season as much as a building, so what the rivals share is taken out.

    These are plain cosines: the city's own metric would draw unlisted buildings towards listed ones.
    """
    options, (own, rival), vector = CandidateOptions, groups, learned.vector / np.float32(learned.fidelity)
    cosines, rivals = codes @ vector, rival.sum(axis=1)
    nearest, rows = groups.best(cosines), np.arange(len(own))

    centres = rival.astype(np.float32) @ codes / (rivals[:, None] + options.centre_photos).astype(np.float32)
    with_codes, with_query, squares = (
        centres @ codes.T,
        (centres @ vector)[:, None],
        np.square(centres).sum(axis=1)[:, None],
    )
    lengths = (1 - 2 * with_codes + squares) * (1 - 2 * with_query + squares)
    centred = (cosines - with_codes - with_query + squares) / np.sqrt(np.maximum(lengths, 1e-2))

    best_centred = centred[rows, groups.best(centred)]
    landmarks = np.log(min(len(own), options.enough_landmarks))
    blend = np.array([_blend(codes[each], cosines[each]) for each in own])
    fellows = np.where(own, codes[nearest] @ codes.T, -1)
    fellows[rows, nearest] = options.least_cosine
    return {
        "cosine": np.minimum(cosines[nearest], options.same_style),
        "centred": best_centred,
        "contrast": best_centred * landmarks,
        "landmarks": np.full(len(own), landmarks),
        "blend": blend,
        "margin": (blend - groups.best_rival(cosines, 0)) * (rivals > 0),
        "fellow": np.where(own.sum(axis=1) > 1, fellows.max(axis=1), options.usual_cosine),
        "agreement": distinct[rows, nearest],  # a photo that looks the same should match, too
    }


def _blend(codes: Floats, cosines: Floats) -> float:
    """The cosine with the nearest blend of a landmark's photos, by a ridge regression."""
    if len(codes) == 1:
        return float(cosines[0])
    mixture = np.linalg.solve(codes @ codes.T + np.eye(len(codes)), cosines)
    return float(mixture @ cosines / (np.linalg.norm(mixture @ codes) + 1e-9) * np.sign(mixture.sum()))
