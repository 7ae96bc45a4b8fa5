"""A reference photo in a pack: about what a phone would send of it, in fields that unpack as whole arrays.

    facts | 1 if it has a code | the code, 4 bits a coordinate | 3 bytes for each keypoint, in order of their words

A keypoint is the step from the word before it, then 6 bits across, 6 bits down, and 4 for its size in half octaves.
"""

import struct
import weakref
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from sightmark.arrays import Array, Bools, Floats, Ints, stable_order
from sightmark.features.model import DIMENSIONS
from sightmark.features.vocabulary import MAX_WORDS
from sightmark.packing import require
from sightmark.search.index.city import CityIndex
from sightmark.search.index.overlays import blocks_of
from sightmark.search.index.packed import PackedIndex, PackedPhotos
from sightmark.signature.word_list import WordList
from sightmark.signing import best_first

KEYPOINTS = 560  # at 3 bytes each; with the code and a share of the cover, a reference then stays under 3 KB
_FACTS = struct.Struct(">qqffff")  # its id, its landmark's, its strongest links, and its viewpoint
_CODE_AT = _FACTS.size + 1  # behind a byte that says whether there is one
_LEAP = 255  # a step from one word to the next that is this long has no keypoint, and another step follows
_MOST_STEPS = KEYPOINTS + MAX_WORDS // _LEAP
_CODE_BYTES = DIMENSIONS // 2
_CODE_STEP = 1 / (3 * DIMENSIONS**0.5)  # a third of a coordinate's deviation, which suits 16 levels best

Memo: TypeAlias = Callable[[Hashable, Callable[[], bytes]], bytes]  # makes a thing, unless it has kept it by that key


def pack_references(
    index: CityIndex, numbers: Ints, viewpoints: Floats, memo: Memo = lambda _, make: make()
) -> list[bytes]:
    """The photos with these numbers. `viewpoints` is (photos, 2), with NaN where none is told."""
    overlays, neutral, parts = index.overlays_at(numbers), WordList.neutral(index.vocabulary), []
    for at, number in enumerate(numbers.tolist()):
        (segment, within), overlay = index.segment_at(number), None if overlays is None else overlays[at]
        key = weakref.ref(segment), within, index.model_id, None if overlay is None else overlay.tobytes()
        facts = index.photo_ids[number], index.labels[number], *index.strongest_links[:, number], *viewpoints[at]
        parts.append(_FACTS.pack(*facts) + memo(key, partial(_pack_looks, index, number, neutral, overlay)))
    return parts


def packed_index(index: CityIndex) -> PackedIndex:
    """What a phone would search, if the pack held all the labelled photos."""
    photos, _ = unpack_references(pack_references(index, index.labelled, index.viewpoints[index.labelled]))
    return PackedIndex(index.vocabulary, photos, index.model_id, index.positions)


def _pack_looks(index: CityIndex, number: int, neutral: WordList, overlay: Bools | None) -> bytes:
    """Its code and keypoints. They are not chosen by the city's word list, or each boost would change them all."""
    entry = index.photo_at(number).entry
    order = best_first(entry.as_query(index.vocabulary), neutral)
    chosen = (order if overlay is None else order[~overlay[blocks_of(entry.keypoints[order])]])[:KEYPOINTS]
    code = b"\0" if entry.code is None else b"\1" + _pack_code(entry.code)
    return code + _pack_keypoints(entry.words[chosen, 0].astype(np.int64), entry.keypoints[chosen].astype(np.int64))


def _pack_code(code: Floats) -> bytes:
    levels = np.clip(np.floor(code / _CODE_STEP) + 8, 0, 15).astype(np.uint8)
    return bytes(levels[::2] << 4 | levels[1::2])


def _pack_keypoints(words: Ints, keypoints: Ints) -> bytes:
    order = stable_order(words)
    (x, y, octave, _), (leaps, steps) = keypoints[order].T, np.divmod(np.diff(words[order], prepend=0), _LEAP)
    shape = x >> 2 << 10 | y >> 2 << 4 | np.clip((octave + 4) // 8 - 2, 0, 15)
    rows = np.full((len(words) + leaps.sum(), 3), _LEAP, np.uint8)
    rows[np.cumsum(leaps + 1) - 1] = np.column_stack([steps, shape >> 8, shape & 255])
    return rows.tobytes()


def unpack_references(parts: Sequence[bytes]) -> tuple[PackedPhotos, Floats]:
    """And (photos, 2) viewpoints. An ill-formed part raises one of `MALFORMED`, or a struct.error."""
    facts = [_FACTS.unpack_from(part) for part in parts]
    photo_ids, landmark_ids = np.array([row[:2] for row in facts], np.int64).reshape(-1, 2).T
    numbers, coded = (
        np.array([row[2:] for row in facts]).reshape(-1, 4),
        np.array([p[_FACTS.size] for p in parts], bool),
    )
    links, viewpoints = numbers[:, :2].T.astype(np.float32), numbers[:, 2:]
    require(((links >= 0) & (links < 1e6)).all(), "a link's strength is out of range")
    unplaced = np.isnan(viewpoints).all(axis=1)
    require((np.abs(viewpoints[~unplaced]) <= (90, 180)).all(), "a position is out of range")
    require(len(np.unique(photo_ids)) == len(photo_ids), "a photo stands twice")

    starts = _CODE_AT + _CODE_BYTES * coded.astype(np.int64)
    sizes = np.array([len(part) for part in parts], np.int64) - starts
    require(((sizes >= 0) & (sizes % 3 == 0) & (sizes <= 3 * _MOST_STEPS)).all(), "a reference has the wrong length")
    halves = np.frombuffer(b"".join(part[_CODE_AT:at] for part, at in zip(parts, starts, strict=True)), np.uint8)
    rows = np.frombuffer(b"".join(part[at:] for part, at in zip(parts, starts, strict=True)), np.uint8).reshape(-1, 3)
    keypoints, codes = _unpack_keypoints(rows, sizes // 3), _unpack_codes(halves.reshape(-1, _CODE_BYTES), coded)
    return PackedPhotos(photo_ids, landmark_ids, links, coded, codes, *keypoints), viewpoints.round(3)


def _unpack_keypoints(rows: Array, counts: Ints) -> tuple[Ints, Array, Array]:
    """The last three fields of `PackedPhotos`, from (n, 3) bytes of which each photo has so many."""
    starts, held = np.append(0, np.cumsum(counts)), rows[:, 0] != _LEAP
    summed = np.append(np.int32(0), np.cumsum(rows[:, 0], dtype=np.int32))  # it may wrap, and differences still hold
    words = (summed[1:] - np.repeat(summed[starts[:-1]], counts))[held]
    require(words.max(initial=0) < MAX_WORDS, "a word is out of range")
    high, low = rows[:, 1][held], rows[:, 2][held]
    points = np.column_stack([high & 252 | 2, high << 6 | low >> 4 << 2 | 2, (low & 15) * 8 + 16])
    return starts - np.searchsorted(np.flatnonzero(~held), starts), words.astype(np.uint16), points


def _unpack_codes(halves: Array, coded: Bools) -> Floats:
    codes = np.zeros((len(coded), DIMENSIONS), np.float32)
    levels = np.dstack([halves >> 4, halves & 15]).reshape(-1, DIMENSIONS) - np.float32(7.5)
    codes[coded] = levels / np.linalg.norm(levels, axis=1, keepdims=True)
    return codes
