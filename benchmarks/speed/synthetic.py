"""Synthetic photos: sets of words and positions, and learned codes, with the statistics of real photos.

Each takes the layout of a real photo: its positions, sizes, and which keypoints repeat one another. Every word is then
swapped for a random neighbour, with the assignments of a real keypoint that has that neighbour. Word frequencies,
bursts and the kind of scene carry over, and each synthetic photo meets a query with chance matches of its own.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from sightmark.arrays import Floats
from sightmark.features.vocabulary import Vocabulary
from sightmark.search.index.entry import ODDS, Entry

_STAND_INS = 128  # real keypoints that may take each word's place
_NEAR = 2  # they have it among so many nearest words
_BATCH = 256
_VIEWS = 10  # of each drawn landmark
_OWN_SHARE = 0.5  # of a code's variance that comes from one real code: real codes cluster, and a Gaussian's do not


class Synthesiser:
    def __init__(self, sources: Sequence[Entry], vocabulary: Vocabulary) -> None:
        self._sources = sources
        self._words = np.concatenate([source.words for source in sources])
        self._fine = np.concatenate([source.fine for source in sources])
        # Odds fall with a word's frequency. This is by how many steps of their byte.
        self._commonness = np.round(np.log(vocabulary.frequency / 1.0) / np.log(ODDS[2] / ODDS[1])).astype(np.int16)

        filed = self._words[:, :_NEAR].ravel()
        counts = np.bincount(filed, minlength=vocabulary.size)
        draws = np.random.default_rng(0).random((vocabulary.size, _STAND_INS)) * counts[:, None]
        places = np.minimum((np.cumsum(counts) - counts)[:, None] + draws.astype(int), len(filed) - 1)
        self._stand_ins = (np.argsort(filed, kind="stable")[places] // _NEAR).astype(np.int32)

    def entries(self, count: int, *, seed: int, keypoints: int | None = None) -> Iterator[Entry]:
        """`keypoints` spares the making of those that a lean segment would drop."""
        rng = np.random.default_rng(seed)
        layouts = [source.first(keypoints or source.keypoint_count) for source in self._sources]
        bare_odds = [layout.odds + self._commonness[layout.words] for layout in layouts]
        choices = rng.integers(_STAND_INS, size=2**22, dtype=np.uint8)
        size = len(self._stand_ins)
        for number, offset in rng.integers((len(layouts), len(choices) - size), size=(count, 2)).tolist():
            old = layouts[number].words[:, 0]
            taken = self._stand_ins[old, choices[offset:].take(old)]
            words = self._words.take(taken, axis=0)
            odds = np.minimum(np.maximum(bare_odds[number] - self._commonness.take(words), 0), 255).astype(np.uint8)
            yield Entry(layouts[number].frame, layouts[number].keypoints, words, odds, self._fine.take(taken, axis=0))


def synthetic_codes(real: Floats, *, seed: int) -> Iterator[Floats]:
    """Endless unit vectors with the second moments of the real ones."""
    rng = np.random.default_rng(seed)
    _, lengths, axes = np.linalg.svd(real / np.sqrt(len(real)), full_matrices=False)
    while True:
        noise = rng.standard_normal((_BATCH, len(axes)), np.float32) * lengths @ axes
        codes = np.sqrt(_OWN_SHARE) * rng.choice(real, _BATCH) + np.sqrt(1 - _OWN_SHARE) * noise
        yield from (codes / np.linalg.norm(codes, axis=1, keepdims=True)).astype(np.float32)


def draw_photos(folder: Path, count: int) -> Path:
    """Views of random patterns, a folder for each. They are narrow, so that SIFT hides little of the rest."""
    rng = np.random.default_rng(0)
    for landmark in range(count // _VIEWS):
        (own := folder / str(landmark)).mkdir(parents=True)
        pattern = cv2.resize(rng.integers(0, 256, (48, 16), np.uint8), (128, 384), interpolation=cv2.INTER_CUBIC)
        for view, (left, top) in enumerate(rng.integers(0, 32, (_VIEWS, 2)).tolist()):
            cv2.imwrite(str(own / f"{view}.jpg"), pattern[top : top + 352, left : left + 96])
    return folder
