"""Telling that two files hold one picture, although it was re-encoded, resized, turned or given other metadata.

A fingerprint is a perceptual hash: the signs of the picture's 16 x 16 lowest spatial frequencies.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from sightmark.photos import Photo

SIDE = 16
# Of 256 bits. Copies differ in up to 8, and a second photo from the same spot in 50, unless the camera stood still.
# Being below 16, it leaves one word of a copy unchanged.
MAX_DISTANCE = 15
_ODD = (np.arange(SIDE) % 2).astype(np.uint8)[:, None]


def fingerprint_of(photo: Photo) -> bytes:
    small = cv2.resize(photo.gray.astype(np.float32), (4 * SIDE, 4 * SIDE), interpolation=cv2.INTER_AREA)
    return np.packbits(cv2.dct(small)[:SIDE, :SIDE] > 0).tobytes()


class FingerprintIndex:
    """Multi-index hashing (Norouzi et al., 2012): only fingerprints that share one of their 16 words are compared."""

    def __init__(self, fingerprints: Sequence[bytes]) -> None:
        self._words = np.frombuffer(b"".join(fingerprints), np.uint16).reshape(-1, SIDE)
        keys = _keys(self._words).ravel()
        order = keys.argsort()
        self._keys, self._numbers = keys[order], order // SIDE

    def copies_of(self, fingerprint: bytes) -> dict[int, bool]:
        """The numbers of the fingerprints that show the same picture, each with whether it shows it turned."""
        turns = _turns(fingerprint)
        keys = _keys(turns).ravel()
        spans = zip(self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right"), strict=True)
        found = np.unique(np.concatenate([self._numbers[start:end] for start, end in spans]))
        distances = np.bitwise_count(self._words[found, None] ^ turns).sum(axis=2)
        close = distances.min(axis=1) <= MAX_DISTANCE
        return dict(zip(found[close].tolist(), (distances[close, 0] > MAX_DISTANCE).tolist(), strict=True))


def _keys(words: NDArray[np.uint16]) -> NDArray[np.int32]:
    return np.asarray(words + (np.arange(SIDE, dtype=np.int32) << 16), np.int32)


def _turns(fingerprint: bytes) -> NDArray[np.uint16]:
    """(4, 16). A quarter turn is a transposition and a flip, and a flip negates the odd frequencies."""
    turns = [np.unpackbits(np.frombuffer(fingerprint, np.uint8)).reshape(SIDE, SIDE)]
    for _ in range(3):
        turns.append(turns[-1].T ^ _ODD)
    return np.packbits(turns).view(np.uint16).reshape(4, SIDE)
