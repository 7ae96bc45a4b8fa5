"""One photo under two landmarks would split every query's confidence between them. So only one of them keeps it."""

import numpy as np

from sightmark.arrays import Bools, Floats, Ints
from sightmark.search.index.entry import BACKGROUND


class CopyOptions:
    seniority = 1.5  # the first copy keeps its say unless another's claim is so many times stronger
    least_support = 0.7  # that of a link which is just sure, so that weaker ones decide nothing


def redundant_copies(
    landmarks: Ints, photo_ids: Ints, collected: Bools, sources: Ints, targets: Ints, strengths: Floats, copies: Bools
) -> Ints:
    """The numbers of the photos that have a copy, under another landmark, with a better claim.

    A claim grows with a photo's strongest link to another photo of its landmark. It falls with the number of landmarks
    that its own shares copies with, as a "Best of" folder does with many. Photos that are known to be
    `collected` from elsewhere come after all others.
    """
    labelled = (landmarks[sources] != BACKGROUND) & (landmarks[targets] != BACKGROUND)
    own = landmarks[sources] == landmarks[targets]
    rival, fellow = labelled & copies & ~own, labelled & own
    first, second = np.append(sources[rival], targets[rival]), np.append(targets[rival], sources[rival])

    group = np.unique(landmarks, return_inverse=True)[1]
    sharing = np.bincount(np.unique([group[first], group[second]], axis=1)[0], minlength=len(landmarks))
    support = np.full(len(landmarks), CopyOptions.least_support)
    np.maximum.at(support, np.append(sources[fellow], targets[fellow]), np.tile(np.log1p(strengths[fellow]), 2))
    claims = support / np.maximum(sharing[group], 1) ** 2
    later = photo_ids[first] > photo_ids[second]
    claims[first[later]] /= CopyOptions.seniority
    claims[collected] -= claims.max()
    tied = (claims[first] == claims[second]) & later
    return np.unique(first[(claims[first] < claims[second]) | tied])
